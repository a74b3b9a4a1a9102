#include "setup.hpp"

#include "files.hpp"
#include "plan.hpp"
#include "presets.hpp"
#include "report.hpp"
#include "team.hpp"

#include <virial/core/units.hpp>
#include <virial/diagnostics/moments.hpp>
#include <virial/io/checkpoint.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace cli {
namespace {

using namespace virial;

/// Up to this many bodies with mass, an unsoftened run is adaptive by default.
constexpr std::size_t few_sources = 200;

std::optional<Units> given_units(const Options& options) {
    if (options.units == "si") return units::si;
    if (options.units == "au-year-msun") return units::au_year_solar_mass;
    if (options.units == "au-day-msun") return units::au_day_solar_mass;
    if (options.units == "kpc-kms-msun") return units::kpc_km_s;
    if (options.units == "gadget") return units::gadget;
    return std::nullopt;
}

std::optional<double> given_G(const Options& options) {
    if (options.G || options.units.empty()) return options.G;
    if (options.units == "nbody") return 1;
    return options.units == "gadget" ? units::gadget_G : given_units(options)->G();
}

bool moves(const Options& options) { return options.command == "run" || options.command.empty(); }

/// Whether the bodies are far too fast to be held by a G of 1.
bool flies_apart(const Bodies<3>& bodies) {
    const Moments<3> sums = moments(bodies);
    double spread = 0;
    for (std::size_t i = 0; i < bodies.size(); ++i)
        spread += bodies.masses()[i] * (bodies.positions()[i] - sums.centre_of_mass).norm();
    const double own_kinetic =
        sums.kinetic_energy - sums.momentum.dot(sums.centre_of_mass_velocity) / 2;
    return team::total(static_cast<double>(bodies.size())) > few_sources &&
           team::total(own_kinetic) * team::total(spread) >
               300 * std::pow(team::total(sums.total_mass), 3);
}

Preset load_file(const Options& options) {
    require_no_shape(options);
    Snapshot file = team::read(options);
    if (file.format == Format::checkpoint && options.command == "run")
        fail(options.input,
             " is a checkpoint; continue it with resume, or convert it to start anew");
    if (file.format == Format::horizons && moves(options) && options.fields.empty())
        fail(options.input,
             " has one body and no mass; give its centre as in --field point-mass:mass=1");
    if (file.format == Format::horizons)
        note("Horizons gives no mass; taking the first row, as a tracer");
    for (const std::string& column : file.ignored_columns)
        note("ignoring the column '", column, "'");
    if (const auto gas = static_cast<std::uint64_t>(team::total(
            static_cast<double>(std::ranges::count(file.bodies.components(), Component::gas)))))
        note("the ", gas, " gas bodies are loaded as plain mass, with no pressure");

    if (given_G(options)) {
        if (file.has_unit_labels)
            note("the units in the header are not converted; they must all match G");
    } else if (file.G) {
        if (*file.G != 1) note("the file sets G = ", *file.G);
    } else if (file.has_unit_labels) {
        note("the header has units, but G is 1; set --G or --units to match them");
    } else if (file.format != Format::text) {
        const char* advice = "give --G, or --units gadget for kpc, 1e10 solar masses and km/s";
        if (moves(options) && flies_apart(file.bodies))
            fail(options.input, " does not hold G, and with G = 1 its bodies would fly apart; ",
                 advice);
        note("the file does not hold G, so it is 1; if that is wrong, ", advice);
    } else if (moves(options) &&
               (flies_apart(file.bodies) || team::total(total_mass(file.bodies)) > 1e15)) {
        note(
            "G is 1, which does not seem to suit these bodies; set --G or --units. Running anyway");
    }
    Preset input{std::move(file), {}};
    if (input.snapshot.format != Format::checkpoint) return input;
    const CheckpointInfo info = checkpoint_info(options.input);
    if (const auto plan = Plan::from_note(info.note, options.input)) {
        input.snapshot.units = plan->writing.units;
        if (plan->writing.softening > 0) input.softening = plan->writing.softening;
        input.kernel = info.softening;
    }
    return input;
}

void soften_components(const std::string& list, Bodies<3>& bodies) {
    Pairs pairs{list, "--softening"};
    std::array<std::optional<double>, 256> lengths;
    for (std::size_t type = 0; type < component_names.size(); ++type) {
        lengths[type] = pairs.take(component_names[type]);
        require_valid(lengths[type].value_or(0), Sign::non_negative, "the softening of the ",
                      component_names[type]);
    }
    pairs.finish();
    const bool had_own = !bodies.softenings().empty();
    Column<double>& softening = detail::Motion::columns(bodies).softening;
    softening.resize(bodies.size());
    for (std::size_t i = 0; i < bodies.size(); ++i) {
        const auto type = static_cast<std::size_t>(bodies.component(i));
        if (!lengths[type] && !had_own)
            fail("--softening gives no length for ", bodies.label(i), ", whose component is ",
                 type < component_names.size() ? std::string{component_names[type]}
                                               : detail::join(type));
        softening[i] = lengths[type].value_or(softening[i]);
    }
}

void choose_softening(const Options& options, const Preset& input, Setup& setup) {
    const std::optional<double> suggested = input.softening;
    const bool by_component = !options.component_softening.empty();
    if (by_component) soften_components(options.component_softening, setup.bodies);
    setup.softening = options.softening;
    if (suggested && !options.softening && !by_component && options.command != "convert") {
        setup.softening = suggested;
        if (!options.command.empty())
            note("softening by ", *suggested, "; set --softening for another length");
    }
    setup.kernel = options.kernel.empty() && !by_component ? input.kernel : options.kernel;
    if (setup.kernel.empty() && options.input == default_scene && !by_component)
        setup.kernel = RadiusPlummer::name;
    if (setup.kernel.empty()) {
        setup.kernel = team::any(!setup.bodies.softenings().empty()) ? Spline::name : Plummer::name;
        if (setup.kernel == Spline::name && !by_component && options.command != "convert")
            note("the bodies have their own softening lengths, so the kernel is spline");
    }
    if (by_component && setup.kernel != Spline::name)
        fail("a softening for each component needs --kernel spline");
}

AnyIntegrator choose_integrator(const Options& options, const Setup& setup) {
    std::size_t sources = 0;
    for (std::size_t i = 0; i < setup.bodies.size(); ++i) sources += setup.bodies.masses()[i] > 0;
    const bool adapts = moves(options) && !options.dt && !setup.is_softened() &&
                        sources <= few_sources && setup.solver.forces() == Forces::direct;
    const bool reads_velocity = std::ranges::any_of(setup.fields, [](const AnyField& field) {
        return std::holds_alternative<Relativity>(field);
    });
    AnyIntegrator integrator{!options.integrator.empty() ? options.integrator
                             : adapts || reads_velocity  ? GaussRadau::name
                                                         : Verlet::name};
    if (!options.accuracy) return integrator;
    if (auto* block = integrator.get_if<BlockVerlet>()) block->accuracy = *options.accuracy;
    else if (auto* radau = integrator.get_if<GaussRadau>()) radau->tolerance = *options.accuracy;
    else if (options.dt) note("with --dt, --accuracy does not apply to ", integrator.name());
    return integrator;
}

} // namespace

bool Setup::is_softened() const {
    if (kernel == RadiusPlummer::name) return softening != 0 || team::any(!bodies.radii().empty());
    return softening > 0 || (kernel == Spline::name && team::any(!bodies.softenings().empty()));
}

Executor choose_executor(int threads) {
#if defined(_OPENMP)
    return OpenMp{threads};
#else
    if (threads > 1) note("built without OpenMP, so using one thread");
    return Serial{};
#endif
}

compiled::EverySolver choose_solver(const Options& options) {
    compiled::EverySolver solver{!options.solver.empty() ? options.solver
                                 : options.theta         ? BarnesHut::name
                                                         : Automatic::name};
    auto* tree = solver.get_if<BarnesHut>();
    if (options.theta && tree == nullptr) note("--theta applies only to barnes-hut");
    if (options.theta && tree != nullptr) tree->theta = *options.theta;
    if (!options.tolerance) return solver;
    detail::Accuracy::require(*options.tolerance);
    return solver.visit([&](auto chosen) -> compiled::EverySolver {
        if constexpr (requires { chosen.tolerance; }) chosen.tolerance = *options.tolerance;
        else note("--tolerance does not apply to ", chosen.name, ", which is exact");
        return chosen;
    });
}

Setup load(const Options& options) {
    Setup setup;
    if (!options.integrator.empty()) setup.integrator = AnyIntegrator{options.integrator};
    setup.solver = choose_solver(options);
    setup.solver.validate();
    Preset input = options.input.starts_with(preset_prefix)
                       ? team::make(options, given_G(options), given_units(options))
                       : load_file(options);
    Snapshot& snapshot = input.snapshot;
    setup.bodies = std::move(snapshot.bodies);

    setup.dim = options.dim.value_or(snapshot.dimension);
    setup.knows_G = given_G(options) || snapshot.G;
    setup.G = given_G(options).value_or(snapshot.G.value_or(1));
    setup.units = options.units.empty() ? snapshot.units : given_units(options);
    setup.start = options.start.value_or(snapshot.time.value_or(0));
    if (!options.start && setup.start != 0 && options.command == "run")
        note("the file starts the run at t = ", setup.start);
    for (const std::string& field : options.fields)
        setup.fields.push_back(parse_field(field, setup.bodies, setup.units));
    choose_softening(options, input, setup);
    setup.integrator = choose_integrator(options, setup);
    setup.executor = choose_executor(options.threads);
    setup.in_float = options.precision == "float";
    setup.dt = options.dt.value_or(1);
    return setup;
}

WriteOptions writing_for(const Setup& setup, const Options& options) {
    WriteOptions writing{.time = setup.start,
                         .units = setup.units,
                         .softening = setup.softening.value_or(0),
                         .format = choose_format(options.format, options.output),
                         .single_precision = setup.in_float};
    if (setup.knows_G || options.command == "run") writing.G = setup.G;
    if (!options.byte_order.empty())
        writing.byte_order = options.byte_order == "big" ? std::endian::big : std::endian::little;
    return writing;
}

} // namespace cli
