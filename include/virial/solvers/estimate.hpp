#pragma once

// A rough field at each group of targets, which turns a relative tolerance into an allowed error.

#include <virial/core/box.hpp>
#include <virial/parallel/executor.hpp>
#include <virial/physics/pair.hpp>
#include <virial/simd/pack.hpp>
#include <virial/solvers/candidates.hpp>
#include <virial/solvers/source_tree.hpp>
#include <virial/solvers/target_tree.hpp>
#include <virial/solvers/tree_walk.hpp>
#include <virial/tree/traverse.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include <span>

namespace virial::detail::inline VIRIAL_ISA {

/// Sums monopoles at a wide angle at the centres of some cells. Each pair is softened by its cells'
/// sizes too, which smooths out near neighbours and lowers the result to that at a cell's far edge.
template <int Dim, SofteningPolicy Softening>
void estimate_at(std::span<TargetCell<Dim>> cells, const TreeWalk<Dim, Softening>& walk,
                 bool are_sources) {
    const SourceTree<Dim>& sources = walk.sources;
    const Softening& softening = walk.softening;
    using Pack = simd::Pack<double>;
    constexpr std::size_t width = Pack::size;
    struct Lanes {
        PerAxis<Dim, Pack> centre;
        Pack blur2;
        FieldSum<Dim, Pack> sum;
        Pack pulls; ///< About the sum of the terms' magnitudes.
    };
    std::array<Lanes, TargetTree<Dim>::max_parts / width> all;
    const std::span packs{all.data(), divide_up(cells.size(), width)};
    Box<Dim> centres;
    Interval radii;
    for (const TargetCell<Dim>& cell : cells) {
        centres.include(cell.centre);
        radii.include(cell.radius);
    }
    for (std::size_t p = 0; p < packs.size(); ++p) {
        const auto each = [&](const auto& quantity) {
            return simd::generate<Pack>([&](std::size_t lane) {
                return quantity(cells[(std::min)(p * width + lane, cells.size() - 1)]);
            });
        };
        for (int k = 0; k < Dim; ++k)
            packs[p].centre[k] = each([k](const auto& cell) { return cell.centre[k]; });
        packs[p].blur2 = each([&](const auto& cell) {
            return 2 * square(cell.radius) +
                   square(softening.pair_length(cell.sizes.high, cell.sizes.high)) + 1e-190;
        });
        packs[p].sum = FieldSum<Dim, Pack>::zero();
        packs[p].pulls = Pack(0.0);
    }

    const auto judge = [&](const std::uint32_t* indices,
                           std::size_t /*waiting*/) VIRIAL_INLINE_LAMBDA {
        const Candidates<Dim, Softening> candidates{sources, softening, indices};
        const auto is_small =
            square(candidates.cell.radius) <=
            distance2(centres, candidates.cell.centre) + Pack(4 * square(radii.low));
        return simd::select(is_small | candidates.are_leaves(), Pack(1.0), Pack(0.0));
    };
    const auto add = [&](const tree::Batch<1>& batch) {
        for (const std::uint32_t i : batch[1]) {
            const Point<Dim, Pack> source = broadcast(sources.monopole(i));
            const Pack extent2(square(sources.cells[i].extent) / 4);
            for (Lanes& lanes : packs) {
                const Separation<Dim, Pack> pair{lanes.centre, source.position};
                const Kernel<Pack> kernel =
                    newtonian_kernel(pair.r2 + lanes.blur2 + extent2, simd::RoughRoot{});
                lanes.pulls += source.mass * kernel.second * (pair.r2 * kernel.second);
                attract<true>(lanes.sum, pair, kernel, source.mass);
            }
        }
    };
    tree::traverse<1>(sources.tree.nodes(), sources.cells.data(), walk.sources.roots(), 1, judge,
                      add);

    // Few bodies lie where the terms cancel, but all probes may.
    const double usual = are_sources ? 0.35 : 0.75;
    for (std::size_t i = 0; i < cells.size(); ++i) {
        const FieldSum<Dim, Pack>& sum = packs[i / width].sum;
        const double net =
            std::sqrt(simd::lanes(dot(sum.acceleration, sum.acceleration))[i % width]);
        const double pulls = simd::lane(packs[i / width].pulls, i % width);
        // Where the terms cancel, what is left is mostly the error of this estimate.
        cells[i].estimate = {(std::max)(net, 0.05 * pulls),
                             walk.with_potential ? simd::lane(sum.depth, i % width) : 1e200,
                             usual * pulls};
    }
}

/// Sets the `estimate` of every wanted cell. It is measured for the largest cells of up to
/// `region` targets. The cells in those share the value, and higher cells take their parts' lowest.
template <int Dim, SofteningPolicy Softening>
void estimate_fields(TargetTree<Dim>& targets, const TreeWalk<Dim, Softening>& walk,
                     std::size_t region, const Executor& executor) {
    const auto cells = targets.cells();
    const auto parts = [&](const TargetCell<Dim>& cell) {
        return cells.subspan(cell.first_part, cell.parts);
    };
    const auto is_low = [=](const TargetCell<Dim>& cell) { return cell.points.size() <= region; };
    if (is_low(cells.back())) estimate_at(cells.last(1), walk, targets.are_sources());
    executor.for_blocks(cells.size(), 64, [&](std::size_t begin, std::size_t end) {
        for (const TargetCell<Dim>& cell : cells.subspan(begin, end - begin))
            if (cell.wanted && !is_low(cell) && std::ranges::any_of(parts(cell), is_low))
                estimate_at(parts(cell), walk, targets.are_sources());
    });
    for (TargetCell<Dim>& cell : cells) {
        if (is_low(cell)) continue;
        cell.estimate = {1e300, 1e300};
        for (const TargetCell<Dim>& part : parts(cell))
            if (part.wanted)
                cell.estimate = {(std::min)(cell.estimate.acceleration, part.estimate.acceleration),
                                 (std::min)(cell.estimate.depth, part.estimate.depth),
                                 part.estimate.yardstick() < cell.estimate.yardstick()
                                     ? part.estimate.usual
                                     : cell.estimate.usual};
    }
    for (std::size_t i = cells.size(); i-- > 0;)
        if (is_low(cells[i]))
            for (TargetCell<Dim>& part : parts(cells[i])) part.estimate = cells[i].estimate;
}

} // namespace virial::detail::inline VIRIAL_ISA
