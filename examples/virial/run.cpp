#include "commands.hpp"
#include "progress.hpp"
#include "recorders.hpp"

#include <virial/integrators/clock.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <utility>

namespace cli {
namespace {

using virial::fail;

constexpr std::uint64_t never = std::uint64_t{1} << 62;

/// The whole number of steps nearest to an interval. Splitting a step would alter the trajectory.
std::uint64_t steps_between(const char* option, std::optional<double> interval, double fallback,
                            double dt) {
    if (interval) virial::require_valid(*interval, virial::Sign::positive, option);
    const double wanted = interval.value_or(fallback) / std::abs(dt);
    const double steps = std::clamp(std::round(wanted), 1.0, static_cast<double>(never));
    if (interval && std::abs(steps - wanted) > 1e-6 * wanted)
        note(option, " is not a whole number of steps; using ", steps * std::abs(dt));
    return static_cast<std::uint64_t>(steps);
}

bool same_file(const std::string& a, const std::string& b) {
    return !a.empty() && !b.empty() && !std::filesystem::is_other(a) &&
           std::filesystem::weakly_canonical(std::filesystem::absolute(a)) ==
               std::filesystem::weakly_canonical(std::filesystem::absolute(b));
}

void check(const Options& options) {
    if (!options.dt)
        fail("give the time step with --dt; a hundredth of the shortest orbit is a start");
    static_cast<void>(virial::detail::Clock{options.start, *options.dt}.plan(options.until));
    if (same_file(options.log, options.input) || same_file(options.log, options.output))
        fail("--log must differ from the input and the output");
    require_writable(options.output);
    require_writable(options.log);
    if (!options.snapshots.empty()) Snapshots::require_unused(options.snapshots);
}

} // namespace

Report run(const Options& options) {
    check(options);
    Setup setup = load(options);
    const double span = std::abs(options.until - options.start);
    const std::uint64_t log_every =
        options.log.empty() ? never
                            : steps_between("--log-every", options.log_every, span / 100, setup.dt);
    const std::uint64_t snapshot_every =
        options.snapshots.empty()
            ? never
            : steps_between("--snapshot-every", options.snapshot_every, span / 10, setup.dt);
    Report report = describe(setup);
    report["integrator"] = setup.integrator.name();
    const bool exact = use_exact_energy(options, setup, 20'000);
    const auto engine = start_engine(std::move(setup));

    const virial::Diagnostics<3> first = engine->diagnostics(exact);
    virial::Diagnostics<3> last = first;
    std::optional<Snapshots> snapshots;
    std::optional<Log> log;
    if (!options.snapshots.empty()) snapshots.emplace(options.snapshots).record(*engine);
    if (!options.log.empty()) log.emplace(options.log, first).record(*engine, first);

    double seconds = 0;
    {
        Progress progress;
        std::uint64_t stride = 1; // Steps between looks at the clock.
        for (bool done = span == 0; !done;) {
            const auto due = [&](std::uint64_t every) { return every - engine->steps() % every; };
            const std::uint64_t steps = std::min({stride, due(log_every), due(snapshot_every)});
            const Stopwatch watch;
            engine->advance(options.until, engine->steps() + steps);
            const double took = watch.seconds();
            seconds += took;
            if (steps == stride && took < 0.02) stride *= 2;

            done = engine->time() == options.until;
            if (done && !options.output.empty()) engine->write(options.output);
            if (snapshots && (done || engine->steps() % snapshot_every == 0))
                snapshots->record(*engine);
            const bool logs = engine->steps() % log_every == 0;
            if (done || logs) last = engine->diagnostics(exact);
            if (log && (done || logs)) log->record(*engine, last);
            progress.show(std::abs(engine->time() - options.start) / span, engine->time());
        }
    }
    if (span == 0 && !options.output.empty()) engine->write(options.output);

    const double error = energy_error(first, last);
    if (std::abs(error) > 0.01)
        note("the energy changed by over 1%; try a smaller --dt or some --softening");
    report["steps"] = engine->steps();
    report["time"] = engine->time();
    report["energy_start"] = first.energy();
    report["energy_end"] = last.energy();
    report["energy_error"] = error;
    report["energy_method"] = exact ? "exact" : "estimate";
    report["seconds"] = seconds;
    return report;
}

} // namespace cli
