#pragma once

// Whether a cell may stand in for its bodies within an allowed error, for one cell or one a lane.

#include <virial/core/box.hpp>
#include <virial/core/config.hpp>
#include <virial/core/number.hpp>
#include <virial/physics/pair.hpp>
#include <virial/simd/inverse_root.hpp>

#include <algorithm>
#include <array>

namespace virial::detail::inline VIRIAL_ISA {

/// A cell is softened by its bodies' mean size. This bounds the share by which that changes the
/// softened distance squared, for targets at d^2 or more. `sizes` are the cell's least and largest.
template <simd::Number T, SofteningPolicy Softening, class Root>
VIRIAL_PORTABLE T size_mismatch(const PairLaw<Softening, Root>& law, const std::array<T, 2>& sizes,
                                const T& radius, const Interval& target_sizes, const T& d2) {
    using simd::constant;
    const auto share = [&](double size) VIRIAL_INLINE_LAMBDA {
        const T shortest2 = square(law.length(constant<T>(size), sizes[0]));
        return (square(law.length(constant<T>(size), sizes[1])) - shortest2) /
               (d2 + shortest2 + constant<T>(1e-300));
    };
    const T worst = simd::larger(share(target_sizes.low), share(target_sizes.high));
    if constexpr (requires { Softening::reach; }) {
        const T reach = radius + constant<T>(Softening::reach) *
                                     law.length(constant<T>(target_sizes.high), sizes[1]);
        return simd::select(square(reach) <= d2, constant<T>(0), worst);
    } else {
        return worst;
    }
}

/// The errors of a mismatch have one sign over many cells, so each must be this much smaller.
inline constexpr double mismatch_weight = 16;
/// So do errors within the softening length, of which only this share counts as distance.
inline constexpr double softening_share = 1.0 / 3;

/// Low estimates of the field at some targets, without G.
struct Estimate {
    double acceleration = 0;
    double depth = 0; ///< Huge if no potentials are wanted, so that it limits nothing.
    double usual = 0; ///< In an acceleration below this, the terms cancel more than usual.

    /// What each term's error is measured against. The more the terms cancel, the more of them are
    /// needed, and their errors add up.
    [[nodiscard]] VIRIAL_PORTABLE double yardstick() const {
        return acceleration < usual ? acceleration * simd::root(acceleration / usual)
                                    : acceleration;
    }
};

/// The error of acceleration that one interaction may have.
struct Allowance {
    double acceleration; ///< Without G.
    double depth;

    /// An error of acceleration at the distance R makes one of potential of about R / 3 times it,
    /// but those add up more.
    /// The first neglected term gets only part of it as the source's radius nears that distance.
    template <simd::Number T>
    [[nodiscard]] VIRIAL_PORTABLE T at(const T& per_distance, const T& radius) const {
        using simd::constant;
        const T share = simd::smaller(square(simd::polynomial(radius * per_distance, 3.0, -3.0)),
                                      constant<T>(1));
        return share *
               simd::smaller(constant<T>(acceleration), constant<T>(1.5 * depth) * per_distance);
    }
};

/// A centre of mass is rounded like any coordinate. Nearer than this, that alone would exceed the
/// tolerance.
template <int Dim>
VIRIAL_PORTABLE double rounding_distance(const PerAxis<Dim, double>& position, double tolerance) {
    return 0x1p-52 * simd::root(dot(position, position)) / tolerance;
}

/// Where a cell's quadrupole will do, and where even its monopole will.
template <simd::Number T>
struct Acceptance {
    decltype(T() < T()) quadrupole;
    decltype(T() < T()) monopole;
};

/// The first neglected term, mass / d^2 (extent / d)^3, must be within the allowed error.
struct ByError {
    /// The series converges only outside the cell.
    static constexpr double widest_angle = 0.9;
    /// A quadrupole is cheap, so it is left out only where it is well within that error.
    static constexpr double monopole_margin = 4;

    Allowance allowed;
    double tolerance;
    double least_distance2;

    /// Allows each cell this share of the field that is estimated near a position.
    template <int Dim>
    VIRIAL_PORTABLE static ByError around(const PerAxis<Dim, double>& position,
                                          const Estimate& estimate, double share,
                                          double tolerance) {
        return {{share * estimate.yardstick() + 1e-300, share * estimate.depth + 1e-300},
                tolerance,
                square(rounding_distance(position, tolerance))};
    }

    template <simd::Number T>
    VIRIAL_PORTABLE Acceptance<T> accepts(const auto& candidates, const T& d2,
                                          const Interval& target_sizes) const {
        using simd::constant;
        const auto& cell = candidates.cell;
        const double blur = softening_share * candidates.law.length(target_sizes.low, 0.0);
        const auto inverse = simd::RoughRoot{}(d2 + constant<T>(square(blur) + 1e-300));
        const T pull = cell.mass * inverse.second;
        const T angle = cell.extent * inverse.first;
        T left = allowed.at(inverse.first, cell.radius);
        if (candidates.have_sizes())
            left -=
                constant<T>(mismatch_weight) * pull *
                size_mismatch(candidates.law, candidates.sizes(), cell.radius, target_sizes, d2);
        const T second = pull * square(angle);
        const auto converges = square(cell.radius) <= constant<T>(square(widest_angle)) * d2;
        const auto is_resolved =
            (d2 >= constant<T>(least_distance2)) || (cell.radius == constant<T>(0));
        return {converges && is_resolved && (second * angle <= left),
                constant<T>(monopole_margin) * second <= left};
    }

    /// The relative accuracy that float must keep for the nearest source.
    [[nodiscard]] double resolution() const { return (std::min)(tolerance / 2, 1e-3); }
};

} // namespace virial::detail::inline VIRIAL_ISA
