#pragma once

#include <virial/core/number.hpp>
#include <virial/solvers/accuracy.hpp>
#include <virial/solvers/opening.hpp>
#include <virial/solvers/target_tree.hpp>
#include <virial/solvers/tree_pass.hpp>
#include <virial/solvers/tree_walk.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>

namespace virial::detail::inline VIRIAL_ISA {

/// Finishes a group to a tolerance. The allowed error rests on an estimate of the acceleration, so
/// targets whose acceleration turns out much lower are summed again.
template <int Dim, SofteningPolicy Softening>
struct ControlledWalk {
    const TreeWalk<Dim, Softening>& walk;
    const TargetSet<Dim>& targets;
    Accuracy accuracy;

    /// Walks the `nearby` nodes, and lets `add_distant(group, sums)` add the field of all others.
    Interactions operator()(tree::Range places, const Estimate& estimate, tree::NodeList nearby,
                            const auto& add_distant) const {
        if (!targets.wants(places)) return {};
        const Group<Dim> group{targets.points, places};
        GroupSums<Dim> sums;
        targets.announce(places);
        Interactions done = walk(group, nearby, opening(accuracy, group, estimate), sums);
        add_distant(group, sums);
        return done += store(places, estimate, sums, 0);
    }

private:
    static ByError opening(const Accuracy& asked, const Group<Dim>& group,
                           const Estimate& estimate) {
        return ByError::around(group.box.middle(), estimate, asked.quadrupole, asked.tolerance);
    }

    /// Stores the sums, and redoes those that need it. A few bodies somewhat below the estimate are
    /// within the promise. Many are not, nor is one far below, nor are those where the terms
    /// cancel, nor probes.
    VIRIAL_NOINLINE Interactions store(tree::Range places, const Estimate& field,
                                       GroupSums<Dim>& sums, int round) const {
        constexpr int most_rounds = 4;
        double estimate = field.acceleration;
        targets.store(places, sums);
        if (round == most_rounds || estimate <= 0) return {};

        const double far_noise = round == 0 && accuracy.series_in_float ? 0x1p-24 * field.usual : 0;
        const std::size_t count = places.size();
        alignas(Doubles) std::array<double, group_size> shares2;
        Doubles miss(0.0); // Zero if every share is sound, and else positive or not a number.
        for (std::size_t first = 0; first < count; first += Doubles::size) {
            PerAxis<Dim, Doubles> share = sums.packs[first / Doubles::size].acceleration;
            for (Doubles& part : share.values) part *= Doubles(1 / estimate);
            // Where the pulls cancel, near or far, rounding to float sets a floor of its own.
            const Doubles noise = sums.noise[first / Doubles::size] + Doubles(far_noise);
            const Doubles floor =
                simd::larger(noise * Doubles(4 / (accuracy.tolerance * estimate)), Doubles(1.0));
            const Doubles share2 = simd::select(simd::first_lanes<double>(count - first),
                                                dot(share, share) / square(floor), Doubles(1.0));
            simd::store(&shares2[first], share2);
            miss += simd::larger(share2, Doubles(0.25)) - share2;
        }
        if (simd::all_within(miss, 0)) return {};

        std::size_t low = 0;
        double lowest = 1;
        for (double& share2 : std::span{shares2}.first(count)) {
            if (!is_finite(share2)) share2 = 0;
            low += share2 < 0.25;
            lowest = (std::min)(lowest, share2);
        }
        const double limit =
            4 * low > count || estimate < 0.4 * field.usual || !targets.points.are_sources()
                ? 0.25
                : 1 / 30.0;
        if (lowest >= limit) return {};
        tree::Range again = places;
        while (shares2[again.begin - places.begin] >= limit) ++again.begin;
        while (shares2[again.end - 1 - places.begin] >= limit) --again.end;

        // A result of zero, or none, tells nothing of the size of the true one.
        estimate *= lowest > 0 ? std::sqrt(lowest) : 1e-3;
        TreeWalk<Dim, Softening> in_double = walk;
        in_double.float_use = FloatUse::none;
        const Group<Dim> group{targets.points, again};
        Interactions done = in_double(
            group, walk.sources.roots(),
            opening(accuracy.for_whole_walks(), group, {estimate / 2, field.depth, field.usual}),
            sums);
        return done += store(again, {estimate, field.depth, field.usual}, sums, round + 1);
    }
};

} // namespace virial::detail::inline VIRIAL_ISA
