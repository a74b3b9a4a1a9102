#pragma once

#include <virial/core/number.hpp>
#include <virial/parallel/executor.hpp>
#include <virial/solvers/group.hpp>

#include <virial/solvers/problem.hpp>
#include <virial/solvers/scale.hpp>
#include <virial/solvers/source_tree.hpp>
#include <virial/solvers/tree_walk.hpp>
#include <virial/tree/groups.hpp>

#include <virial/tree/tree.hpp>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace virial::inline VIRIAL_ISA {

/// The tree code of Barnes and Hut. Its time grows as N log N.
struct BarnesHut {
    /// A cell of side s at distance d may stand in for its bodies when s / d < theta.
    /// Smaller is more accurate, and 0 is the direct sum.
    double theta = 0.5;
    bool quadrupoles = true;

    static constexpr std::string_view name = "barnes-hut";

    template <int Dim, Precision Real>
    struct Workspace {
        detail::SourceTree<Dim> sources;
        detail::tree::Tree<Dim> probes;
        std::vector<detail::tree::Range> groups;
    };

    void validate() const { require_valid(theta, Sign::non_negative, "theta"); }

    template <int Dim, Precision Real, SofteningPolicy Softening>
    Interactions evaluate(const Problem<Dim, Real, Softening>& problem,
                          Workspace<Dim, Real>& workspace, const Executor& executor) const {
        const auto sources = detail::Survey<Dim>::of(problem.sources, executor);
        const auto probes = detail::Survey<Dim>::of(problem.probes, executor);
        const std::size_t count = problem.sources.count;
        workspace.sources.build(problem.sources, sources.box, leaf_size, executor);

        const auto scale = detail::Scale::for_float(sources, probes, problem.softening);
        const bool try_float =
            theta >= min_theta_in_float && count > detail::group_size && scale.fits(sources.mass);
        const detail::TreeWalk<Dim, Softening> walk{
            workspace.sources,
            problem.softening,
            theta,
            quadrupoles,
            problem.wants_potential(),
            try_float ? std::optional{scale} : std::nullopt};
        Interactions done;
        if (problem.sources.wants_field())
            done += walk_groups(walk, problem, problem.sources, workspace.sources.tree,
                                workspace.groups, executor);
        if (problem.probes.count > 0) {
            detail::build_tree(workspace.probes, problem.probes, probes.box, leaf_size, executor);
            done += walk_groups(walk, problem, problem.probes, workspace.probes, workspace.groups,
                                executor);
        }
        return done;
    }

private:
    /// Below this, the rounding of float would rival the error of the quadrupoles.
    static constexpr double min_theta_in_float = 0.2;

    static constexpr std::size_t leaf_size = 20;

    template <int Dim, Precision Real, SofteningPolicy Softening>
    static Interactions walk_groups(const detail::TreeWalk<Dim, Softening>& walk,
                                    const Problem<Dim, Real, Softening>& problem,
                                    const Points<Dim, Real>& targets, const detail::tree::Tree<Dim>& tree,
                                    std::vector<detail::tree::Range>& groups, const Executor& executor) {
        const bool are_sources = &targets == &problem.sources;
        const auto walk_group = [&](detail::tree::Range places) {
            std::array<Point<Dim, double>, detail::group_size> points;
            std::array<FieldSum<Dim, double>, detail::group_size> sums;
            for (std::size_t i = 0; i < places.size(); ++i)
                points[i] = are_sources ? walk.sources.source(places.begin + i)
                                        : targets[tree.point_at(places.begin + i)];
            const Interactions done = walk(detail::Group<Dim>{{points.data(), places.size()}},
                                           are_sources ? places : detail::tree::Range{}, sums);
            for (std::size_t i = 0; i < places.size(); ++i)
                problem.store(targets, tree.point_at(places.begin + i), sums[i]);
            return done;
        };

        detail::tree::find_groups(tree.nodes(), detail::group_size, groups);
        std::atomic<std::uint64_t> bodies{0};
        std::atomic<std::uint64_t> cells{0};
        executor.for_blocks(groups.size(), 1 + groups.size() / 1024,
                            [&](std::size_t begin, std::size_t end) {
                                Interactions done;
                                for (std::size_t i = begin; i < end; ++i)
                                    done += walk_group(groups[i]);
                                bodies += done.bodies;
                                cells += done.cells;
                            });
        return {bodies, cells};
    }
};

} // namespace virial::inline VIRIAL_ISA
