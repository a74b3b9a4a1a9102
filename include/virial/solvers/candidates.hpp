#pragma once

#include <virial/core/box.hpp>
#include <virial/core/config.hpp>
#include <virial/core/number.hpp>
#include <virial/physics/pair.hpp>
#include <virial/physics/softening.hpp>
#include <virial/solvers/acceptance.hpp>
#include <virial/solvers/source_tree.hpp>

#include <array>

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
    PairLaw<Softening> law{softening};

    [[nodiscard]] VIRIAL_INLINE bool have_sizes() const {
        return PairLaw<Softening>::reads_size && !sources.sizes.empty();
    }
    /// The least and the largest size in each cell.
    [[nodiscard]] VIRIAL_INLINE std::array<Doubles, 2> sizes() const {
        const auto each = [&](double Interval::* end) {
            if (!have_sizes()) return Doubles(0.0);
            return simd::generate<Doubles>(
                [&](std::size_t lane) { return sources.cell_sizes[indices[lane]].range.*end; });
        };
        return {each(&Interval::low), each(&Interval::high)};
    }

    /// The shortest and the longest softening length, with targets of these sizes.
    [[nodiscard]] VIRIAL_INLINE std::array<Doubles, 2> lengths(const Interval& target_sizes) const {
        const auto [least, largest] = sizes();
        return {softening.pair_length(Doubles(target_sizes.low), least),
                softening.pair_length(Doubles(target_sizes.high), largest)};
    }
    [[nodiscard]] VIRIAL_INLINE auto are_leaves() const {
        return cell.end - cell.begin <= Doubles(static_cast<double>(sources.tree.leaf_size()));
    }
};

} // namespace virial::detail::inline VIRIAL_ISA
