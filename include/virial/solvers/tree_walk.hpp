#pragma once

#include <virial/physics/pair.hpp>
#include <virial/solvers/group.hpp>
#include <virial/solvers/group_sum.hpp>
#include <virial/solvers/problem.hpp>
#include <virial/solvers/scale.hpp>
#include <virial/solvers/source_tree.hpp>
#include <virial/tree/traverse.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace virial::detail::inline VIRIAL_ISA {

/// Which terms may be summed in float.
enum class FloatUse { none, distant_leaves, all };

/// The field of part of a tree at one group of targets, from bodies and from quadrupoles.
template <int Dim, SofteningPolicy Softening>
struct TreeWalk {
    using Sums = std::span<FieldSum<Dim, double>>;

    const SourceTree<Dim>& sources;
    const Softening& softening;
    bool with_potential;
    FloatUse float_use;
    Scale float_scale;
    bool quadrupoles = true;

    /// Sums the sources under the `start` nodes, among which is the group itself, unless it is of
    /// probes.
    VIRIAL_NOINLINE Interactions operator()(const Group<Dim>& group, tree::NodeList start,
                                            const auto& opening, Sums sums) const {
        std::optional<Interactions> done;
        if (float_use == FloatUse::all) done = in_float(group, start, opening, sums);
        if (float_use == FloatUse::distant_leaves)
            done = in_double(group, start, opening, sums, true);
        return done ? *done : *in_double(group, start, opening, sums, false);
    }

private:
    /// Returns nothing if float proved too coarse.
    std::optional<Interactions> in_float(const Group<Dim>& group, tree::NodeList start,
                                         const auto& opening, Sums sums) const {
        GroupSum<Dim, float, Softening> sum{softening, float_scale, with_potential};
        sum.start(group);
        const Interactions done =
            add_sources(sum, group, start, opening, [](std::uint32_t /*leaf*/) { return false; });
        return sum.finish(sums, opening.resolution()) ? std::optional{done} : std::nullopt;
    }

    /// If `mixed`, leaves that are clear of the group go to float, and it may fail as `in_float`
    /// does.
    VIRIAL_NOINLINE std::optional<Interactions> in_double(const Group<Dim>& group,
                                                          tree::NodeList start, const auto& opening,
                                                          Sums sums, bool mixed) const {
        GroupSum<Dim, double, Softening> close{softening, {}, with_potential};
        GroupSum<Dim, float, Softening> distant{softening, float_scale, with_potential};
        close.start(group);
        if (mixed) distant.start(group);
        const double gap = group.box.longest_side() / 8;
        const auto divert = [&](std::uint32_t leaf) {
            const auto& cell = sources.cells[leaf];
            const bool is_clear =
                mixed && square(cell.radius + gap) < group.box.distance2(cell.multipole.centre);
            if (is_clear) distant.add_sources(sources.tree.nodes()[leaf].points, sources);
            return is_clear;
        };
        const Interactions done = add_sources(close, group, start, opening, divert);
        close.finish(sums, 1);
        if (!mixed) return done;

        std::array<FieldSum<Dim, double>, group_size> rest;
        if (!distant.finish(rest, 1)) return std::nullopt;
        for (std::size_t i = 0; i < group.targets.size(); ++i) sums[i] += rest[i];
        return done;
    }

    /// `divert(leaf)` may take a leaf away from `sum`.
    Interactions add_sources(auto& sum, const Group<Dim>& group, tree::NodeList start,
                             const auto opening, const auto& divert) const {
        const tree::Range own = group.own;
        Interactions each;
        if (own.size() > 0) {
            sum.add_own(own, sources);
            each.bodies = own.size() - 1;
        }
        const auto nodes = sources.tree.nodes();
        const auto accept = [&](std::uint32_t i) VIRIAL_INLINE_LAMBDA {
            // One or two bodies cost less than a quadrupole.
            return all_hold(nodes[i].points.size() > 2, !nodes[i].points.overlaps(own),
                            opening.accepts(sources, i, group, softening));
        };
        const auto take_cells = [&](tree::NodeList cells) {
            each.cells += cells.size();
            if (quadrupoles) sum.add_cells(cells, sources);
            else
                for (const std::uint32_t cell : cells) sum.add_point(sources.monopole(cell));
        };
        const auto take_leaves = [&](tree::NodeList leaves) {
            for (const std::uint32_t leaf : leaves) {
                const tree::Range places = nodes[leaf].points;
                if (!own.overlaps(places)) [[likely]] {
                    each.bodies += places.size();
                    if (!divert(leaf)) sum.add_sources(places, sources);
                    continue;
                }
                for (std::uint32_t place = places.begin; place < places.end; ++place) {
                    if (own.overlaps({place, place + 1})) continue;
                    ++each.bodies;
                    sum.add_point(sources.source(place));
                }
            }
        };
        tree::traverse(nodes, start, accept, take_cells, take_leaves);
        return {each.bodies * group.targets.size(), each.cells * group.targets.size()};
    }
};

} // namespace virial::detail::inline VIRIAL_ISA
