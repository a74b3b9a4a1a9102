#pragma once

#include <virial/cuda/build.hpp>
#include <virial/cuda/cells.hpp>
#include <virial/cuda/packed.hpp>
#include <virial/cuda/walk.hpp>
#include <virial/solvers/acceptance.hpp>
#include <virial/solvers/accuracy.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>

namespace virial::detail::inline VIRIAL_ISA::gpu::inline VIRIAL_BACK_END {

/// The targets of a problem in the order of their tree, so that neighbouring threads walk alike.
template <int Dim, Precision Real, SofteningPolicy Softening>
struct Targets {
    /// One target in this many gets a rough walk first.
    static constexpr Index sample_gap = 8;

    Problem<Dim, Real, Softening> problem;
    Points<Dim, Real> points;
    bool are_sources;
    const tree::Entry* order;
    double share; ///< Of a target's field, the error that one cell may have.
    double tolerance;
    Estimate* samples;
    Terms* terms;
    bool* is_done;

    template <class Walker>
    VIRIAL_ITEM Found<Dim> walk_at(Index place, const Walker& walk, const Estimate& estimate,
                                   Terms& counted) const {
        const Point<Dim, double> target = points[tree::index_of(order[place])];
        return walk(target, are_sources ? place : nowhere,
                    ByError::around(target.position, estimate, share, tolerance), counted);
    }

    /// The lowest of the nearest samples, which leaves out one that a close neighbour has raised.
    [[nodiscard]] VIRIAL_ITEM Estimate estimate_at(Index place) const {
        const Index nearest = place / sample_gap;
        Estimate low = samples[nearest];
        for (Index i = nearest > 0 ? nearest - 1 : 0;
             i < nearest + 3 && std::size_t{i} * sample_gap < points.count; ++i)
            low = {simd::smaller(low.acceleration, samples[i].acceleration),
                   simd::smaller(low.depth, samples[i].depth), low.usual};
        return low;
    }
};

template <int Dim, Precision Real, SofteningPolicy Softening>
void sample(Device& device, const Targets<Dim, Real, Softening>& targets,
            const Walk<Dim, double, Softening>& walk) {
    device.for_each(divide_up(targets.points.count, targets.sample_gap), [=] VIRIAL_ITEM(Index i) {
        Terms uncounted{};
        const Found<Dim> rough =
            targets.walk_at(i * targets.sample_gap, walk, {1e300, 1e300}, uncounted);
        // Where the terms cancel, what is left is mostly the error of this estimate.
        const double strength = simd::larger(rough.strength(), 0.01 * rough.pulls);
        // The pulls overstate those of bodies within one another's softening.
        const double usual = targets.are_sources
                                 ? simd::smaller(0.1 * rough.pulls, 4 * rough.strength())
                                 : 0.3 * rough.pulls;
        targets.samples[i] = {is_finite(strength) ? strength : 1e200,
                              targets.problem.wants_potential() && is_finite(rough.sum.depth)
                                  ? rough.sum.depth
                                  : 1e200,
                              is_finite(usual) ? usual : 0};
    });
}

/// Finishes the targets that are left. One whose field turns out much below its estimate is summed
/// again. In float, one is left for double if rounding or overflow would spoil it.
template <int Dim, Precision Real, SofteningPolicy Softening, Precision Work>
void finish(Device& device, const Targets<Dim, Real, Softening>& targets,
            const Walk<Dim, Work, Softening>& walk) {
    device.for_each(targets.points.count, [=] VIRIAL_ITEM(Index place) {
        constexpr int most_rounds = 4;
        if (targets.is_done[place]) return;
        Estimate estimate = targets.estimate_at(place);
        Terms terms = targets.terms[place];
        for (int round = 1;; ++round) {
            const Index cells_before = terms.cells;
            const Found<Dim> found = targets.walk_at(place, walk, estimate, terms);
            targets.terms[place] = terms;
            const double strength = found.strength();
            const double depth =
                targets.problem.wants_potential() ? found.sum.depth : estimate.depth;
            const bool is_sound = is_finite(strength) && is_finite(depth) && is_finite(found.pulls);
            if (std::same_as<Work, float> &&
                !(is_sound && 0x1p-20 * found.pulls <= targets.tolerance * strength))
                return;
            if (!is_sound || terms.cells == cells_before || round == most_rounds ||
                (2 * strength >= estimate.acceleration && 2 * depth >= estimate.depth)) {
                targets.problem.store(targets.points, tree::index_of(targets.order[place]),
                                      found.sum);
                targets.is_done[place] = true;
                return;
            }
            // A result of zero tells nothing of the size of the true one.
            estimate = {simd::smaller(estimate.acceleration,
                                      simd::larger(strength / 2, 1e-3 * estimate.acceleration)),
                        simd::smaller(estimate.depth, depth), estimate.usual};
        }
    });
}

struct AddInteractions {
    VIRIAL_ITEM Interactions operator()(Interactions a, const Interactions& b) const {
        return a += b;
    }
};

/// The tree code on the device.
template <int Dim, Precision Real>
struct TreeSum {
    template <SofteningPolicy Softening>
    Interactions run(Device& device, const Problem<Dim, Real, Softening>& problem,
                     double tolerance) {
        const Accuracy accuracy{tolerance, Dim};
        const Survey<Dim> sources = survey(device, problem.sources);
        const Survey<Dim> probes = survey(device, problem.probes);
        tree_.build(device, problem.sources, sources.box.longest_side());
        const std::size_t count = tree_.levels.back();
        const Walk<Dim, double, Softening> exact{
            cells_.room(count),
            bodies_.gather(device, problem.sources, Scale{}, tree_.entries.data()),
            {problem.softening},
            {}};
        link_cells(device, tree_, cells_.data());
        measure_cells(device, tree_, exact.bodies, cells_.data());

        // Only the caller's own floats keep all their digits in float.
        const Scale scale = Scale::for_float(sources, probes, problem.softening);
        Walk<Dim, Real, Softening> quick{nullptr, {}, {problem.softening, scale.length}, scale};
        if constexpr (std::same_as<Real, float>) {
            if (accuracy.float_use >= FloatUse::all && scale.fits(sources.mass)) {
                round_cells(device, exact.cells, count, scale, float_cells_.room(count));
                quick.cells = float_cells_.data();
                quick.bodies =
                    float_bodies_.gather(device, problem.sources, scale, tree_.entries.data());
            }
        }

        Interactions done;
        for (const bool are_sources : {true, false}) {
            const Points<Dim, Real>& points = are_sources ? problem.sources : problem.probes;
            if (!points.wants_field()) continue;
            if (!are_sources) tree_.build(device, points, probes.box.longest_side());
            const Targets<Dim, Real, Softening> targets{
                problem,
                points,
                are_sources,
                tree_.entries.data(),
                (Dim == 2 ? 0.6 : 0.16) * accuracy.share(0.4),
                tolerance,
                samples_.room(points.count / Targets<Dim, Real, Softening>::sample_gap + 1),
                terms_.room(points.count),
                is_done_.room(points.count)};
            start(device, points.count);
            sample(device, targets, exact);
            if constexpr (std::same_as<Real, float>)
                if (quick.cells != nullptr) finish(device, targets, quick);
            finish(device, targets, exact);
            done += total(device, points.count);
        }
        return done;
    }

    void start(Device& device, std::size_t count) {
        Terms* const terms = terms_.data();
        bool* const is_done = is_done_.data();
        device.for_each(count, [=] VIRIAL_ITEM(Index i) {
            terms[i] = {};
            is_done[i] = false;
        });
    }

    Interactions total(Device& device, std::size_t count) {
        const Terms* const terms = terms_.data();
        return device.reduce(
            count,
            [=] VIRIAL_ITEM(Index i) { return Interactions{terms[i].bodies, terms[i].cells}; },
            Interactions{}, AddInteractions{});
    }

private:
    Octree<Dim> tree_;
    PackedStore<Dim, double> bodies_;
    PackedStore<Dim, float> float_bodies_;
    Buffer<Cell<Dim, double>> cells_;
    Buffer<Cell<Dim, float>> float_cells_;
    Buffer<Estimate> samples_;
    Buffer<Terms> terms_;
    Buffer<bool> is_done_;
};

} // namespace virial::detail::inline VIRIAL_ISA::gpu::inline VIRIAL_BACK_END
