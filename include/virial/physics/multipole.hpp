#pragma once

// The field of a cell, as the Taylor series of the softened kernel about its centre of mass.
// A softened kernel is not harmonic, so the second moment keeps its trace.

#include <virial/core/config.hpp>
#include <virial/core/vector.hpp>
#include <virial/physics/pair.hpp>
#include <virial/physics/softening.hpp>
#include <virial/simd/pack.hpp>

#include <array>
#include <cstddef>

namespace virial::inline VIRIAL_ISA {

/// A symmetric matrix, stored as its lower triangle.
template <int Dim, simd::Number T>
struct Symmetric {
    static constexpr int count = Dim * (Dim + 1) / 2;

    PerAxis<count, T> entries;

    static constexpr int index(int a, int b) { return a < b ? index(b, a) : a * (a + 1) / 2 + b; }
    VIRIAL_PORTABLE T& operator()(int a, int b) { return entries[index(a, b)]; }
    VIRIAL_PORTABLE const T& operator()(int a, int b) const { return entries[index(a, b)]; }

    [[nodiscard]] VIRIAL_PORTABLE T trace() const {
        T sum = (*this)(0, 0);
        VIRIAL_UNROLL
        for (int k = 1; k < Dim; ++k) sum += (*this)(k, k);
        return sum;
    }

    VIRIAL_PORTABLE PerAxis<Dim, T> operator*(const PerAxis<Dim, T>& vector) const {
        PerAxis<Dim, T> product;
        VIRIAL_UNROLL
        for (int a = 0; a < Dim; ++a) {
            product[a] = (*this)(a, 0) * vector[0];
            VIRIAL_UNROLL
            for (int b = 1; b < Dim; ++b)
                product[a] = simd::multiply_add((*this)(a, b), vector[b], product[a]);
        }
        return product;
    }
};

/// The mass of some bodies, their centre of mass, and the mass-weighted mean of y y^T, where y is
/// a body's offset from that centre.
template <int Dim, simd::Number T>
struct Multipole {
    PerAxis<Dim, T> centre;
    T mass;
    Symmetric<Dim, T> spread;
};

/// The multipole of `part(i)` for each i below `count`, whose total mass is not zero.
template <int Dim, simd::Number T>
VIRIAL_PORTABLE Multipole<Dim, T> merge(std::size_t count, const auto& part) {
    // Offsets from the first part are exact for coincident bodies, and small far from the origin.
    Multipole<Dim, T> whole{part(0).centre, T(0.0), {}};
    PerAxis<Dim, T> moment;
    moment.values.fill(T(0.0));
    whole.spread.entries.values.fill(T(0.0));
    for (std::size_t i = 0; i < count; ++i) {
        const Multipole<Dim, T> piece = part(i);
        whole.mass += piece.mass;
        VIRIAL_UNROLL
        for (int k = 0; k < Dim; ++k)
            moment[k] =
                simd::multiply_add(piece.mass, piece.centre[k] - whole.centre[k], moment[k]);
    }
    const T per_mass = T(1.0) / whole.mass;
    VIRIAL_UNROLL
    for (int k = 0; k < Dim; ++k) whole.centre[k] += moment[k] * per_mass;

    for (std::size_t i = 0; i < count; ++i) {
        const Multipole<Dim, T> piece = part(i);
        const auto y = Separation<Dim, T>{whole.centre, piece.centre}.d;
        const T share = piece.mass * per_mass;
        VIRIAL_UNROLL
        for (int a = 0; a < Dim; ++a) {
            VIRIAL_UNROLL
            for (int b = 0; b <= a; ++b)
                whole.spread(a, b) = simd::multiply_add(
                    share, simd::multiply_add(y[a], y[b], piece.spread(a, b)), whole.spread(a, b));
        }
    }
    return whole;
}

/// A spread S with the constants of the series multiplied in.
template <int Dim, simd::Number T>
struct Quadrupole {
    Symmetric<Dim, T> tensor; ///< 3 S
    T half_trace;             ///< 3 tr S / 2

    VIRIAL_PORTABLE static Quadrupole of(Symmetric<Dim, T> spread) {
        VIRIAL_UNROLL
        for (T& entry : spread.entries.values) entry *= simd::constant<T>(3);
        return {spread, simd::constant<T>(0.5) * spread.trace()};
    }

    [[nodiscard]] VIRIAL_PORTABLE Symmetric<Dim, T> spread() const {
        Symmetric<Dim, T> third = tensor;
        for (T& entry : third.entries.values) entry /= simd::constant<T>(3);
        return third;
    }
};

/// Adds the pull of a cell of mass m and spread S. With d the separation,
///   depth = m (g0 + (g2 d.Sd - g1 tr S) / 2),
///   a     = m ((g1 + (g3 d.Sd - g2 tr S) / 2) d - g2 Sd).
template <bool WithPotential, int Dim, simd::Number T>
VIRIAL_PORTABLE void attract(FieldSum<Dim, T>& target, const Separation<Dim, T>& pair,
                             const Kernel<T>& kernel, const T& mass,
                             const Quadrupole<Dim, T>& quadrupole) {
    using simd::constant, simd::multiply_add, simd::multiply_subtract;
    const PerAxis<Dim, T> qd = quadrupole.tensor * pair.d;
    const T dqd = dot(pair.d, qd);
    const T monopole = mass * kernel.force;
    const T across = monopole * kernel.second;
    const T shape = multiply_subtract(constant<T>(2.5) * kernel.third, dqd, quadrupole.half_trace);
    const T along = multiply_subtract(across, shape, monopole);
    VIRIAL_UNROLL
    for (int k = 0; k < Dim; ++k)
        target.acceleration[k] = multiply_add(
            along, pair.d[k], multiply_subtract(across, qd[k], target.acceleration[k]));
    if constexpr (WithPotential) {
        const T bracket =
            multiply_subtract(constant<T>(1.5) * kernel.second, dqd, quadrupole.half_trace);
        target.depth +=
            multiply_subtract(constant<T>(1.0 / 3) * monopole, bracket, mass * kernel.potential);
    }
}

} // namespace virial::inline VIRIAL_ISA
