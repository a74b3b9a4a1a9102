// The commands run and resume, which differ in where their plan comes from.
#include "commands.hpp"
#include "files.hpp"
#include "journey.hpp"
#include "snapshot_folder.hpp"

#include <virial/integrators/clock.hpp>
#include <virial/io/checkpoint.hpp>
#include <virial/io/formats.hpp>
#include <virial/models/elements.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <optional>
#include <utility>

namespace cli {
namespace {

using namespace virial;

/// The largest of 1, 2, 5, 10, ... that is not above a positive value.
double round_down(double value) {
    const int exponent = static_cast<int>(std::floor(std::log10(value)));
    for (const int digit : {5, 2})
        if (const double round = *detail::parse_number(detail::join(digit, "e", exponent), false);
            round <= value)
            return round;
    return *detail::parse_number(detail::join("1e", exponent), false);
}

/// A twentieth of the shortest period that a body would have at the pace of its pericentre.
std::optional<double> orbital_step(const Bodies<3>& bodies, double G) {
    std::size_t primary = 0;
    for (std::size_t i = 0; i < bodies.size(); ++i)
        if (bodies.masses()[i] > bodies.masses()[primary]) primary = i;
    std::optional<double> step;
    for (std::size_t i = 0; i < bodies.size(); ++i) {
        if (i == primary) continue;
        const Elements orbit = elements_of(bodies, bodies.id(i), bodies.id(primary), G);
        const double speed =
            std::sqrt(G * bodies.masses()[primary] * (1 + orbit.eccentricity) / orbit.pericentre);
        step = std::min(step.value_or(max_magnitude<double>),
                        2 * std::numbers::pi * orbit.pericentre / speed / 20);
    }
    return step;
}

void choose_step(Engine& engine, const Options& options, bool softened, double G) {
    const AnyIntegrator integrator = engine.integrator();
    if (integrator.pace() == Pace::adaptive) {
        if (options.dt) note(integrator.name(), " chooses its own steps, so --dt does not apply");
        return;
    }
    if (options.dt) return;
    const bool orbits = integrator.get_if<WisdomHolman>() != nullptr;
    if (!orbits && !softened)
        fail("without softening, give the time step with --dt; or give --softening, or "
             "--integrator gauss-radau");
    auto step = orbits ? orbital_step(engine.bodies(), G)
                       : engine.suggested_step(options.accuracy.value_or(BlockVerlet{}.accuracy));
    if (!step) fail("there is no force to choose a time step by; give --dt");
    // Each body then halves it as often as it needs.
    if (integrator.get_if<BlockVerlet>() != nullptr) *step *= 64;
    const double span = std::abs(*options.until - engine.time());
    engine.set_dt(round_down(
        span > 0 && integrator.get_if<BlockVerlet>() != nullptr ? std::min(*step, span) : *step));
    note("dt = ", engine.dt(), ", from ",
         orbits ? "the shortest orbit" : "the softening and the accelerations",
         "; set --dt for another");
}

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
    if (!(plan.log.path = options.log).empty())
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
