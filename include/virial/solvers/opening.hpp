#pragma once

#include <virial/core/config.hpp>
#include <virial/core/number.hpp>
#include <virial/physics/softening.hpp>
#include <virial/solvers/group.hpp>
#include <virial/solvers/source_tree.hpp>
#include <virial/tree/tree.hpp>

#include <algorithm>
#include <cstdint>

namespace virial::detail::inline VIRIAL_ISA {

/// Decides whether a cell may stand in for its bodies at every target of a group.
template <int Dim, SofteningPolicy Softening>
struct OpeningTest {
    const SourceTree<Dim>& sources;
    const Group<Dim>& group;
    tree::Range own; ///< The group's places among the sources; empty for probes.
    const Softening& softening;
    double theta;

    VIRIAL_INLINE bool operator()(std::uint32_t i) const {
        const tree::Node& node = sources.tree.nodes()[i];
        const auto& cell = sources.cells[i];
        const double d2 = group.box.distance2(cell.multipole.centre);
        const double size = (std::max)(node.side, cell.radius);
        // One or two bodies cost less than a quadrupole.
        const bool far = (square(size) <= square(theta) * d2) & (square(cell.radius) <= d2) &
                         (node.points.size() > 2) & !node.points.overlaps(own);
        if constexpr (PairLaw<Softening>::reads_size)
            if (!sources.sizes.empty()) return far && is_evenly_softened(i, d2);
        return far;
    }

private:
    /// A cell is softened by its bodies' mean size. That must differ from the truth by no more than
    /// the neglected multipoles do, or not matter at this distance.
    [[nodiscard]] bool is_evenly_softened(std::uint32_t i, double d2) const {
        const Interval& sizes = sources.cell_sizes[i].range;
        const auto length2 = [&](double a, double b) {
            return square(softening.pair_length(a, b));
        };
        if constexpr (requires { Softening::reach; }) {
            const double longest = softening.pair_length(group.sizes.high, sizes.high);
            if (square(sources.cells[i].radius + Softening::reach * longest) <= d2) return true;
        }
        const auto is_even_for = [&](double size) {
            const double shortest = length2(size, sizes.low);
            return length2(size, sizes.high) - shortest <=
                   0.1 * theta * theta * theta * (d2 + shortest);
        };
        return is_even_for(group.sizes.low) && is_even_for(group.sizes.high);
    }
};

} // namespace virial::detail::inline VIRIAL_ISA
