#pragma once

#include "compiled/gpu.hpp"
#include "fields.hpp"
#include "options.hpp"

#include <virial/core/bodies.hpp>
#include <virial/core/dimension.hpp>
#include <virial/integrators/any_integrator.hpp>
#include <virial/io/snapshot.hpp>
#include <virial/simulation.hpp>

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace cli {

struct Setup {
    virial::Bodies<3> bodies;
    int dim = 3;
    double G = 1;
    bool knows_G = true; ///< It is not merely the default.
    std::string kernel;
    std::optional<double> softening;
    compiled::EverySolver solver;
    virial::AnyIntegrator integrator;
    virial::Executor executor;
    bool in_float = false;
    double start = 0;
    double dt = 1;
    std::optional<virial::Units> units;
    std::vector<AnyField> fields;

    /// If set, the simulation comes from this file. Then only `dim`, `kernel`, `in_float`,
    /// `executor` and the kinds of the `fields` count.
    std::string checkpoint;

    [[nodiscard]] bool is_softened() const;
};

/// Loads the input, and settles what the options leave open. Notable choices go to standard error.
Setup load(const Options& options);

compiled::EverySolver choose_solver(const Options& options);
virial::Executor choose_executor(int threads);

/// The options for writing the bodies of a setup to a file.
virial::WriteOptions writing_for(const Setup& setup, const Options& options);

/// Calls `call<Softening>()` for that of a setup.
auto with_kernel(const Setup& setup, const auto& call) {
    if (setup.kernel == virial::Spline::name) return call.template operator()<virial::Spline>();
    if (setup.kernel == virial::RadiusPlummer::name)
        return call.template operator()<virial::RadiusPlummer>();
    return call.template operator()<virial::Plummer>();
}

template <int Dim, virial::SofteningPolicy Softening, virial::Precision Real>
using AnySimulation =
    virial::Simulation<Dim, compiled::EverySolver, virial::AnyIntegrator, Softening, Real>;

template <int Dim, virial::SofteningPolicy Softening, virial::Precision Real>
AnySimulation<Dim, Softening, Real> simulation_of(Setup setup) {
    AnySimulation<Dim, Softening, Real> simulation{
        virial::with_dimension<Dim>(std::move(setup.bodies)),
        {setup.dt, setup.G, setup.softening ? Softening{*setup.softening} : Softening{},
         setup.solver, setup.integrator, setup.executor},
        setup.start};
    for (const AnyField& field : setup.fields) add_field(simulation, field);
    return simulation;
}

} // namespace cli
