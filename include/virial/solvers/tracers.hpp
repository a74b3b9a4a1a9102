#pragma once

#include <virial/core/number.hpp>
#include <virial/core/view.hpp>
#include <virial/solvers/problem.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace virial::detail::inline VIRIAL_ISA {

/// Turns a problem whose sources are all the bodies into one whose probes are the tracers, unless
/// it has probes already. The `indices` are those of the tracers, and then of the others.
template <int Dim, Precision Real, SofteningPolicy Softening>
VIRIAL_INLINE void split_tracers(Problem<Dim, Real, Softening>& problem,
                                 const std::uint32_t* indices, std::size_t tracers) {
    if (tracers == 0) return;
    problem.sources.in_columns = false;
    if (problem.probes.count == 0) {
        problem.probes = problem.sources;
        problem.probes.subset = indices;
        problem.probes.count = tracers;
    }
    problem.sources.subset = indices + tracers;
    problem.sources.count -= tracers;
}

/// Parts the bodies with mass from the tracers, so that no solver spends time on a zero mass.
class TracerSplit {
public:
    template <Precision Real>
    void find(View<const Real> mass) {
        tracers_ = 0;
        for (std::size_t i = 0; i < mass.size(); ++i) tracers_ += mass[i] == 0;
        if (tracers_ == 0) return;
        indices_.resize(mass.size());
        std::size_t next_tracer = 0;
        std::size_t next_source = tracers_;
        for (std::uint32_t i = 0; i < mass.size(); ++i)
            indices_[mass[i] == 0 ? next_tracer++ : next_source++] = i;
    }

    template <int Dim, Precision Real, SofteningPolicy Softening>
    VIRIAL_INLINE void apply(Problem<Dim, Real, Softening>& problem) const {
        split_tracers(problem, indices_.data(), tracers_);
    }

private:
    std::vector<std::uint32_t> indices_;
    std::size_t tracers_ = 0;
};

} // namespace virial::detail::inline VIRIAL_ISA
