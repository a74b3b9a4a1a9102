#pragma once

// The solvers take seconds to compile. A program of many source files declares their
// instances like this, and compiles each once, as solvers.cpp does.

#include <virial/solvers/barnes_hut.hpp>
#include <virial/solvers/direct.hpp>
#include <virial/solvers/fmm.hpp>

// NOLINTBEGIN(bugprone-macro-parentheses)
#define VIRIAL_SOLVER(Solver, Dim, Real, Softening)                                                \
    template virial::Interactions Solver::evaluate(const virial::Problem<Dim, Real, Softening>&,   \
                                                   Solver::Workspace<Dim, Real>&,                  \
                                                   const virial::Executor&) const

#define VIRIAL_SOLVERS(linkage, Dim, Softening)                                                    \
    linkage VIRIAL_SOLVER(virial::Direct, Dim, float, Softening);                                  \
    linkage VIRIAL_SOLVER(virial::Direct, Dim, double, Softening);                                 \
    linkage VIRIAL_SOLVER(virial::BarnesHut, Dim, float, Softening);                               \
    linkage VIRIAL_SOLVER(virial::BarnesHut, Dim, double, Softening);                              \
    linkage VIRIAL_SOLVER(virial::Fmm, Dim, float, Softening);                                     \
    linkage VIRIAL_SOLVER(virial::Fmm, Dim, double, Softening)

// NOLINTEND(bugprone-macro-parentheses)

VIRIAL_SOLVERS(extern, 2, virial::Plummer);
VIRIAL_SOLVERS(extern, 3, virial::Plummer);
VIRIAL_SOLVERS(extern, 2, virial::RadiusPlummer);
VIRIAL_SOLVERS(extern, 3, virial::RadiusPlummer);
VIRIAL_SOLVERS(extern, 2, virial::Spline);
VIRIAL_SOLVERS(extern, 3, virial::Spline);
