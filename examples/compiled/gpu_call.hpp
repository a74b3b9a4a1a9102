#pragma once

// What gpu.cpp and no_gpu.cpp define.

#include <virial/solvers/problem.hpp>

#include <any>

namespace compiled {

/// Refuses a program or a machine that cannot run the solvers.
template <int Dim>
void require_gpu();

/// With a tolerance of 0, it is the direct sum.
template <int Dim, virial::Precision Real, virial::SofteningPolicy Softening>
virial::Interactions evaluate_on_gpu(const virial::Problem<Dim, Real, Softening>& problem,
                                     double tolerance, std::any& workspace,
                                     const virial::Executor& executor);

} // namespace compiled

// NOLINTBEGIN(bugprone-macro-parentheses)
#define VIRIAL_GPU_CALL(Dim, Real, Softening)                                                      \
    template virial::Interactions compiled::evaluate_on_gpu(                                       \
        const virial::Problem<Dim, Real, virial::Softening>&, double, std::any&,                   \
        const virial::Executor&)

#define VIRIAL_GPU_CALLS(Dim)                                                                      \
    VIRIAL_GPU_CALL(Dim, float, Plummer);                                                          \
    VIRIAL_GPU_CALL(Dim, double, Plummer);                                                         \
    VIRIAL_GPU_CALL(Dim, float, RadiusPlummer);                                                    \
    VIRIAL_GPU_CALL(Dim, double, RadiusPlummer);                                                   \
    VIRIAL_GPU_CALL(Dim, float, Spline);                                                           \
    VIRIAL_GPU_CALL(Dim, double, Spline);                                                          \
    template void compiled::require_gpu<Dim>()
// NOLINTEND(bugprone-macro-parentheses)
