#pragma once

// Whether a cell's quadrupole may stand in for its bodies at every target of a group.

#include <virial/core/box.hpp>
#include <virial/core/config.hpp>
#include <virial/core/number.hpp>
#include <virial/physics/softening.hpp>
#include <virial/solvers/group.hpp>
#include <virial/solvers/source_tree.hpp>
#include <virial/tree/tree.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace virial::detail::inline VIRIAL_ISA {

/// A cell is softened by its bodies' mean size. This bounds the share by which that changes the
/// softened distance squared, for targets at d^2 or more.
template <int Dim, SofteningPolicy Softening>
double softening_mismatch(const SourceTree<Dim>& sources, std::uint32_t i,
                          const Interval& target_sizes, double d2, const Softening& softening) {
    const Interval& sizes = sources.cell_sizes[i].range;
    if constexpr (requires { Softening::reach; }) {
        const double longest = softening.pair_length(target_sizes.high, sizes.high);
        if (square(sources.cells[i].radius + Softening::reach * longest) <= d2) return 0;
    }
    const auto mismatch_for = [&](double size) {
        const double shortest = square(softening.pair_length(size, sizes.low));
        const double spread = square(softening.pair_length(size, sizes.high)) - shortest;
        return spread == 0 ? 0 : spread / (d2 + shortest);
    };
    return (std::max)(mismatch_for(target_sizes.low), mismatch_for(target_sizes.high));
}

/// The errors of a mismatch have one sign over many cells, so each must be this much smaller.
inline constexpr double mismatch_weight = 16;

/// A centre of mass is rounded like any coordinate. Nearer than this, that alone would exceed the
/// tolerance.
template <int Dim>
double rounding_distance(const PerAxis<Dim, double>& position, double tolerance) {
    return 0x1p-52 * std::sqrt(dot(position, position)) / tolerance;
}

/// The test of Barnes and Hut: side / distance < theta.
struct ByAngle {
    double theta;

    template <int Dim, SofteningPolicy Softening>
    VIRIAL_INLINE bool accepts(const SourceTree<Dim>& sources, std::uint32_t i,
                               const Group<Dim>& group, const Softening& softening) const {
        const auto& cell = sources.cells[i];
        const double d2 = group.box.distance2(cell.multipole.centre);
        const double size = (std::max)(sources.tree.nodes()[i].side, cell.radius);
        const bool far = all_hold(square(size) <= square(theta) * d2, square(cell.radius) <= d2);
        if constexpr (PairLaw<Softening>::reads_size)
            if (!sources.sizes
                     .empty()) // The mismatch may cost as much as the neglected multipoles.
                return far && softening_mismatch(sources, i, group.sizes, d2, softening) <=
                                  0.1 * theta * theta * theta;
        return far;
    }

    /// The relative accuracy that float must keep for the nearest source.
    [[nodiscard]] static double resolution() { return 1e-4; }
};

/// The first neglected term, mass / d^2 (extent / d)^3, must be within the allowed error.
struct ByError {
    /// The series converges only outside the cell.
    static constexpr double widest_angle = 0.9;

    double allowed; ///< An acceleration, without G.
    double tolerance;
    double least_distance2;

    template <int Dim, SofteningPolicy Softening>
    VIRIAL_INLINE bool accepts(const SourceTree<Dim>& sources, std::uint32_t i,
                               const Group<Dim>& group, const Softening& softening) const {
        const auto& cell = sources.cells[i];
        const double d2 = group.box.distance2(cell.multipole.centre);
        // Errors within the softening length all have one sign, so only part of it counts as
        // distance.
        const double per_d2 =
            1 / (d2 + square(softening.pair_length(group.sizes.low, 0.0) / 3) + 1e-300);
        const double pull = cell.multipole.mass * per_d2;
        const double angle2 = square(sources.extent(i)) * per_d2;
        const bool far = all_hold(square(cell.radius) <= square(widest_angle) * d2,
                                  !all_hold(d2 < least_distance2, cell.radius > 0),
                                  square(pull * angle2 * (1 / allowed)) * angle2 <= 1);
        if constexpr (PairLaw<Softening>::reads_size)
            if (!sources.sizes.empty())
                return far && mismatch_weight * pull *
                                      softening_mismatch(sources, i, group.sizes, d2, softening) <=
                                  allowed;
        return far;
    }

    [[nodiscard]] double resolution() const { return (std::min)(tolerance / 2, 1e-3); }
};

} // namespace virial::detail::inline VIRIAL_ISA
