#pragma once

// What a run writes as it goes. It only reads the state.

#include "engine.hpp"
#include "files.hpp"
#include "growing_csv.hpp"
#include "plan.hpp"
#include "snapshot_folder.hpp"
#include "team.hpp"

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace cli {

class Recorders {
public:
    Recorders(Engine& engine, Plan& plan) : engine_(engine), plan_(plan) {
        if (!team::leads()) return;
        for (const Ledger* ledger : {&plan.log, &plan.snapshots, &plan.event_log})
            GrowingCsv::require_intact(*ledger);
        if (!plan.snapshots.path.empty()) {
            make_folder(folder());
            index_.emplace(plan.snapshots, "file,step,time");
        }
        if (!plan.log.path.empty())
            log_.emplace(
                plan.log,
                "step,time,energy,energy_error,kinetic_energy,potential_energy,virial_ratio,"
                "px,py,pz,lx,ly,lz,r10,r50,r90,energy_lost");
        if (!plan.event_log.path.empty())
            events_.emplace(plan.event_log, "time,event,first,second,distance,response");
    }

    /// The change of energy as a share of the first, apart from what events took.
    [[nodiscard]] double energy_error(const virial::Diagnostics<3>& now) const {
        return plan_.energy_scale > 0
                   ? (now.energy() + plan_.energy_lost - plan_.first_energy) / plan_.energy_scale
                   : 0;
    }

    void log(const virial::Diagnostics<3>& now) {
        if (plan_.log.path.empty()) return;
        const std::vector<double> radii = engine_.radii();
        if (!log_) return;
        const auto& p = now.momentum;
        const auto& l = now.angular_momentum;

        log_->row(engine_.steps(), engine_.time(), now.energy(), energy_error(now),
                  now.kinetic_energy, now.potential_energy, now.virial_ratio(), p.x(), p.y(), p.z(),
                  l.x(), l.y(), l.z(), radii[0], radii[1], radii[2], plan_.energy_lost);
    }

    void snapshot() {
        if (plan_.snapshots.path.empty()) return;
        const std::string name =
            numbered("snapshot", plan_.snapshot_count, extension_of(plan_.snapshot_format));
        write(folder() / name, plan_.snapshot_format);
        ++plan_.snapshot_count;
        if (index_)
            index_->row(unsynced_.back().empty() ? name : unsynced_.back().filename().string(),
                        engine_.steps(), engine_.time());
    }

    void output() {
        if (!plan_.output.empty()) write(plan_.output, *plan_.writing.format);
    }

    void event(const virial::Event& event, const std::string& response) {
        constexpr std::uint64_t most_notes = 20;
        ++plan_.event_count;
        if (events_)
            events_->row(event.time, event.name(), event.first, event.second, event.distance,
                         response);
        if (response == "stop" || (!events_ && plan_.event_count <= most_notes))
            note(event.name(), " of body ", event.first,
                 event.first == event.second ? ""
                                             : virial::detail::join(" and body ", event.second),
                 " at t = ", event.time, ": ", response);
        if (!events_ && plan_.event_count == most_notes + 1)
            note("there are more events; --event-log lists all");
    }

    /// All that the checkpoint counts as written reaches the disk before it does.
    void checkpoint(const std::string& path) {
        unsynced_.insert(unsynced_.end(),
                         {plan_.log.path, plan_.snapshots.path, plan_.event_log.path});
        for (const std::filesystem::path& file : std::exchange(unsynced_, {}))
            if (!virial::detail::make_durable(file))
                virial::fail("cannot write ", file.string(), ": ",
                             virial::detail::last_system_error());
        engine_.save(path, plan_.to_note(path));
    }

private:
    [[nodiscard]] std::filesystem::path folder() const {
        return std::filesystem::path{plan_.snapshots.path}.parent_path();
    }

    void write(const std::filesystem::path& path, virial::Format format) {
        virial::WriteOptions options = plan_.writing;
        options.time = engine_.time();
        options.format = format;
        unsynced_.push_back(engine_.write(path, options));
    }

    Engine& engine_;
    Plan& plan_;

    std::optional<GrowingCsv> log_;
    std::optional<GrowingCsv> index_;
    std::optional<GrowingCsv> events_;
    std::vector<std::filesystem::path> unsynced_;
};

} // namespace cli
