#pragma once

// What a run writes as it goes. Both only read the state, and only at the ends of steps.

#include "engine.hpp"
#include "snapshot_folder.hpp"

#include <virial/core/error.hpp>
#include <virial/io/file.hpp>

#include <cmath>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <string>
#include <utility>

namespace cli {

/// The change of energy as a share of the first. If that is zero, its parts give the scale.
inline double energy_error(const virial::Diagnostics<3>& first, const virial::Diagnostics<3>& now) {
    const double scale = first.energy() != 0 ? std::abs(first.energy()) : first.kinetic_energy;
    return scale > 0 ? (now.energy() - first.energy()) / scale : 0;
}

/// A CSV file that is whole after every row, so that it can be watched and outlives a failed run.
class GrowingCsv {
public:
    GrowingCsv(const std::filesystem::path& path, const char* header)
        : name_(path.string()), out_(path) {
        row(header);
    }

    template <class First, class... Rest>
    void row(const First& first, const Rest&... rest) {
        out_ << virial::detail::join(first, virial::detail::join(",", rest)..., "\n") << std::flush;
        if (!out_) virial::fail("cannot write ", name_, ": ", virial::detail::last_system_error());
    }

private:
    std::string name_;
    std::ofstream out_;
};

class Log {
public:
    Log(const std::filesystem::path& path, virial::Diagnostics<3> first)
        : csv_(path, "step,time,energy,energy_error,kinetic_energy,potential_energy,virial_ratio,"
                     "px,py,pz,lx,ly,lz"),
          first_(std::move(first)) {}

    void record(const Engine& engine, const virial::Diagnostics<3>& now) {
        const auto& p = now.momentum;
        const auto& l = now.angular_momentum;
        csv_.row(engine.steps(), engine.time(), now.energy(), energy_error(first_, now),
                 now.kinetic_energy, now.potential_energy, now.virial_ratio(), p.x(), p.y(), p.z(),
                 l.x(), l.y(), l.z());
    }

private:
    GrowingCsv csv_;
    virial::Diagnostics<3> first_;
};

/// Numbered states in a folder, and times.csv with the step and the time of each.
class Snapshots {
public:
    static void require_unused(const std::filesystem::path& folder) {
        if (std::filesystem::exists(folder / snapshot_index) ||
            std::filesystem::exists(folder / file_name(0)))
            virial::fail(folder.string(),
                         " already holds snapshots; remove them or name another folder");
    }

    explicit Snapshots(const std::filesystem::path& folder)
        : folder_(make_folder(folder)), index_(folder / snapshot_index, "file,step,time") {}

    void record(const Engine& engine) {
        const std::string name = file_name(count_++);
        engine.write(folder_ / name);
        index_.row(name, engine.steps(), engine.time());
    }

private:
    static std::string file_name(std::size_t number) {
        return numbered("snapshot", number, ".csv");
    }

    std::filesystem::path folder_;
    GrowingCsv index_;
    std::size_t count_ = 0;
};

} // namespace cli
