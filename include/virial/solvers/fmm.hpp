#pragma once

#include <virial/parallel/executor.hpp>
#include <virial/solvers/accuracy.hpp>
#include <virial/solvers/controlled_walk.hpp>
#include <virial/solvers/descent.hpp>
#include <virial/solvers/estimate.hpp>
#include <virial/solvers/problem.hpp>
#include <virial/solvers/target_tree.hpp>
#include <virial/solvers/tree_pass.hpp>

#include <cstddef>
#include <string_view>

namespace virial::inline VIRIAL_ISA {

/// The fast multipole method: cells act on cells. Its time grows as N.
struct Fmm {
    /// 99% of the bodies get a relative error of acceleration below this, and 99.99% below ten
    /// times it. From 1e-7 to 0.1.
    double tolerance = 1e-3;

    static constexpr std::string_view name = "fmm";

    template <int Dim, Precision Real>
    struct Workspace {
        detail::Trees<Dim> trees;
        detail::TargetTree<Dim> targets;
        detail::Descent<Dim, 5, float> low_order;
        detail::Descent<Dim, 10, double> high_order;
    };

    void validate() const { detail::Accuracy::require(tolerance); }

    template <int Dim, Precision Real, SofteningPolicy Softening>
    Interactions evaluate(const Problem<Dim, Real, Softening>& problem,
                          Workspace<Dim, Real>& workspace, const Executor& executor) const;

private:
    static constexpr std::size_t most_targets = 80; ///< In a group.
};

// Not inline, so that `extern template` can keep it out of a source file.
template <int Dim, Precision Real, SofteningPolicy Softening>
Interactions Fmm::evaluate(const Problem<Dim, Real, Softening>& problem,
                           Workspace<Dim, Real>& workspace, const Executor& executor) const {
    const detail::Accuracy accuracy{tolerance};
    const auto with = [&](auto& descent, std::size_t leaf_size) {
        return workspace.trees.pass(
            problem, {leaf_size, detail::tree::Split::halves}, accuracy.float_use, executor,
            [&] { descent.prepare(workspace.trees.sources, executor); },
            [&](const detail::TreeWalk<Dim, Softening>& walk,
                const detail::TargetSet<Dim>& targets) {
                workspace.targets.build(targets, most_targets, descent.lanes, executor);
                detail::estimate_accelerations(workspace.targets, walk.sources, walk.softening,
                                               executor);
                return descent.run(detail::ControlledWalk<Dim, Softening>{walk, targets, accuracy},
                                   workspace.targets, executor);
            });
    };
    return accuracy.needs_high_order ? with(workspace.high_order, 32)
                                     : with(workspace.low_order, 20);
}

} // namespace virial::inline VIRIAL_ISA
