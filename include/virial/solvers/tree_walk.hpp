#pragma once

#include <virial/physics/pair.hpp>
#include <virial/solvers/group_sum.hpp>
#include <virial/solvers/opening.hpp>
#include <virial/solvers/problem.hpp>
#include <virial/solvers/scale.hpp>
#include <virial/solvers/source_tree.hpp>
#include <virial/tree/traverse.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace virial::detail::inline VIRIAL_ISA {

/// The field of a tree at one group of targets. It is the same code for callers in either
/// precision.
template <int Dim, SofteningPolicy Softening>
struct TreeWalk {
    using Sums = std::span<FieldSum<Dim, double>>;

    const SourceTree<Dim>& sources;
    const Softening& softening;
    double theta;
    bool quadrupoles;
    bool with_potential;
    std::optional<Scale> float_scale; ///< If float is worth trying.

    /// `own` gives the group's places among the sources, and is empty for probes.
    Interactions operator()(const Group<Dim>& group, tree::Range own, Sums sums) const {

        if (float_scale) {
            GroupSum<Dim, float, Softening> quick{group, softening, *float_scale, with_potential};
            const Interactions done = add_sources(quick, group, own);
            if (quick.finish(sums)) return done;
        }
        GroupSum<Dim, double, Softening> exact{group, softening, {}, with_potential};
        const Interactions done = add_sources(exact, group, own);
        exact.finish(sums);
        return done;
    }

private:
    Interactions add_sources(auto& sum, const Group<Dim>& group, tree::Range own) const {
        Interactions each;
        if (own.size() > 0) {
            sum.add_own(group);
            each.bodies = own.size() - 1;
        }
        const auto nodes = sources.tree.nodes();
        const auto take_cells = [&](tree::NodeList cells) {
            each.cells += cells.size();
            if (quadrupoles) sum.add_cells(cells, sources);
            else
                sum.add_points(0, cells.size(),
                               [&](std::size_t i) { return sources.monopole(cells[i]); });
        };
        const auto take_leaves = [&](tree::NodeList leaves) {
            for (const std::uint32_t leaf : leaves) {
                const tree::Range places = nodes[leaf].points;
                if (places.overlaps(own)) continue;
                each.bodies += places.size();
                sum.add_points(places.begin, places.end,
                               [&](std::size_t i) { return sources.source(i); });
            }
        };
        tree::traverse(nodes, OpeningTest<Dim, Softening>{sources, group, own, softening, theta},
                       take_cells, take_leaves);
        return {each.bodies * group.targets.size(), each.cells * group.targets.size()};
    }
};

} // namespace virial::detail::inline VIRIAL_ISA
