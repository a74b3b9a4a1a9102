#pragma once

#include <virial/parallel/executor.hpp>
#include <virial/solvers/accuracy.hpp>
#include <virial/solvers/controlled_walk.hpp>
#include <virial/solvers/descent.hpp>
#include <virial/solvers/estimate.hpp>
#include <virial/solvers/problem.hpp>
#include <virial/solvers/schedule.hpp>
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
    static constexpr Forces forces() { return Forces::approximate; }
    static constexpr bool takes_halo = true;

    template <int Dim, Precision Real>
    struct Workspace {
        detail::Trees<Dim> trees;
        detail::TargetTree<Dim> targets;
        detail::CellMoments<Dim, float> float_moments;
        detail::CellMoments<Dim, double> double_moments;
        detail::Schedule<Dim> schedule;
    };

    void validate() const { detail::Accuracy::require(tolerance); }
    void archive(Archive& archive) { archive("tolerance", tolerance); }

    template <int Dim, Precision Real, SofteningPolicy Softening>
    Interactions evaluate(const Problem<Dim, Real, Softening>& problem,
                          Workspace<Dim, Real>& workspace, const Executor& executor) const;
};

// Not inline, so that `extern template` can keep it out of a source file.
template <int Dim, Precision Real, SofteningPolicy Softening>
Interactions Fmm::evaluate(const Problem<Dim, Real, Softening>& problem,
                           Workspace<Dim, Real>& workspace, const Executor& executor) const {
    const detail::Accuracy accuracy{tolerance, Dim};
    const auto with = [&]<Precision Work>(detail::CellMoments<Dim, Work>& moments,
                                          const detail::ControlledWalk<Dim, Softening>& control) {
        // Sources and probes share the moments.
        if (control.targets.points.are_sources() || !problem.sources.wants_field())
            moments.build(control.walk.sources, accuracy.tier.order, executor);
        return workspace.schedule.run(
            detail::Descent<Dim, Work, Softening>{control, workspace.targets, moments}, executor);
    };
    return workspace.trees.pass(
        problem, detail::tree::Split::halves, accuracy.float_use, executor,
        [&](const detail::TreeWalk<Dim, Softening>& walk, const detail::TargetSet<Dim>& targets) {
            workspace.targets.build(targets, accuracy.tier.cell_size, executor);
            detail::estimate_fields(workspace.targets, walk, accuracy.region, executor);
            const detail::ControlledWalk<Dim, Softening> control{
                walk, targets, targets.points.are_sources() ? accuracy : accuracy.for_probes()};
            return accuracy.series_in_float ? with(workspace.float_moments, control)
                                            : with(workspace.double_moments, control);
        });
}

} // namespace virial::inline VIRIAL_ISA
