#pragma once

// Applies a formula that is written for packs: to one body a lane, or to one stage a lane.

#include <virial/core/vector.hpp>
#include <virial/forces/extra_force.hpp>
#include <virial/physics/pair.hpp>
#include <virial/simd/pack.hpp>
#include <virial/solvers/stages.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>

namespace virial::detail::inline VIRIAL_ISA {

template <int Dim>
using Lanes = PerAxis<Dim, simd::Doubles>;

/// Adds `pull(position, velocity)` to each body. Both are taken from `centre`: a fixed point, where
/// the velocity is not given, or the index of a body, which then takes the reaction.
template <int Dim, Precision Real, class Centre>
VIRIAL_INLINE void add_pulls(const Bodies<Dim, Real>& bodies, const VectorView<Dim, Real> out,
                             const Centre centre, const auto pull) {
    using simd::Doubles;
    constexpr bool is_body = std::same_as<Centre, std::size_t>;
    const auto x = pointers(Motion::position(bodies));
    const auto v = pointers(Motion::velocity(bodies));
    const Real* const mass = bodies.masses().data();
    const std::size_t count = bodies.size();
    auto reaction = FieldSum<Dim, Doubles>::zero().acceleration;
    for (std::size_t first = 0; first < count; first += Doubles::size) {
        Lanes<Dim> r;
        Lanes<Dim> w;
        VIRIAL_UNROLL
        for (int k = 0; k < Dim; ++k) {
            r[k] = simd::load_as_double(x[k] + first);
            w[k] = Doubles(0.0);
            if constexpr (is_body) {
                r[k] -= Doubles(double{x[k][centre]});
                w[k] = simd::load_as_double(v[k] + first) - Doubles(double{v[k][centre]});
            } else {
                r[k] -= Doubles(centre[k]);
            }
        }
        Lanes<Dim> a = pull(r, w);
        auto counts = simd::first_lanes<double>(count - first);
        if constexpr (is_body)
            counts = counts & (simd::lane_numbers<double>() !=
                               Doubles(static_cast<double>(centre) - static_cast<double>(first)));
        VIRIAL_UNROLL
        for (int k = 0; k < Dim; ++k) {
            a[k] = simd::select(counts, a[k], Doubles(0.0));
            if constexpr (is_body)
                reaction[k] =
                    simd::multiply_subtract(simd::load_as_double(mass + first), a[k], reaction[k]);
            const auto values = simd::lanes(a[k]);
            if (out.axis(k).stride() == sizeof(Real) && first + Doubles::size <= count) {
                Real* const to = &out(first, k);
                for (std::size_t i = 0; i < Doubles::size; ++i)
                    to[i] += static_cast<Real>(values[i]);
            } else {
                for (std::size_t i = first; i < (std::min)(count, first + Doubles::size); ++i)
                    out(i, k) += static_cast<Real>(values[i - first]);
            }
        }
    }
    if constexpr (is_body)
        for (int k = 0; k < Dim; ++k)
            out(centre, k) += static_cast<Real>(simd::sum_lanes(reaction[k]) / mass[centre]);
}

template <int Dim, Precision Real, class Centre>
VIRIAL_INLINE void add_pulls(const Bodies<Dim, Real>& bodies, Stages<Dim>& stages,
                             const Centre centre, const auto pull) {
    using simd::Doubles;
    constexpr bool is_body = std::same_as<Centre, std::size_t>;
    const auto base = pointers(stages.base);
    const auto* const offset = stages.offset.data();
    const auto* const velocity = stages.velocity.data();
    auto* const out = stages.acceleration.data();
    const Real* const mass = bodies.masses().data();
    const std::size_t count = bodies.size();
    for (std::size_t first = 0; first < stage_count; first += Doubles::size) {
        const auto add = [&](std::size_t i, int k, const Doubles& a) VIRIAL_INLINE_LAMBDA {
            out[i][k].set(first, out[i][k].pack(first) + a);
        };
        auto reaction = FieldSum<Dim, Doubles>::zero().acceleration;
        for (std::size_t i = 0; i < count; ++i) {
            if constexpr (is_body)
                if (i == centre) continue;
            Lanes<Dim> r;
            Lanes<Dim> w;
            VIRIAL_UNROLL
            for (int k = 0; k < Dim; ++k) {
                if constexpr (is_body) {
                    r[k] = Doubles(base[k][i] - base[k][centre]) +
                           (offset[i][k].pack(first) - offset[centre][k].pack(first));
                    w[k] = velocity[i][k].pack(first) - velocity[centre][k].pack(first);
                } else {
                    r[k] = Doubles(base[k][i] - centre[k]) + offset[i][k].pack(first);
                    w[k] = Doubles(0.0);
                }
            }
            const Lanes<Dim> a = pull(r, w);
            VIRIAL_UNROLL
            for (int k = 0; k < Dim; ++k) {
                add(i, k, a[k]);
                if constexpr (is_body)
                    reaction[k] =
                        simd::multiply_subtract(Doubles(double{mass[i]}), a[k], reaction[k]);
            }
        }
        if constexpr (is_body)
            for (int k = 0; k < Dim; ++k) add(centre, k, reaction[k] * Doubles(1.0 / mass[centre]));
    }
}

} // namespace virial::detail::inline VIRIAL_ISA
