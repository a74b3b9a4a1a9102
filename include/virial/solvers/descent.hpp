#pragma once

#include <virial/solvers/cell_moments.hpp>
#include <virial/solvers/cell_walk.hpp>
#include <virial/solvers/controlled_walk.hpp>
#include <virial/solvers/far_field.hpp>
#include <virial/solvers/target_tree.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace virial::detail::inline VIRIAL_ISA {

/// The fast multipole method's way down the tree of the targets. Each cell leaves its parts the
/// field of the sources that are far from it, and the list of all others. Each target's sum has one
/// fixed order, whatever the threads do.
template <int Dim, Precision Work, SofteningPolicy Softening>
struct Descent {
    using Cell = TargetCell<Dim>;

    const ControlledWalk<Dim, Softening>& control;
    const TargetTree<Dim>& targets;
    const CellMoments<Dim, Work>& moments;

    [[nodiscard]] int order() const { return control.accuracy.tier.order; }

    /// Turns what a cell has inherited into what it leaves.
    VIRIAL_NOINLINE Interactions expand(const Cell& cell, const NearList& inherited,
                                        FarField<Dim>& distant, NearList& nearby) const {
        CellWalk<Dim, Work, Softening> walk{control.walk, moments, control.accuracy, cell};
        return {.cells = walk.run(inherited.all(), distant, nearby)};
    }

    /// Finishes all targets in some parts of a cell.
    Interactions descend(const Cell& cell, const FarField<Dim>& distant, const NearList& nearby,
                         std::span<const Cell> parts, int depth = 0) const {
        Interactions done;
        for (std::size_t first = 0; first < parts.size(); first += Doubles::size) {
            const auto some = parts.subspan(first, (std::min)(Doubles::size, parts.size() - first));
            std::array<FarField<Dim>, Doubles::size> fields;
            distant.pass_on(order(), cell, some, fields.data());
            for (std::size_t i = 0; i < some.size(); ++i) {
                if (!some[i].wanted) continue;
                NearList nearer;
                done += expand(some[i], nearby, fields[i], nearer);
                done +=
                    some[i].parts == 0 || depth == most_levels
                        ? finish(some[i], some[i], fields[i], nearer)
                        : descend(some[i], fields[i], nearer, targets.parts(some[i]), depth + 1);
            }
        }
        return done;
    }

private:
    /// A bound on the stack. Only bodies spread over dozens of orders of magnitude reach it.
    static constexpr int most_levels = 8;

    /// Walks the near sources for each group in `inner`, which is the cell or lies in it.
    VIRIAL_NOINLINE Interactions finish(const Cell& cell, const Cell& inner,
                                        const FarField<Dim>& distant,
                                        const NearList& nearby) const {
        const auto add_distant = [&](const Group<Dim>& group, GroupSums<Dim>& sums) {
            if (control.walk.with_potential)
                distant.template add_to<true>(order(), cell, group, sums);
            else distant.template add_to<false>(order(), cell, group, sums);
        };
        Interactions done;
        for (const Cell& part : targets.parts(inner)) done += finish(cell, part, distant, nearby);
        constexpr std::uint32_t step = 2 * tree::full_leaf;
        for (std::uint32_t first = inner.points.begin; inner.parts == 0 && first < inner.points.end;
             first += step)
            done += control({first, (std::min)(first + step, inner.points.end)}, inner.estimate,
                            nearby.all(), add_distant);
        return done;
    }
};

} // namespace virial::detail::inline VIRIAL_ISA
