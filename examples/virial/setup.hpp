#pragma once

#include "options.hpp"

#include <virial/core/bodies.hpp>
#include <virial/core/dimension.hpp>
#include <virial/integrators/any_integrator.hpp>
#include <virial/simulation.hpp>
#include <virial/solvers/any_solver.hpp>

#include <optional>
#include <string>
#include <utility>

namespace cli {

struct Setup {
    virial::Bodies<3> bodies;
    int dim = 3;
    double G = 1;
    std::string kernel;
    std::optional<double> softening;
    virial::AnySolver solver;
    virial::AnyIntegrator integrator;
    virial::Executor executor;
    bool in_float = false;
    double start = 0;
    double dt = 1;
};

/// Loads the input, and settles what the options leave open. Notable choices go to standard error.
Setup load(const Options& options);

virial::AnySolver choose_solver(const Options& options);

/// Calls `call<Dim, Softening>()` for those of a setup.
auto with_policies(const Setup& setup, const auto& call) {
    const auto in = [&]<int Dim>() {
        if (setup.kernel == virial::Spline::name)
            return call.template operator()<Dim, virial::Spline>();
        if (setup.kernel == virial::RadiusPlummer::name)
            return call.template operator()<Dim, virial::RadiusPlummer>();
        return call.template operator()<Dim, virial::Plummer>();
    };
    return setup.dim == 2 ? in.template operator()<2>() : in.template operator()<3>();
}

template <int Dim, virial::SofteningPolicy Softening, virial::Precision Real>
using AnySimulation =
    virial::Simulation<Dim, virial::AnySolver, virial::AnyIntegrator, Softening, Real>;

template <int Dim, virial::SofteningPolicy Softening, virial::Precision Real>
AnySimulation<Dim, Softening, Real> simulation_of(Setup setup) {
    return {virial::with_dimension<Dim>(std::move(setup.bodies)),
            {setup.dt, setup.G, setup.softening ? Softening{*setup.softening} : Softening{},
             setup.solver, setup.integrator, setup.executor},
            setup.start};
}

} // namespace cli
