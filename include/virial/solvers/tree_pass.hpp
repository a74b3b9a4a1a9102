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

template <int Dim>
struct Trees {
    SourceTree<Dim> sources;
    SortedPoints<Dim> probes;

    /// Builds the trees, and calls `sum(walk, targets)` for the sources and for
    /// the probes.
    template <Precision Real, SofteningPolicy Softening>
    Interactions pass(const Problem<Dim, Real, Softening>& problem, tree::Split split,
                      FloatUse float_use, const Executor& executor, const auto& sum) {
        const auto source_survey = Survey<Dim>::of(problem.sources, executor);
        const auto probe_survey = Survey<Dim>::of(problem.probes, executor);
        {
            VIRIAL_ZONE("tree build");
            sources.sort(problem.sources, problem.sources.mass, source_survey.box, split, executor);
            measure_cells(sources, executor);
        }

        // With one group there is nothing to approximate, and so no reason to round.
        const auto scale = Scale::for_float(source_survey, probe_survey, problem.softening);
        if (problem.sources.count <= group_size || !scale.fits(source_survey.mass))
            float_use = FloatUse::none;
        const TreeWalk<Dim, Softening> walk{sources, problem.softening, problem.wants_potential(),
                                            float_use, scale};

        Interactions done;
        if (problem.sources.wants_field())
            done += sum(walk, TargetsOf{problem, problem.sources, sources});
        if (problem.probes.count > 0) {
            {
                VIRIAL_ZONE("tree build");
                probes.sort(problem.probes, {}, probe_survey.box, split, executor);
            }
            done += sum(walk, TargetsOf{problem, problem.probes, probes});
        }
        return done;
    }
};

} // namespace virial::detail::inline VIRIAL_ISA
