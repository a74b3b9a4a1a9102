#pragma once

// The force between two points, for a number or a pack and in any dimension. G is left out.

#include <virial/core/config.hpp>
#include <virial/core/vector.hpp>
#include <virial/physics/softening.hpp>
#include <virial/simd/inverse_root.hpp>
#include <virial/simd/pack.hpp>

namespace virial::inline VIRIAL_ISA {

/// A body as a kernel sees it, or one a lane.
template <int Dim, simd::Number T>
struct Point {
    PerAxis<Dim, T> position;
    T mass;
    T size; ///< What the softening policy reads of this body.
};

/// The same vector in every lane.
template <simd::Number T, int Dim>
VIRIAL_PORTABLE PerAxis<Dim, T> spread_over(const PerAxis<Dim, simd::RealOf<T>>& vector) {
    PerAxis<Dim, T> packs;
    VIRIAL_UNROLL
    for (int k = 0; k < Dim; ++k) packs[k] = T(vector[k]);
    return packs;
}

template <int Dim, Precision Real>
VIRIAL_INLINE Point<Dim, simd::Pack<Real>> broadcast(const Point<Dim, Real>& point) {
    using Pack = simd::Pack<Real>;
    return {spread_over<Pack>(point.position), Pack(point.mass), Pack(point.size)};
}

/// The field summed so far at a point. Its `depth` is minus the potential.
template <int Dim, simd::Number T>
struct FieldSum {
    PerAxis<Dim, T> acceleration;
    T depth;

    VIRIAL_PORTABLE static FieldSum zero() {
        FieldSum sum;
        VIRIAL_UNROLL
        for (int k = 0; k < Dim; ++k) sum.acceleration[k] = simd::constant<T>(0);
        sum.depth = simd::constant<T>(0);
        return sum;
    }

    VIRIAL_PORTABLE FieldSum& operator+=(const FieldSum& other) {
        VIRIAL_UNROLL
        for (int k = 0; k < Dim; ++k) acceleration[k] += other.acceleration[k];
        depth += other.depth;
        return *this;
    }
};

template <int Dim, simd::Number T>
VIRIAL_PORTABLE T dot(const PerAxis<Dim, T>& a, const PerAxis<Dim, T>& b) {
    T sum = a[0] * b[0];
    VIRIAL_UNROLL
    for (int k = 1; k < Dim; ++k) sum = simd::multiply_add(a[k], b[k], sum);
    return sum;
}

/// The vector from a target to a source, and its square.
template <int Dim, simd::Number T>
struct Separation {
    PerAxis<Dim, T> d;
    T r2;

    VIRIAL_PORTABLE Separation(const PerAxis<Dim, T>& target, const PerAxis<Dim, T>& source) {
        VIRIAL_UNROLL
        for (int k = 0; k < Dim; ++k) d[k] = source[k] - target[k];
        r2 = dot(d, d);
    }
};

/// A softening policy, applied to coordinates that were multiplied by `length_scale`.
template <SofteningPolicy Softening, class Root = simd::ExactRoot>
struct PairLaw {
    static constexpr bool reads_size = Softening::size_from != SizeFrom::nothing;

    Softening softening;
    double length_scale = 1;

    template <simd::Number T>
    VIRIAL_PORTABLE Kernel<T> operator()(const T& r2, const T& size, const T& other_size) const {
        return softening.kernel(r2, length(size, other_size), Root{});
    }

    /// The same, for a caller with no other use for r^2.
    template <int Dim, simd::Number T>
    VIRIAL_PORTABLE Kernel<T> operator()(const Separation<Dim, T>& pair, const T& size,
                                         const T& other_size) const {
        if constexpr (AddsLengthSquared<Softening>) {
            T softened = square(length(size, other_size));
            VIRIAL_UNROLL
            for (int k = 0; k < Dim; ++k)
                softened = simd::multiply_add(pair.d[k], pair.d[k], softened);
            return newtonian_kernel(softened, Root{});
        } else {
            return (*this)(pair.r2, size, other_size);
        }
    }

    template <simd::Number T>
    [[nodiscard]] VIRIAL_PORTABLE T length(const T& size, const T& other_size) const {
        return softening.pair_length(size, other_size) * simd::constant<T>(length_scale);
    }
};

/// Adds to the target's sum the pull of a source of this mass.
template <bool WithPotential, int Dim, simd::Number T>
VIRIAL_PORTABLE void attract(FieldSum<Dim, T>& target, const Separation<Dim, T>& pair,
                             const Kernel<T>& kernel, const T& mass) {
    const T weight = mass * kernel.force;
    VIRIAL_UNROLL
    for (int k = 0; k < Dim; ++k)
        target.acceleration[k] = simd::multiply_add(weight, pair.d[k], target.acceleration[k]);
    if constexpr (WithPotential)
        target.depth = simd::multiply_add(mass, kernel.potential, target.depth);
}

/// Adds to the source's sum the pull of a target of this mass: the same pair, seen from its far
/// end.
template <bool WithPotential, int Dim, simd::Number T>
VIRIAL_PORTABLE void react(FieldSum<Dim, T>& source, const Separation<Dim, T>& pair,
                           const Kernel<T>& kernel, const T& mass) {
    const T weight = mass * kernel.force;
    VIRIAL_UNROLL
    for (int k = 0; k < Dim; ++k)
        source.acceleration[k] = simd::multiply_subtract(weight, pair.d[k], source.acceleration[k]);
    if constexpr (WithPotential)
        source.depth = simd::multiply_add(mass, kernel.potential, source.depth);
}

/// What tells how much the rounding of a pair can matter.
template <simd::Number T>
struct Strength {
    T r2;
    T weight; ///< m / r^3
};

/// Adds the pull of a source in the lanes where `counts` holds: all but the source's own.
template <bool WithPotential, int Dim, simd::Packed T>
VIRIAL_INLINE Strength<T> attract_where(const auto& counts, FieldSum<Dim, T>& sum,
                                        const Point<Dim, T>& target, const Point<Dim, T>& source,
                                        const auto& law) {
    Separation<Dim, T> pair{target.position, source.position};
    pair.r2 = simd::select(counts, pair.r2, simd::constant<T>(0x1p48));
    const Kernel<T> kernel = law(pair.r2, target.size, source.size);
    const T mass = simd::select(counts, source.mass, simd::constant<T>(0));
    attract<WithPotential>(sum, pair, kernel, mass);
    return {pair.r2, mass * kernel.force};
}

} // namespace virial::inline VIRIAL_ISA
