#pragma once

#include <virial/core/bodies.hpp>
#include <virial/core/column.hpp>
#include <virial/core/random.hpp>
#include <virial/gravity.hpp>
#include <virial/solvers/direct.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace virial {

/// Statistics of |a - a_exact| / |a_exact| over a sample of the bodies.
struct ForceError {
    double median = 0;
    double rms = 0;
    double percentile_99 = 0;
    double largest = 0;
};

/// The bodies that `force_error` compares.
struct ErrorSample {
    std::size_t count = 4000;
    std::uint64_t seed = 1;
};

inline namespace VIRIAL_ISA {

/// Runs `gravity` on the bodies, and compares a random sample with the direct sum in double.
/// Where the exact acceleration is zero, the error is taken relative to the sample's largest.
template <int Dim, SolverPolicy Solver, SofteningPolicy Softening, Precision Real>
ForceError force_error(Gravity<Dim, Solver, Softening, Real>& gravity,
                       const std::type_identity_t<Sources<Dim, Real>>& bodies,
                       ErrorSample sample = {}) {
    static_assert(!detail::PlacementOf<Solver>::is_collective,
                  "force_error needs all the bodies in one process");
    if (sample.count == 0) fail("the sample must have at least one body");
    const std::size_t count = bodies.position.size();
    if (count == 0) return {};
    VectorColumn<Dim, Real> approximate;
    approximate.resize(count);
    gravity.evaluate(bodies, {approximate.view()});

    Bodies<Dim> chosen;
    Bodies<Dim> rest;
    std::vector<std::size_t> indices;
    Random random{sample.seed};
    for (std::size_t i = 0; i < count; ++i) {
        const std::size_t missing = sample.count - chosen.size();
        const bool take =
            random.uniform() * static_cast<double>(count - i) < static_cast<double>(missing);
        (take ? chosen : rest)
            .add({.mass = bodies.mass[i],
                  .position = bodies.position[i].template cast<double>(),
                  .radius = bodies.radius.empty() ? 0 : bodies.radius[i],
                  .softening = bodies.softening.empty() ? 0 : bodies.softening[i]});
        if (take) indices.push_back(i);
    }

    const auto& settings = gravity.settings();
    Gravity<Dim, Direct, Softening> direct{
        {.G = settings.G, .softening = settings.softening, .executor = settings.executor}};
    VectorColumn<Dim, double> exact;
    VectorColumn<Dim, double> from_rest;
    exact.resize(chosen.size());
    from_rest.resize(chosen.size());
    direct.evaluate(sources_of(chosen), {exact.view()});
    direct.evaluate_at({chosen.positions(), chosen.radii(), chosen.softenings()}, sources_of(rest),
                       {from_rest.view()});
    double strongest = 0;
    for (std::size_t i = 0; i < chosen.size(); ++i) {
        exact.view().add(i, from_rest.view()[i]);
        strongest = (std::max)(strongest, exact.view()[i].norm());
    }

    std::vector<double> errors;
    double squares = 0;
    for (std::size_t i = 0; i < chosen.size(); ++i) {
        const Vector<Dim> truth = exact.view()[i];
        const double miss = (approximate.view()[indices[i]].template cast<double>() - truth).norm();
        errors.push_back(miss == 0 ? 0 : miss / (truth.norm() > 0 ? truth.norm() : strongest));
        squares += square(errors.back());
    }
    std::sort(errors.begin(), errors.end());
    return {.median = errors[errors.size() / 2],
            .rms = std::sqrt(squares / static_cast<double>(errors.size())),
            .percentile_99 = errors[divide_up(errors.size() * 99, 100) - 1],
            .largest = errors.back()};
}

} // namespace VIRIAL_ISA
} // namespace virial
