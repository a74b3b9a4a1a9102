#pragma once

#include <virial/cuda/device.hpp>
#include <virial/cuda/packed.hpp>
#include <virial/solvers/problem.hpp>
#include <virial/solvers/scale.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>

namespace virial::detail::inline VIRIAL_ISA::gpu::inline VIRIAL_BACK_END {

/// The pull of the sources from `first` to `end` but `own`. They are summed in tiles, so that
/// rounding grows with the number of tiles and not of bodies.
template <bool WithPotential, int Dim, Precision Real, SofteningPolicy Softening>
VIRIAL_ITEM FieldSum<Dim, Real> sum_slice(const Packed<Dim, Real>& sources, Index first, Index end,
                                          const Point<Dim, Real>& target, Index own,
                                          const PairLaw<Softening>& law) {
    constexpr Index tile = 64;
    auto total = FieldSum<Dim, Real>::zero();
    for (; first < end; first += tile) {
        auto sum = FieldSum<Dim, Real>::zero();
        if (end - first >= tile && own - first >= tile) {
            for (Index j = 0; j < tile; j += 8) {
                VIRIAL_UNROLL
                for (Index k = 0; k < 8; ++k)
                    sources.template pull<WithPotential>(sum, target, first + j + k, law);
            }
        } else {
            for (Index j = first; j < end && j - first < tile; ++j)
                if (j != own) sources.template pull<WithPotential>(sum, target, j, law);
        }
        total += sum;
    }
    return total;
}

/// The direct sum on the device. A thread takes one target and one slice of the sources, so that
/// few targets fill the device too.
template <int Dim, Precision Real>
struct DirectSum {
    template <bool WithPotential, SofteningPolicy Softening>
    Interactions run(Device& device, const Problem<Dim, Real, Softening>& problem) {
        Scale scale;
        if constexpr (std::same_as<Real, float>)
            scale = Scale::for_float(survey(device, problem.sources),
                                     survey(device, problem.probes), problem.softening);
        const Packed<Dim, Real> sources = sources_.gather(device, problem.sources, scale);
        const std::size_t own = problem.sources.wants_field() ? problem.sources.count : 0;
        if (own > 0) sum_at<WithPotential>(device, problem, true, sources, scale);
        if (problem.probes.count > 0) sum_at<WithPotential>(device, problem, false, sources, scale);
        return {.bodies = own * (problem.sources.count - 1) +
                          problem.probes.count * problem.sources.count};
    }

    template <bool WithPotential, SofteningPolicy Softening>
    void sum_at(Device& device, const Problem<Dim, Real, Softening>& problem, bool are_sources,
                const Packed<Dim, Real>& sources, const Scale& scale) {
        constexpr std::size_t threads = 1 << 20;
        constexpr std::size_t least_slice = 256;
        const Points<Dim, Real> points = are_sources ? problem.sources : problem.probes;
        const auto count = static_cast<Index>(problem.sources.count);
        const auto targets = static_cast<Index>(points.count);
        const auto slice = static_cast<Index>(
            round_up(divide_up(count, divide_up(threads, targets)), least_slice));
        const auto slices = static_cast<Index>(divide_up(count, slice));
        const PairLaw<Softening> law{problem.softening, scale.length};
        FieldSum<Dim, Real>* const parts = parts_.room(std::size_t{slices} * targets);
        device.for_each(std::size_t{slices} * targets, [=] VIRIAL_ITEM(Index item) {
            const Index i = item % targets;
            const Index first = item / targets * slice;
            parts[item] = sum_slice<WithPotential>(
                sources, first, count - first < slice ? count : first + slice,
                scale.template apply<Real>(points[i]), are_sources ? i : nowhere, law);
        });
        device.for_each(targets, [=] VIRIAL_ITEM(Index i) {
            auto sum = FieldSum<Dim, double>::zero();
            for (Index s = 0; s < slices; ++s) sum += scale.restore(parts[s * targets + i]);
            problem.store(points, i, sum);
        });
    }

private:
    PackedStore<Dim, Real> sources_;
    Buffer<FieldSum<Dim, Real>> parts_;
};

} // namespace virial::detail::inline VIRIAL_ISA::gpu::inline VIRIAL_BACK_END
