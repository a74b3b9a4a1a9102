#pragma once

#include <virial/core/number.hpp>
#include <virial/solvers/accuracy.hpp>
#include <virial/solvers/opening.hpp>
#include <virial/solvers/target_tree.hpp>
#include <virial/solvers/tree_pass.hpp>
#include <virial/solvers/tree_walk.hpp>
#include <virial/tree/traverse.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>

namespace virial::detail::inline VIRIAL_ISA {

/// Finishes a group to a tolerance. The allowed error rests on an estimate of the acceleration, so
/// targets whose acceleration turns out much lower are summed again.
template <int Dim, SofteningPolicy Softening>
struct ControlledWalk {
    const TreeWalk<Dim, Softening>& walk;
    const TargetSet<Dim>& targets;
    Accuracy accuracy;

    /// Walks the `near` nodes, and lets `add_far(group, sums)` add the field of all others.
    Interactions operator()(const TargetCell<Dim>& cell, tree::NodeList near,
                            const auto& add_far) const {
        GroupPoints<Dim> points;
        GroupSums<Dim> sums;
        const Group<Dim> group = targets.load(cell.points, points);
        targets.announce(cell.points);
        Interactions done = walk(group, near, opening(group, cell.acceleration), sums);
        add_far(group, sums);
        done += verify(group, cell.acceleration, sums);
        targets.store(cell.points, sums);
        return done;
    }

private:
    [[nodiscard]] ByError opening(const Group<Dim>& group, double acceleration) const {
        return {accuracy.quadrupole * acceleration + 1e-300, accuracy.tolerance,
                square(rounding_distance(group.box.middle(), accuracy.tolerance))};
    }

    /// A few targets somewhat below the estimate are within the promise. Many are not, nor is one
    /// far below.
    VIRIAL_NOINLINE Interactions verify(const Group<Dim>& group, double estimate,
                                        GroupSums<Dim>& sums) const {
        constexpr int most_rounds = 4;
        TreeWalk<Dim, Softening> in_double = walk;
        in_double.float_use = FloatUse::none;
        Interactions done;
        std::size_t first = 0;
        std::size_t end = group.targets.size();
        for (int round = 0; round < most_rounds && estimate > 0; ++round) {
            const double per_estimate = 1 / estimate;
            const auto share2 = [&](std::size_t i) {
                double sum = 0;
                for (int k = 0; k < Dim; ++k) sum += square(sums[i].acceleration[k] * per_estimate);
                return is_finite(sum) ? sum : 0;
            };
            std::size_t low = 0;
            double lowest = 1;
            for (std::size_t i = first; i < end; ++i) {
                low += share2(i) < 0.25;
                lowest = (std::min)(lowest, share2(i));
            }
            const double limit = 3 * low > end - first ? 0.25 : 1 / 50.0;
            if (lowest >= limit) break;
            while (share2(first) >= limit) ++first;
            while (share2(end - 1) >= limit) --end;

            // A result of zero, or none, tells nothing of the size of the true one.
            estimate *= lowest > 0 ? std::sqrt(lowest) : 1e-3;
            const auto at = [&](std::size_t i) {
                return group.own.size() > 0 ? group.own.begin + static_cast<std::uint32_t>(i) : 0;
            };
            const Group<Dim> again{group.targets.subspan(first, end - first), {at(first), at(end)}};
            done += in_double(again, tree::root, opening(again, estimate / 2),
                              std::span{sums}.subspan(first));
        }
        return done;
    }
};

} // namespace virial::detail::inline VIRIAL_ISA
