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
        GroupSum<Dim, float, Softening> quick{softening, float_scale, with_potential};
        GroupSum<Dim, double, Softening> exact{softening, {}, with_potential};
        const auto never = [](std::uint32_t /*leaf*/) { return false; };
        if (float_use == FloatUse::all) {
            quick.start(group);
            const Interactions done = add_sources(quick, group, start, opening, never);
            if (quick.finish(sums, opening.resolution())) return done;
        }
        for (bool mixed = float_use == FloatUse::distant_leaves;; mixed = false) {
            exact.start(group);
            if (mixed) quick.start(group);
            const double gap = group.box.longest_side() / 8;
            const Interactions done =
                add_sources(exact, group, start, opening, [&](std::uint32_t leaf) {
                    const auto& cell = sources.cells[leaf];
                    if (!mixed ||
                        square(cell.radius + gap) >= group.box.distance2(cell.multipole.centre))
                        return false;
                    quick.add_sources(sources.tree.nodes()[leaf].points, sources);
                    return true;
                });
            exact.finish(sums, 1);
            if (!mixed) return done;
            std::array<FieldSum<Dim, double>, group_size> distant;
            if (!quick.finish(distant, 1)) continue;
            for (std::size_t i = 0; i < group.targets.size(); ++i) sums[i] += distant[i];
            return done;
        }
    }

private:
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
            const bool eligible = (nodes[i].points.size() > 2) & !nodes[i].points.overlaps(own);
            const bool far = opening.accepts(sources, i, group, softening);
            return static_cast<bool>(eligible & far);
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
