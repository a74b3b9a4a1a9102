#pragma once

// What the tree solvers share around their walks. From here on, nothing depends on the caller's
// precision or memory layout.

#include <virial/parallel/executor.hpp>
#include <virial/solvers/group.hpp>
#include <virial/solvers/problem.hpp>
#include <virial/solvers/scale.hpp>
#include <virial/solvers/source_tree.hpp>
#include <virial/solvers/tree_walk.hpp>
#include <virial/tree/tree.hpp>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

namespace virial::detail::inline VIRIAL_ISA {

template <int Dim>
using GroupPoints = std::array<Point<Dim, double>, group_size>;
template <int Dim>
using GroupSums = std::array<FieldSum<Dim, double>, group_size>;

/// The sources or the probes of a problem as targets, in the order of their tree.
template <int Dim>
class TargetSet {
public:
    explicit TargetSet(const tree::Tree<Dim>& own_tree) : tree(own_tree) {}

    const tree::Tree<Dim>& tree;

    /// Copies some targets into `points`, to which the group refers.
    virtual Group<Dim> load(tree::Range places, GroupPoints<Dim>& points) const = 0;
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

    TargetsOf(const OwnProblem& problem, const SourceTree<Dim>& sources)
        : TargetSet<Dim>(sources.tree), problem_(problem), points_(problem.sources),
          sources_(&sources) {}
    TargetsOf(const OwnProblem& problem, const tree::Tree<Dim>& probes)
        : TargetSet<Dim>(probes), problem_(problem), points_(problem.probes) {}

    Group<Dim> load(tree::Range places, GroupPoints<Dim>& points) const override {
        for (std::size_t i = 0; i < places.size(); ++i)
            points[i] = sources_ ? sources_->source(places.begin + i)
                                 : points_[this->tree.point_at(places.begin + i)];
        return {{points.data(), places.size()}, sources_ ? places : tree::Range{}};
    }

    void announce(tree::Range places) const override {
        for (std::size_t place = places.begin; place < places.end; ++place)
            points_.prefetch_output(this->tree.point_at(place));
    }

    void store(tree::Range places, const GroupSums<Dim>& sums) const override {
        for (std::size_t i = 0; i < places.size(); ++i)
            problem_.store(points_, this->tree.point_at(places.begin + i), sums[i]);
    }

private:
    const OwnProblem& problem_;
    const Points<Dim, Real>& points_;
    const SourceTree<Dim>* sources_ = nullptr;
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
    tree::Tree<Dim> probes;

    /// Builds the trees, calls `prepare()`, and then `sum(walk, targets)` for the sources and for
    /// the probes.
    template <Precision Real, SofteningPolicy Softening>
    Interactions pass(const Problem<Dim, Real, Softening>& problem, tree::Shape shape,
                      FloatUse float_use, const Executor& executor, const auto& prepare,
                      const auto& sum) {
        const auto source_survey = Survey<Dim>::of(problem.sources, executor);
        const auto probe_survey = Survey<Dim>::of(problem.probes, executor);
        sources.build(problem.sources, source_survey.box, shape, executor);
        prepare();

        // With one group there is nothing to approximate, and so no reason to round.
        const auto scale = Scale::for_float(source_survey, probe_survey, problem.softening);
        if (problem.sources.count <= group_size || !scale.fits(source_survey.mass))
            float_use = FloatUse::none;
        const TreeWalk<Dim, Softening> walk{sources, problem.softening, problem.wants_potential(),
                                            float_use, scale};

        Interactions done;
        if (problem.sources.wants_field()) done += sum(walk, TargetsOf{problem, sources});
        if (problem.probes.count > 0) {
            build_tree(probes, problem.probes, probe_survey.box, shape, executor);
            done += sum(walk, TargetsOf{problem, probes});
        }
        return done;
    }
};

} // namespace virial::detail::inline VIRIAL_ISA
