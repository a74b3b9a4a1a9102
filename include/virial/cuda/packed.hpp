#pragma once

#include <virial/cuda/device.hpp>
#include <virial/physics/pair.hpp>
#include <virial/solvers/problem.hpp>
#include <virial/solvers/scale.hpp>
#include <virial/tree/keys.hpp>

#include <cstddef>

namespace virial::detail::inline VIRIAL_ISA::gpu::inline VIRIAL_BACK_END {

/// The place among the sources of a target that is none of them.
inline constexpr Index nowhere = ~Index{0};

template <int Dim, Precision Real>
Survey<Dim> survey(Device& device, const Points<Dim, Real>& points) {
    if (points.count == 0) return {};
    const auto one = [=] VIRIAL_ITEM(Index i) {
        Survey<Dim> part;
        part.include(points[i]);
        return part;
    };
    return device.reduce(points.count, one, Survey<Dim>{}, Include{});
}

/// Sources as the kernels read them: in float, each is one load.
template <int Dim, Precision Work>
struct Packed {
    struct alignas(16) Source {
        PerAxis<Dim, Work> position;
        Work mass;
    };

    const Source* sources;
    const Work* sizes; ///< Null if they have none.

    template <bool WithSize = true>
    [[nodiscard]] VIRIAL_ITEM Point<Dim, Work> at(Index i) const {
        const Source source = sources[i];
        return {source.position, source.mass, WithSize && sizes != nullptr ? sizes[i] : 0};
    }

    /// Adds the pull of source i, and returns about its strength.
    template <bool WithPotential, SofteningPolicy Softening>
    VIRIAL_ITEM Work pull(FieldSum<Dim, Work>& sum, const Point<Dim, Work>& target, Index i,
                          const PairLaw<Softening>& law) const {
#if defined(__CUDA_ARCH__)
        // Only a direct call makes nvcc refuse a policy that is not VIRIAL_PORTABLE.
        static_cast<void>(law.softening.kernel(Work{1}, law.softening.pair_length(Work{0}, Work{0}),
                                               simd::ExactRoot{}));
#endif
        const Point<Dim, Work> source = at<PairLaw<Softening>::reads_size>(i);
        const Separation<Dim, Work> pair{target.position, source.position};
        const Kernel<Work> kernel = law(pair, target.size, source.size);
        attract<WithPotential>(sum, pair, kernel, source.mass);
        return source.mass * kernel.second;
    }
};

template <int Dim, Precision Work>
struct PackedStore {
    Buffer<typename Packed<Dim, Work>::Source> sources;
    Buffer<Work> sizes;

    /// In the `order` of a tree, if there is one.
    template <Precision Real>
    Packed<Dim, Work> gather(Device& device, const Points<Dim, Real>& points, const Scale& scale,
                             const tree::Entry* order = nullptr) {
        auto* const to = sources.room(points.count);
        Work* const size = points.size.empty() ? nullptr : sizes.room(points.count);
        device.for_each(points.count, [=] VIRIAL_ITEM(Index i) {
            const Point<Dim, Work> point =
                scale.template apply<Work>(points[order != nullptr ? tree::index_of(order[i]) : i]);
            to[i] = {point.position, point.mass};
            if (size != nullptr) size[i] = point.size;
        });
        return {to, size};
    }
};

} // namespace virial::detail::inline VIRIAL_ISA::gpu::inline VIRIAL_BACK_END
