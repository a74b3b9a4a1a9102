#pragma once

#include <virial/solvers/accuracy.hpp>
#include <virial/solvers/candidates.hpp>
#include <virial/solvers/group.hpp>
#include <virial/solvers/group_sum.hpp>
#include <virial/solvers/problem.hpp>
#include <virial/solvers/scale.hpp>
#include <virial/solvers/source_tree.hpp>
#include <virial/tree/traverse.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace virial::detail::inline VIRIAL_ISA {

/// Sums leaves and cells at a group of targets, each in the precision that it needs.
template <int Dim, SofteningPolicy Softening>
class NearSum {
public:
    /// Starts with the pull of the targets on one another, unless they are probes.
    VIRIAL_NOINLINE NearSum(const SourceTree<Dim>& sources, const Softening& softening,
                            const Group<Dim>& group, bool with_potential, FloatUse use,
                            const Scale& float_scale)
        : sources_(sources), group_(group) {
        if (use != FloatUse::none)
            floats_.emplace(group, softening, float_scale, with_potential, use == FloatUse::rough);
        if (use < FloatUse::all) doubles_.emplace(group, softening, Scale{}, with_potential);
        if (group.own().size() == 0) return;
        doubles_ ? doubles_->add_own(group.own(), sources) : floats_->add_own(group.own(), sources);
        each_.bodies = group.own().size() - 1;
    }

    VIRIAL_NOINLINE void add(tree::NodeList leaves, tree::NodeList monopoles,
                             tree::NodeList quadrupoles) {
        if (!doubles_) return add(*floats_, leaves, monopoles, quadrupoles);
        if (!floats_) return add(*doubles_, leaves, monopoles, quadrupoles);
        const Sides some_leaves = by_distance(leaves);
        const Sides cells = by_distance(quadrupoles);
        add(*doubles_, some_leaves[0], monopoles, cells[0]);
        add(*floats_, some_leaves[1], {}, cells[1]);
    }

    /// Sets the sums, unless float could not give them to `resolution`.
    [[nodiscard]] bool finish(GroupSums<Dim>& sums, double resolution) {
        sums.clear(group_);
        if (floats_ && !floats_->finish(sums, doubles_ ? 1 : resolution)) return false;
        return !doubles_ || doubles_->finish(sums, 1);
    }

    [[nodiscard]] Interactions done() const {
        return {each_.bodies * group_.places.size(), each_.cells * group_.places.size()};
    }

private:
    /// The close cells of a list, and the distant ones.
    struct Sides {
        std::array<std::array<std::uint32_t, tree::batch_size + simd::overrun>, 2> lists;
        std::array<std::size_t, 2> counts;

        tree::NodeList operator[](std::size_t side) const {
            return {lists[side].data(), counts[side]};
        }
    };

    [[nodiscard]] Sides by_distance(tree::NodeList cells) const {
        Sides sides;
        const Doubles gap(group_.box.longest_side() / 8);
        alignas(Doubles) std::array<double, tree::batch_size + simd::overrun> keys;
        for (std::size_t i = 0; i < cells.size(); i += Doubles::size) {
            const auto cell = sources_.cells.gather(&cells[i]);
            simd::store(&keys[i],
                        simd::select(square(cell.radius + gap) < distance2(group_.box, cell.centre),
                                     Doubles(1.0), Doubles(0.0)));
        }
        std::array ends{sides.lists[0].data(), sides.lists[1].data()};
        simd::distribute(cells.data(), keys.data(), cells.size(), ends);
        for (std::size_t side = 0; side < 2; ++side) {
            sides.counts[side] = static_cast<std::size_t>(ends[side] - sides.lists[side].data());
            std::fill_n(ends[side], simd::overrun, 0);
        }
        return sides;
    }

    template <Precision Work>
    VIRIAL_NOINLINE void add(GroupSum<Dim, Work, Softening>& sum, tree::NodeList leaves,
                             tree::NodeList monopoles, tree::NodeList quadrupoles) {
        constexpr std::size_t ahead = 4;
        for (const std::uint32_t leaf : leaves.first((std::min)(ahead, leaves.size())))
            sources_.prefetch_leaf(leaf);
        for (const std::uint32_t cell : quadrupoles) VIRIAL_PREFETCH(&sources_.shapes[cell]);
        for (const std::uint32_t cell : monopoles) sum.add_point(sources_.monopole(cell));
        const tree::Range own = group_.own();
        for (std::size_t i = 0; i < leaves.size(); ++i) {
            sources_.prefetch_leaf(leaves[(std::min)(i + ahead, leaves.size() - 1)]);
            const tree::Range places = sources_.places(leaves[i]);
            if (!own.overlaps(places)) [[likely]] {
                each_.bodies += places.size();
                sum.add_sources(places, sources_);
                continue;
            }
            for (const tree::Range rest :
                 {tree::Range{places.begin, own.begin}, tree::Range{own.end, places.end}})
                for (std::uint32_t place = rest.begin; place < rest.end; ++place, ++each_.bodies)
                    sum.add_point(sources_.source(place));
        }
        sum.add_cells(quadrupoles, sources_);
        each_.cells += monopoles.size() + quadrupoles.size();
    }

    std::optional<GroupSum<Dim, float, Softening>> floats_;
    std::optional<GroupSum<Dim, double, Softening>> doubles_;
    const SourceTree<Dim>& sources_;
    const Group<Dim>& group_;
    Interactions each_;
};

} // namespace virial::detail::inline VIRIAL_ISA
