#include "setup.hpp"

#include "report.hpp"

#include <virial/core/dimension.hpp>
#include <virial/core/units.hpp>
#include <virial/io/read_text.hpp>
#include <virial/models/disc.hpp>
#include <virial/models/orbits.hpp>
#include <virial/models/spheres.hpp>
#include <virial/models/star_system.hpp>

#include <algorithm>
#include <string_view>
#include <utility>

namespace cli {
namespace {

using namespace virial;

std::optional<double> given_G(const Options& options) {
    if (options.units == "nbody") return 1;
    if (options.units == "si") return units::si.G();
    if (options.units == "au-year-msun") return units::au_year_solar_mass.G();
    if (options.units == "kpc-kms-msun") return units::kpc_km_s.G();
    return options.G;
}

template <int Dim>
Bodies<Dim> preset(std::string_view name, const Options& options, double G) {
    const std::size_t count = options.count.value_or(1000);
    const std::uint64_t seed = options.seed.value_or(1);
    if (name == "plummer") return plummer_sphere<Dim>({.count = count, .seed = seed, .G = G});
    if (name == "uniform-sphere")
        return uniform_sphere<Dim>({.count = count, .seed = seed, .G = G});
    if (name == "cold-disc")
        return cold_disc<Dim>({.count = count,
                               .seed = seed,
                               .mass = 0.1,
                               .central_mass = 0.9,
                               .softening = options.softening.value_or(0),
                               .G = G});
    if (std::ranges::find(presets, name) == presets.end())
        fail("there is no preset '", name, "'; use ", preset_list());
    if (options.count) fail("--count does not apply to preset:", name);
    if (name == "star-system") return star_system<Dim>(G);
    if (name == "kepler") return kepler_pair<Dim>({.eccentricity = 0.5, .G = G});
    if (G != 1) fail("preset:figure-eight needs G = 1");
    return figure_eight<Dim>();
}

void load_preset(const Options& options, Setup& setup) {
    const std::string_view name = std::string_view{options.input}.substr(preset_prefix.size());
    setup.dim = options.dim.value_or(3);
    setup.G = given_G(options).value_or(1);
    setup.bodies = setup.dim == 3 ? preset<3>(name, options, setup.G)
                                  : with_dimension<3>(preset<2>(name, options, setup.G));
}

void load_file(const Options& options, Setup& setup) {
    if (options.count) fail("--count applies only to a preset");
    Table table = read_table(options.input, {options.columns});
    for (const std::string& column : table.ignored_columns)
        note("ignoring the column '", column, "'");
    if (!given_G(options) && table.G) note("this format is in SI units, so G = ", *table.G);
    else if (!given_G(options) && table.has_units)
        note("the header has units, but G is 1; set --G or --units to match them");
    else if (table.has_units)
        note("the units in the header are not converted; they must all match G");
    setup.dim = options.dim.value_or(table.dimension);
    setup.G = given_G(options).value_or(table.G.value_or(1));
    setup.bodies = std::move(table.bodies);
}

Executor choose_executor(int threads) {
#if defined(_OPENMP)
    return OpenMp{threads};
#else
    if (threads > 1) note("built without OpenMP, so using one thread");
    return Serial{};
#endif
}

} // namespace

AnySolver choose_solver(const Options& options) {
    AnySolver solver{!options.solver.empty() ? options.solver
                     : options.theta         ? BarnesHut::name
                                             : Automatic::name};
    auto* tree = solver.get_if<BarnesHut>();
    if (options.theta && tree == nullptr) note("--theta applies only to barnes-hut");
    if (options.theta && tree != nullptr) tree->theta = *options.theta;
    if (!options.tolerance) return solver;
    detail::Accuracy::require(*options.tolerance);
    if (solver.get_if<Direct>() != nullptr)
        note("--tolerance does not apply to direct, which is exact");
    if (tree != nullptr) tree->tolerance = *options.tolerance;
    if (auto* fmm = solver.get_if<Fmm>()) fmm->tolerance = *options.tolerance;
    if (auto* automatic = solver.get_if<Automatic>()) automatic->tolerance = *options.tolerance;
    return solver;
}

Setup load(const Options& options) {
    Setup setup;
    setup.integrator = AnyIntegrator{options.integrator};
    if (options.input.starts_with(preset_prefix)) load_preset(options, setup);
    else load_file(options, setup);

    setup.kernel = options.kernel;
    if (setup.kernel.empty() && options.input == default_scene) setup.kernel = RadiusPlummer::name;
    if (setup.kernel.empty()) {
        setup.kernel = setup.bodies.softenings().empty() ? Plummer::name : Spline::name;
        if (setup.kernel == Spline::name && options.command != "convert")
            note("the bodies have their own softening lengths, so the kernel is spline");
    }
    setup.softening = options.softening;
    setup.solver = choose_solver(options);
    setup.executor = choose_executor(options.threads);
    setup.in_float = options.precision == "float";
    setup.start = options.start;
    setup.dt = options.dt.value_or(1);
    return setup;
}

} // namespace cli
