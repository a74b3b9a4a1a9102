#include "journey.hpp"

#include "progress.hpp"
#include "recorders.hpp"
#include "signals.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace cli {
namespace {

using virial::Event;
using virial::Response;

class Journey {
public:
    Journey(Engine& engine, Plan& plan, const std::string& checkpoint, Recorders& recorders)
        : engine_(engine), plan_(plan), checkpoint_(checkpoint), recorders_(recorders) {}

    double seconds = 0; ///< Of stepping.

    /// Returns false if an event stopped it.
    bool go(const std::optional<Signals>& signals, virial::Diagnostics<3>& last) {
        const double start = engine_.time();
        Progress progress;
        for (bool goes_on = true; engine_.time() != plan_.until;) {
            if (const double signal = signals ? team::largest(signals->pending()) : 0; signal != 0)
                stop_for(static_cast<int>(signal));
            const double from = engine_.time();
            const std::uint64_t before = engine_.steps();
            goes_on = advance();
            const bool done = !goes_on || engine_.time() == plan_.until;
            const auto is_due = [&](const Recurrence& every) {
                return done || engine_.steps() - before == every.steps_left(before) ||
                       engine_.time() == every.next_time(from, plan_.until);
            };
            if (done) recorders_.output();
            if (is_due(plan_.snapshot_every)) recorders_.snapshot();
            if (is_due(plan_.log_every))
                recorders_.log(last = engine_.diagnostics(plan_.exact_energy));
            if (!goes_on) return false;
            if (!done && (is_due(plan_.checkpoint_every) || team::any(is_overdue()))) save();
            if (team::leads())
                progress.show((engine_.time() - start) / (plan_.until - start), engine_.time());
        }
        return true;
    }

    void save() {
        if (checkpoint_.empty()) return;
        const Stopwatch watch;
        recorders_.checkpoint(checkpoint_);
        save_seconds_ = watch.seconds();
        since_save_ = {};
    }

private:
    /// Goes to whatever is due next, but returns often enough to hear a signal.
    bool advance() {
        double end = plan_.until;
        std::uint64_t steps = stride_;
        for (const Recurrence* every :
             {&plan_.log_every, &plan_.snapshot_every, &plan_.checkpoint_every}) {
            const double next = every->next_time(engine_.time(), plan_.until);
            if (std::abs(next - engine_.time()) < std::abs(end - engine_.time())) end = next;
            steps = std::min(steps, every->steps_left(engine_.steps()));
        }
        const Stopwatch watch;
        const std::uint64_t before = engine_.steps();
        const bool goes_on =
            engine_.advance(end, steps, [&](const Event& event) { return respond(event); });
        plan_.energy_lost = engine_.energy_lost();
        seconds += watch.seconds();
        if (engine_.steps() - before == stride_ && team::largest(watch.seconds()) < 0.02)
            stride_ *= 2;
        return goes_on;
    }

    Response respond(const Event& event) {
        const EventOptions& events = plan_.events;
        const std::string& word = event.kind == Event::Kind::collision ? events.on_collision
                                  : event.kind == Event::Kind::escape  ? events.on_escape
                                                                       : events.on_encounter;
        recorders_.event(event, word);
        if (word == "report") return Response::proceed;
        return word == "stop"    ? Response::stop
               : word == "merge" ? Response::merge
                                 : Response::remove;
    }

    /// By default, saving takes at most 2% of the time.
    [[nodiscard]] bool is_overdue() const {
        const Recurrence& every = plan_.checkpoint_every;
        return every.steps == 0 && every.interval == 0 &&
               since_save_.seconds() > std::max(30.0, 50 * save_seconds_);
    }

    [[noreturn]] void stop_for(int signal) {
        save();
        note("stopped at t = ", engine_.time(), "; continue with: ", team::program, " resume ",
             checkpoint_);
        throw Interrupted{signal};
    }

    Engine& engine_;
    Plan& plan_;
    const std::string& checkpoint_;
    Recorders& recorders_;

    std::uint64_t stride_ = 1; ///< Steps between looks at the clock.
    Stopwatch since_save_;
    double save_seconds_ = 0;
};

} // namespace

Report travel(Engine& engine, Plan plan, const std::string& checkpoint, bool fresh) {
    std::optional<Signals> signals;
    if (!checkpoint.empty()) signals.emplace();
    const virial::EventSettings watched{!plan.events.on_collision.empty(),
                                        plan.events.encounter_distance, plan.events.escape_distance,
                                        engine.steps() == 0 && plan.event_count == 0};
    watched.validate();
    if (watched.any()) engine.watch(watched, plan.energy_lost);
    virial::Diagnostics<3> last = engine.diagnostics(plan.exact_energy);
    if (fresh) {
        plan.first_energy = last.energy();
        // If the energy is zero, its parts give the scale.
        plan.energy_scale = last.energy() != 0 ? std::abs(last.energy()) : last.kinetic_energy;
    }
    Recorders recorders{engine, plan};
    Journey journey{engine, plan, checkpoint, recorders};
    plan.finished = false;
    // Saved first, so that whatever the run writes can be resumed. That then records the start.
    if (fresh) journey.save();
    if (plan.snapshot_count == 0) recorders.snapshot();
    if (team::any(team::leads() && !plan.log.last_row.empty() &&
                  plan.log.last_row.size() == plan.log.bytes))
        recorders.log(last);
    if (engine.time() == plan.until) recorders.output();
    const bool arrived = journey.go(signals, last);
    plan.finished = true;
    journey.save();

    const double error = recorders.energy_error(last);
    if (std::abs(error) > 0.01) {
        const std::string_view name = engine.integrator().name();
        note("the energy changed by over 1%; try ",
             name == virial::BlockVerlet::name  ? "a smaller --accuracy"
             : name == virial::GaussRadau::name ? "some --softening"
                                                : "a smaller --dt or some --softening");
    }
    Report report = engine.describe();
    report["integrator"] = engine.integrator().name();
    if (engine.integrator().pace() != virial::Pace::adaptive) report["dt"] = engine.dt();
    report["steps"] = engine.steps();
    report["time"] = engine.time();
    report["energy_start"] = plan.first_energy;
    report["energy_end"] = last.energy();
    report["energy_error"] = error;
    report["energy_method"] = plan.exact_energy ? "exact" : "estimate";
    if (watched.any()) {
        report["events"] = plan.event_count;
        report["energy_lost"] = plan.energy_lost;
        report["stopped"] = !arrived;
    }
    report["seconds"] = journey.seconds;
    return report;
}

} // namespace cli
