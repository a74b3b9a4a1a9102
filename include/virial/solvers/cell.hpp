#pragma once

// What is known of a cell of sources, and how it follows from the cell's parts.

#include <virial/core/box.hpp>
#include <virial/core/config.hpp>
#include <virial/physics/multipole.hpp>
#include <virial/physics/pair.hpp>
#include <virial/simd/pack.hpp>

#include <algorithm>
#include <cstddef>

namespace virial::detail::inline VIRIAL_ISA {

/// Up to this many bodies, a tighter radius is worth going back to them.
inline constexpr std::size_t most_measured_bodies = 32;

/// A cell or a body, or one of them a lane. One without mass is not there.
template <int Dim, simd::Number T>
struct Measures {
    Multipole<Dim, T> multipole;
    T radius;        ///< No body is farther from the centre of mass.
    T mean_distance; ///< The fourth root of the mass-weighted mean of its fourth power.

    VIRIAL_PORTABLE static Measures of_body(const PerAxis<Dim, T>& position, const T& mass) {
        Measures body{{position, mass, {}}, T(0.0), T(0.0)};
        body.multipole.spread.entries.values.fill(T(0.0));
        return body;
    }

    /// Of `part(j)` for each j below `count`, all in a cube of this side.
    template <bool AreBodies>
    VIRIAL_PORTABLE static Measures of_parts(std::size_t count, const auto& part, const T& side) {
        const auto whole = merge<Dim, T>(
            count, [&](std::size_t j) VIRIAL_INLINE_LAMBDA { return part(j).multipole; });
        const T area = whole.spread.trace() + T(1e-300);
        const T per_area = T(1.0) / area;
        T farthest(0.0);
        T fourth(0.0);
        for (std::size_t j = 0; j < count; ++j) {
            const Measures piece = part(j);
            const T r2 =
                simd::select(piece.multipole.mass > T(0.0),
                             Separation<Dim, T>{whole.centre, piece.multipole.centre}.r2, T(0.0));
            farthest = simd::larger(farthest, AreBodies ? r2 : simd::root(r2) + piece.radius);
            const T share = (r2 + square(piece.mean_distance)) * per_area;
            fourth += piece.multipole.mass * share * share;
        }
        const T radius = simd::smaller(AreBodies ? simd::root(farthest) : farthest,
                                       side * T(simd::root(double{Dim})));
        return {whole, radius,
                simd::smaller(simd::root(area * simd::root(fourth / whole.mass)), radius)};
    }

    /// The distance with which the terms that an expansion neglects scale. Those of a round cell
    /// mostly cancel. Those of a flat one do not, nor those of one with stragglers, whose mean
    /// distance is far above the root mean square.
    [[nodiscard]] VIRIAL_PORTABLE T extent() const {
        const T per_area = T(1.0) / (multipole.spread.trace() + T(1e-300));
        const T straggle = simd::smaller(square(mean_distance) * per_area - T(1.4), T(1.0));
        return mean_distance *
               simd::polynomial(simd::larger(flatness(per_area), straggle), 1.0, 0.8);
    }

private:
    /// 1 for bodies in a plane, falling to 0 as the cell fills out.
    [[nodiscard]] VIRIAL_PORTABLE T flatness([[maybe_unused]] const T& per_trace) const {
        if constexpr (Dim == 3) {
            Symmetric<Dim, T> s = multipole.spread;
            for (T& entry : s.entries.values) entry *= per_trace;
            const T determinant = s(0, 0) * (s(1, 1) * s(2, 2) - square(s(1, 2))) -
                                  s(0, 1) * (s(0, 1) * s(2, 2) - s(1, 2) * s(0, 2)) +
                                  s(0, 2) * (s(0, 1) * s(1, 2) - s(1, 1) * s(0, 2));
            return simd::larger(simd::polynomial(determinant, 1.0, -750.0), T(0.0));
        } else {
            return T(1.0);
        }
    }
};

/// The sizes that the softening reads of a cell's bodies.
struct CellSizes {
    Interval range;
    double mean = 0; ///< Weighted by mass.

    VIRIAL_PORTABLE static CellSizes of_body(double size) { return {{size, size}, size}; }

    /// Of `part(j)`, which has `share(j)` of the mass, for each j from `first` to `end`.
    VIRIAL_PORTABLE static CellSizes of_parts(std::size_t first, std::size_t end, const auto& part,
                                              const auto& share) {
        CellSizes whole;
        for (std::size_t j = first; j < end; ++j) {
            whole.range.include(part(j).range);
            whole.mean += share(j) * part(j).mean;
        }
        whole.mean = simd::smaller(simd::larger(whole.mean, whole.range.low), whole.range.high);
        return whole;
    }
};

} // namespace virial::detail::inline VIRIAL_ISA
