#pragma once

#include <virial/core/number.hpp>
#include <virial/parallel/executor.hpp>
#include <virial/solvers/controlled_walk.hpp>
#include <virial/solvers/estimate.hpp>
#include <virial/solvers/opening.hpp>
#include <virial/solvers/problem.hpp>
#include <virial/solvers/target_tree.hpp>
#include <virial/solvers/tree_pass.hpp>
#include <virial/tree/groups.hpp>

#include <cstddef>
#include <string_view>
#include <vector>

namespace virial::inline VIRIAL_ISA {

/// The tree code of Barnes and Hut. Its time grows as N log N.
struct BarnesHut {
    /// A cell of side s at distance d may stand in for its bodies when s / d < theta.
    /// Smaller is more accurate, and 0 is the direct sum.
    double theta = 0.5;
    bool quadrupoles = true;
    /// If not 0, it takes the place of theta, with the promise of `Fmm::tolerance`.
    double tolerance = 0;

    static constexpr std::string_view name = "barnes-hut";
    static constexpr Forces forces() { return Forces::approximate; }
    static constexpr bool takes_halo = true;

    template <int Dim, Precision Real>
    struct Workspace {
        detail::Trees<Dim> trees;
        std::vector<detail::tree::Range> groups;
        detail::TargetTree<Dim> targets;
    };

    void validate() const {
        require_valid(theta, Sign::non_negative, "theta");
        if (is_within(tolerance, 0)) return;
        detail::Accuracy::require(tolerance);
        if (!quadrupoles) fail("a tolerance needs quadrupoles");
    }
    void archive(Archive& archive) {
        archive("theta", theta);
        archive("quadrupoles", quadrupoles);
        archive("tolerance", tolerance);
    }

    template <int Dim, Precision Real, SofteningPolicy Softening>
    Interactions evaluate(const Problem<Dim, Real, Softening>& problem,
                          Workspace<Dim, Real>& workspace, const Executor& executor) const;

private:
    template <int Dim, SofteningPolicy Softening>
    Interactions walk_by_angle(const detail::TreeWalk<Dim, Softening>& walk,
                               const detail::TargetSet<Dim>& targets,
                               std::vector<detail::tree::Range>& groups,
                               const Executor& executor) const {
        detail::tree::find_groups(targets.points.tree.nodes(), detail::group_size, groups);
        return detail::count_each(executor, groups.size(), [&](std::size_t i) {
            if (!targets.wants(groups[i])) return Interactions{};
            detail::GroupSums<Dim> sums;
            targets.announce(groups[i]);
            const Interactions done = walk({targets.points, groups[i]}, walk.sources.roots(),
                                           detail::ByAngle{theta, quadrupoles}, sums);
            targets.store(groups[i], sums);
            return done;
        });
    }

    template <int Dim, SofteningPolicy Softening>
    Interactions walk_by_error(const detail::TreeWalk<Dim, Softening>& walk,
                               const detail::TargetSet<Dim>& targets, detail::TargetTree<Dim>& tree,
                               const Executor& executor) const {
        tree.build(targets, detail::group_size, executor);

        const detail::Accuracy asked{tolerance, Dim};
        const auto accuracy =
            targets.points.are_sources() ? asked.for_whole_walks() : asked.for_probes();
        detail::estimate_fields(tree, walk, accuracy.region, executor);
        const detail::ControlledWalk<Dim, Softening> controlled{walk, targets, accuracy};
        return detail::count_each(executor, tree.cells().size(), [&](std::size_t i) {
            const detail::TargetCell<Dim>& cell = tree.cells()[i];
            return cell.parts > 0 || !cell.wanted
                       ? Interactions{}
                       : controlled(cell.points, cell.estimate, walk.sources.roots(),
                                    [](const auto&... /*no distant field*/) {});
        });
    }
};

// Not inline, so that `extern template` can keep it out of a source file.
template <int Dim, Precision Real, SofteningPolicy Softening>
Interactions BarnesHut::evaluate(const Problem<Dim, Real, Softening>& problem,
                                 Workspace<Dim, Real>& workspace, const Executor& executor) const {
    using detail::tree::Split;
    const bool by_angle = tolerance == 0;
    // Below this angle, the rounding of float would rival the error of the quadrupoles.
    const auto float_use = !by_angle      ? detail::Accuracy{tolerance, Dim}.float_use
                           : theta >= 0.2 ? detail::FloatUse::all
                                          : detail::FloatUse::none;

    return workspace.trees.pass(
        problem, by_angle ? Split::octants : Split::halves, float_use, executor,
        [&](const detail::TreeWalk<Dim, Softening>& walk, const detail::TargetSet<Dim>& targets) {
            return by_angle ? walk_by_angle(walk, targets, workspace.groups, executor)
                            : walk_by_error(walk, targets, workspace.targets, executor);
        });
}

} // namespace virial::inline VIRIAL_ISA
