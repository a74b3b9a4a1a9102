#pragma once

// What the tree solvers share around their walks.

#include <virial/core/zone.hpp>
#include <virial/parallel/executor.hpp>
#include <virial/solvers/group.hpp>
#include <virial/solvers/measure_cells.hpp>
#include <virial/solvers/problem.hpp>
#include <virial/solvers/scale.hpp>
#include <virial/solvers/source_tree.hpp>
#include <virial/solvers/tree_walk.hpp>
#include <virial/tree/tree.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace virial::detail::inline VIRIAL_ISA {

/// The sources or the probes of a problem as targets.
template <int Dim>
class TargetSet {
public:
    explicit TargetSet(const SortedPoints<Dim>& sorted) : points(sorted) {}

    const SortedPoints<Dim>& points;

    [[nodiscard]] virtual bool wants(tree::Range places) const = 0;
    /// Says that a `store` will follow in a few microseconds.
    virtual void announce(tree::Range places) const = 0;
    virtual void store(tree::Range places, const GroupSums<Dim>& sums) const = 0;

protected:
    ~TargetSet() = default;
};

template <int Dim, Precision Real, SofteningPolicy Softening>
class TargetsOf final : public TargetSet<Dim> {
public:
    using OwnProblem = Problem<Dim, Real, Softening>;

    TargetsOf(const OwnProblem& problem, const Points<Dim, Real>& given,
              const SortedPoints<Dim>& sorted)
        : TargetSet<Dim>(sorted), problem_(problem), given_(given) {}

    [[nodiscard]] bool wants(tree::Range places) const override {
        for (std::size_t place = places.begin; place < places.end; ++place)
            if (given_.is_wanted(this->points.tree.point_at(place))) return true;
        return false;
    }

    void announce(tree::Range places) const override {
        for (std::size_t place = places.begin; place < places.end; ++place)
            given_.prefetch_output(this->points.tree.point_at(place));
    }

    void store(tree::Range places, const GroupSums<Dim>& sums) const override {
        for (std::size_t i = 0; i < places.size(); ++i)
            problem_.store(given_, this->points.tree.point_at(places.begin + i), sums[i]);
    }

private:
    const OwnProblem& problem_;
    const Points<Dim, Real>& given_;
};

/// Adds up what `work(i)` counts, for each i below `count`.
Interactions count_each(const Executor& executor, std::size_t count, const auto& work) {
    std::atomic<std::uint64_t> bodies{0};
    std::atomic<std::uint64_t> cells{0};
    executor.for_blocks(count, 1 + count / 1024, [&](std::size_t begin, std::size_t end) {
        Interactions done;
        for (std::size_t i = begin; i < end; ++i) done += work(i);
        bodies += done.bodies;
        cells += done.cells;
    });
    return {bodies, cells};
}

/// The sources of a problem that lie in other processes.
template <int Dim>
class Halo {
public:
    Box<Dim> box; ///< Around all points everywhere.

    /// Gives what stands in for them. The trees are null where there are no such points here.
    virtual Points<Dim, double> exchange(const SourceTree<Dim>* sources,
                                         const SortedPoints<Dim>* probes) = 0;

protected:
    ~Halo() = default;
};

template <int Dim>
struct Trees {
    SourceTree<Dim> sources;
    SortedPoints<Dim> probes;

    /// Builds the trees, and calls `sum(walk, targets)` for the sources and for the probes.
    template <Precision Real, SofteningPolicy Softening>
    Interactions pass(const Problem<Dim, Real, Softening>& problem, tree::Split split,
                      FloatUse float_use, const Executor& executor, const auto& sum) {
        auto source_survey = Survey<Dim>::of(problem.sources, executor);
        const auto probe_survey = Survey<Dim>::of(problem.probes, executor);
        {
            VIRIAL_ZONE("tree build");
            // In one cube for all processes, a cell lies within one domain.
            const auto box = [&](const Survey<Dim>& own) {
                return problem.halo != nullptr ? problem.halo->box : own.box;
            };
            if (problem.sources.count > 0)
                plant(problem.sources, box(source_survey), split, executor);
            if (problem.probes.count > 0)
                probes.sort(problem.probes, {}, box(probe_survey), split, executor);
        }
        if (problem.halo != nullptr)
            source_survey.include(take_halo(*problem.halo, problem.sources.count > 0,
                                            problem.probes.count > 0, split, executor));
        if (!problem.sources.wants_field() && problem.probes.count == 0) return {};

        // With one group there is nothing to approximate, and so no reason to round.
        const auto scale = Scale::for_float(source_survey, probe_survey, problem.softening);
        if (sources.masses.size() <= group_size + tree::padding || !scale.fits(source_survey.mass))
            float_use = FloatUse::none;
        const TreeWalk<Dim, Softening> walk{sources, problem.softening, problem.wants_potential(),
                                            float_use, scale};

        Interactions done;
        if (problem.sources.wants_field())
            done += sum(walk, TargetsOf{problem, problem.sources, sources});
        if (problem.probes.count > 0) done += sum(walk, TargetsOf{problem, problem.probes, probes});
        return done;
    }

private:
    template <Precision Real>
    void plant(const Points<Dim, Real>& points, const Box<Dim>& box, tree::Split split,
               const Executor& executor) {
        sources.root_nodes = {};
        sources.sort(points, points.mass, box, split, executor);
        measure_cells(sources, 0, executor);
    }

    Survey<Dim> take_halo(Halo<Dim>& halo, bool has_sources, bool has_probes, tree::Split split,
                          const Executor& executor) {
        const Points<Dim, double> foreign =
            halo.exchange(has_sources ? &sources : nullptr, has_probes ? &probes : nullptr);
        if (foreign.count == 0) return {};
        VIRIAL_ZONE("tree build");

        if (has_sources) {
            sources.halo.sort(foreign, foreign.mass, halo.box, split, executor);
            sources.graft_halo();
            measure_cells(sources, sources.root_nodes[1], executor);
        } else {
            plant(foreign, halo.box, split, executor);
        }
        return Survey<Dim>::of(foreign, executor);
    }
};

} // namespace virial::detail::inline VIRIAL_ISA
