#pragma once

#include <virial/solvers/group.hpp>
#include <virial/solvers/near_sum.hpp>
#include <virial/solvers/opening.hpp>
#include <virial/solvers/problem.hpp>
#include <virial/solvers/scale.hpp>
#include <virial/solvers/source_tree.hpp>
#include <virial/tree/traverse.hpp>

#include <cstddef>
#include <cstdint>

namespace virial::detail::inline VIRIAL_ISA {

/// The field of part of a tree at one group of targets, by the method of Barnes and Hut.
template <int Dim, SofteningPolicy Softening>
struct TreeWalk {
    const SourceTree<Dim>& sources;
    const Softening& softening;
    bool with_potential;
    FloatUse float_use;
    Scale float_scale;

    /// Sets the sums to the field of the sources under the `start` nodes, among which is the group
    /// itself, unless it is of probes.
    VIRIAL_NOINLINE Interactions operator()(const Group<Dim>& group, tree::NodeList start,
                                            const auto opening, GroupSums<Dim>& sums) const {
        const auto judge = [&](const std::uint32_t* indices,
                               std::size_t /*waiting*/) VIRIAL_INLINE_LAMBDA {
            return near_verdict(Candidates<Dim, Softening>{sources, softening, indices}, group,
                                opening);
        };
        // If float proves too coarse, the walk is repeated.
        for (FloatUse use = float_use;; use = FloatUse::none) {
            NearSum<Dim, Softening> sum{sources,        softening, group,
                                        with_potential, use,       float_scale};
            tree::traverse<Verdict::quadrupole>(sources.tree.nodes(), sources.cells.data(), start,
                                                Verdict::quadrupole, judge, [&](const auto& batch) {
                                                    sum.add(batch[Verdict::bodies],
                                                            batch[Verdict::monopole],
                                                            batch[Verdict::quadrupole]);
                                                });
            if (sum.finish(sums, opening.resolution())) return sum.done();
        }
    }
};

} // namespace virial::detail::inline VIRIAL_ISA
