#pragma once

#include "compiled/solvers.hpp"

#include <virial/integrators/any_integrator.hpp>
#include <virial/simulation.hpp>
#include <virial/solvers/any_solver.hpp>

#include <algorithm>
#include <cstddef>

namespace test {

/// One type for many tests, so that it is compiled once.
using AnySim = virial::Simulation<3, virial::AnySolver, virial::AnyIntegrator>;

inline double largest_miss(const virial::Bodies<3>& a, const virial::Bodies<3>& b) {
    double miss = 0;
    for (std::size_t i = 0; i < a.size(); ++i)
        miss = std::max(miss, (a.positions()[i] - b.positions()[i]).norm());
    return miss;
}

} // namespace test
