#pragma once

#include <virial/core/error.hpp>
#include <virial/core/number.hpp>
#include <virial/parallel/reduce.hpp>
#include <virial/physics/pair.hpp>
#include <virial/solvers/problem.hpp>

#include <cstddef>
#include <string>

namespace virial::detail::inline VIRIAL_ISA {

template <int Dim, Precision Real>
VIRIAL_PORTABLE bool has_finite_result(const Points<Dim, Real>& points, std::size_t i) {
    const std::size_t at = points.index(i);
    bool finite = points.potential.empty() || is_finite(points.potential[at]);
    if (!points.acceleration.empty())
        for (int k = 0; k < Dim; ++k) finite &= is_finite(points.acceleration(at, k));
    return finite;
}

/// Sums the field at one target pair by pair in double, and returns what is wrong, if anything.
template <int Dim, Precision Real, SofteningPolicy Softening>
VIRIAL_COLD std::string resum(const Problem<Dim, Real, Softening>& problem,
                              const Points<Dim, Real>& targets, std::size_t i, const auto& label) {
    const Points<Dim, Real>& sources = problem.sources;
    const PairLaw<Softening> law{problem.softening};
    const Point<Dim, double> target = targets[i];
    auto sum = FieldSum<Dim, double>::zero();
    for (std::size_t j = 0; j < sources.count; ++j) {
        if (&targets == &sources && j == i) continue;
        const Point<Dim, double> source = sources[j];
        const Separation<Dim, double> pair{target.position, source.position};
        const Kernel<double> kernel = law(pair.r2, target.size, source.size);
        if (!is_finite(kernel.force))
            return join(label(targets, i), " and ", label(sources, j),
                        " are at the same point with no softening, so their force is infinite");
        attract<true>(sum, pair, kernel, source.mass);
    }
    problem.store(targets, i, sum);
    return has_finite_result(targets, i) ? ""
                                         : join("the field at ", label(targets, i), " overflows");
}

/// Leaves every result finite. Kernels do not test each pair; they overflow, and the points where
/// they did are summed again here. If that fails too, it names the cause with `label(points, i)`.
template <int Dim, Precision Real, SofteningPolicy Softening>
void repair(const Problem<Dim, Real, Softening>& problem, const Executor& executor,
            const auto& label, const auto&... context) {
    std::string cause;
    for (const Points<Dim, Real>* targets : {&problem.sources, &problem.probes}) {
        const auto is_broken = [&](std::size_t i) { return !has_finite_result(*targets, i); };
        for (std::size_t i = find_first(executor, targets->count, is_broken); i < targets->count;
             ++i) {
            if (!is_broken(i)) continue;
            if (cause.empty()) cause = resum(problem, *targets, i, label);
            if (!cause.empty()) problem.store(*targets, i, FieldSum<Dim, double>::zero());
        }
    }
    if (!cause.empty()) fail(context..., cause);
}

} // namespace virial::detail::inline VIRIAL_ISA
