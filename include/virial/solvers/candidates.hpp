#pragma once

#include <virial/core/box.hpp>
#include <virial/core/config.hpp>
#include <virial/core/number.hpp>
#include <virial/physics/pair.hpp>
#include <virial/physics/softening.hpp>
#include <virial/solvers/source_tree.hpp>

#include <array>
#include <cmath>
#include <cstdint>

namespace virial::detail::inline VIRIAL_ISA {

/// The square of the distance to the nearest point of a box.
template <int Dim, simd::Number T>
VIRIAL_INLINE T distance2(const Box<Dim>& box, const PerAxis<Dim, T>& point) {
    PerAxis<Dim, T> nearest;
    VIRIAL_UNROLL
    for (int k = 0; k < Dim; ++k)
        nearest[k] = simd::smaller(simd::larger(point[k], T(box.axes[k].low)), T(box.axes[k].high));
    return Separation<Dim, T>{nearest, point}.r2;
}

/// A pack's worth of source cells, up for a verdict.
template <int Dim, SofteningPolicy Softening>
struct Candidates {
    const SourceTree<Dim>& sources;
    const Softening& softening;
    const std::uint32_t* indices;
    SourceCell<Dim, Doubles> cell = sources.cells.gather(indices);

    [[nodiscard]] VIRIAL_INLINE bool have_sizes() const {
        return PairLaw<Softening>::reads_size && !sources.sizes.empty();
    }
    /// The shortest and the longest softening length, with targets of these sizes.
    [[nodiscard]] VIRIAL_INLINE std::array<Doubles, 2> lengths(const Interval& target_sizes) const {
        const auto sizes = [&](double Interval::* end) {
            if (!have_sizes()) return Doubles(0.0);
            return simd::generate<Doubles>(
                [&](std::size_t lane) { return sources.cell_sizes[indices[lane]].range.*end; });
        };
        return {softening.pair_length(Doubles(target_sizes.low), sizes(&Interval::low)),
                softening.pair_length(Doubles(target_sizes.high), sizes(&Interval::high))};
    }
    [[nodiscard]] VIRIAL_INLINE auto are_leaves() const {
        return cell.end - cell.begin <= Doubles(static_cast<double>(sources.tree.leaf_size()));
    }

    /// A cell is softened by its bodies' mean size. This bounds the share by which that changes the
    /// softened distance squared, for targets at d^2 or more.
    [[nodiscard]] VIRIAL_INLINE Doubles mismatch(const Interval& target_sizes,
                                                 const Doubles& d2) const {
        Doubles worst(0.0);
        VIRIAL_UNROLL
        for (const double size : {target_sizes.low, target_sizes.high}) {
            const auto [shortest, longest] = lengths({size, size});
            worst = simd::larger(worst, (square(longest) - square(shortest)) /
                                            (d2 + square(shortest) + Doubles(1e-300)));
        }
        if constexpr (requires { Softening::reach; }) {
            const Doubles reach =
                cell.radius + Doubles(Softening::reach) * lengths(target_sizes)[1];
            return simd::select(square(reach) <= d2, Doubles(0.0), worst);
        }
        return worst;
    }
};

/// The errors of a mismatch have one sign over many cells, so each must be this much smaller.
inline constexpr double mismatch_weight = 16;

/// So do errors within the softening length, of which only this share counts as distance.
inline constexpr double softening_share = 1.0 / 3;

/// The error of acceleration that one interaction may have.
struct Allowance {
    double acceleration; ///< Without G.
    double depth;

    /// An error of acceleration at the distance R makes one of potential of about R / 3 times it,
    /// but those add up more.
    /// The first neglected term gets only part of it as the source's radius nears that distance.
    [[nodiscard]] VIRIAL_INLINE Doubles at(const Doubles& per_distance,
                                           const Doubles& radius) const {
        const Doubles share =
            simd::smaller(square(simd::polynomial(radius * per_distance, 3.0, -3.0)), Doubles(1.0));
        return share * simd::smaller(Doubles(acceleration), Doubles(1.5 * depth) * per_distance);
    }
};

/// A centre of mass is rounded like any coordinate. Nearer than this, that alone would exceed the
/// tolerance.
template <int Dim>
double rounding_distance(const PerAxis<Dim, double>& position, double tolerance) {
    return 0x1p-52 * std::sqrt(dot(position, position)) / tolerance;
}

} // namespace virial::detail::inline VIRIAL_ISA
