// The commands run and resume, which differ in where their plan comes from.
#include "commands.hpp"
#include "files.hpp"
#include "journey.hpp"
#include "snapshot_folder.hpp"
#include "time_step.hpp"

#include <virial/integrators/clock.hpp>
#include <virial/io/checkpoint.hpp>
#include <virial/io/formats.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <utility>

namespace cli {
namespace {

using namespace virial;

Recurrence recurrence(const Engine& engine, const char* option, std::optional<double> interval,
                      double fallback) {
    if (interval) require_valid(*interval, Sign::positive, option);
    if (engine.integrator().pace() == Pace::adaptive)
        return {.interval = interval.value_or(fallback), .origin = engine.time()};
    const double dt = std::abs(engine.dt());
    const double wanted = interval.value_or(fallback) / dt;
    const double steps = std::clamp(std::round(wanted), 1.0, 0x1p62);
    if (interval && std::abs(steps - wanted) > 1e-6 * wanted)
        note(option, " is not a whole number of steps; using ", steps * dt);
    return {.steps = static_cast<std::uint64_t>(steps)};
}

void require_distinct(std::initializer_list<std::pair<const char*, std::string>> files) {
    for (const auto* a = files.begin(); a != files.end(); ++a)
        for (const auto* b = files.begin(); b != a; ++b)
            if (same_file(a->second, b->second)) fail(a->first, " must differ from ", b->first);
}

/// Starting a run again by mistake must not cost the hours in its checkpoint.
void require_expendable(const std::string& path) {
    if (path.empty() || !std::filesystem::is_regular_file(path) ||
        format_by_content(path) != Format::checkpoint)
        return;
    if (const auto plan = Plan::from_note(checkpoint_info(path).note, path);
        plan && !plan->finished)
        fail(path, " holds an unfinished run; continue it with resume, or remove it");
}

void check_files(const Options& options) {
    for (const auto& first : {std::pair{"the input", options.input}, {"--output", options.output}})
        require_distinct({first,
                          {"--log", options.log},
                          {"--checkpoint", options.checkpoint},
                          {"--event-log", options.event_log}});
    choose_format(options.format, options.output);
    if (!options.snapshot_format.empty()) choose_format(options.snapshot_format, options.snapshots);
    require_expendable(options.checkpoint);
    for (const std::string& path :
         {options.output, options.log, options.checkpoint, options.event_log})
        require_writable(path);
    if (!options.snapshots.empty()) require_no_snapshots(options.snapshots);
}

void require_reachable(const Engine& engine, double until) {
    require_valid(until, Sign::any, "the end time");
    if (engine.integrator().pace() != Pace::adaptive)
        static_cast<void>(detail::Clock{engine.time(), engine.dt()}.plan(until));
}

} // namespace

Report run(const Options& options) {
    check_files(options);
    if (options.dt == 0) fail("--dt must not be zero");
    Setup setup = load(options);
    Plan plan;
    plan.until = *options.until;
    plan.exact_energy = use_exact_energy(options, setup, 20'000);
    plan.output = options.output;
    plan.writing = writing_for(setup, options);
    plan.snapshot_format = options.snapshot_format.empty()
                               ? *plan.writing.format
                               : choose_format(options.snapshot_format, {});
    if (!options.output.empty()) note_losses(*plan.writing.format, setup.bodies, setup.G);
    if (!options.snapshots.empty() &&
        (options.output.empty() || plan.snapshot_format != plan.writing.format))
        note_losses(plan.snapshot_format, setup.bodies, setup.G);
    plan.events = options.events;
    plan.event_log.path = options.event_log;
    if (!options.dt)
        setup.dt = setup.integrator.pace() == Pace::adaptive ? 0 : 1 + std::abs(setup.start);
    const bool softened = setup.is_softened();
    const double G = setup.G;
    const auto engine = start_engine(std::move(setup));
    require_valid(plan.until, Sign::any, "the end time");
    choose_step(*engine, options, softened, G);
    require_reachable(*engine, plan.until);

    const double span = std::abs(plan.until - engine->time());
    plan.log.path = options.log;
    if (!options.log.empty())
        plan.log_every = recurrence(*engine, "--log-every", options.log_every, span / 100);
    if (!options.snapshots.empty()) {
        plan.snapshots.path = (std::filesystem::path{options.snapshots} / snapshot_index).string();
        plan.snapshot_every =
            recurrence(*engine, "--snapshot-every", options.snapshot_every, span / 10);
    }
    if (options.checkpoint_every)
        plan.checkpoint_every =
            recurrence(*engine, "--checkpoint-every", options.checkpoint_every, 0);
    return travel(*engine, std::move(plan), options.checkpoint, true);
}

Report resume(const Options& options) {
    const CheckpointInfo info = checkpoint_info(options.input);
    Setup setup;
    setup.checkpoint = options.input;
    setup.dim = info.dimension;
    setup.kernel = info.softening;
    setup.in_float = info.precision == "float";
    setup.executor = choose_executor(options.threads);
    setup.G = info.G;
    for (const std::string& name : info.forces) {
        const auto field = field_named(name);
        if (!field)
            fail(options.input, " needs the extra force '", name,
                 "', which this program does not have");
        setup.fields.push_back(*field);
    }

    const std::optional<Plan> saved = Plan::from_note(info.note, options.input);
    if (!saved && !options.until) fail(options.input, " holds no end time; give --until");
    Plan plan = saved.value_or(Plan{});
    plan.until = options.until.value_or(plan.until);
    const WriteOptions given = writing_for(setup, options);
    if (!saved) plan.writing = given;
    if (plan.finished || !options.output.empty()) plan.output = options.output;
    if (!options.output.empty() || !options.format.empty()) plan.writing.format = given.format;
    if (given.byte_order) plan.writing.byte_order = given.byte_order;
    const std::string& checkpoint = options.checkpoint.empty() ? options.input : options.checkpoint;
    for (const std::string& path : {options.input, checkpoint})
        require_distinct({{"the checkpoint", path},
                          {"the log", plan.log.path},
                          {"the event log", plan.event_log.path},
                          {"--output", plan.output}});
    if (!same_file(checkpoint, options.input)) require_expendable(checkpoint);
    require_writable(plan.output);
    require_writable(checkpoint);

    const auto engine = start_engine(std::move(setup));
    require_reachable(*engine, plan.until);
    if (!saved) plan.exact_energy = engine->describe()["bodies"] <= 20'000;
    if (plan.finished && engine->time() == plan.until && plan.output.empty())
        note("the run has already reached t = ", plan.until, "; give a later --until");
    return travel(*engine, std::move(plan), checkpoint, !saved);
}

} // namespace cli
