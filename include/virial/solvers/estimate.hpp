#pragma once

// A rough field at each group of targets, which turns a relative tolerance into an allowed error.

#include <virial/core/box.hpp>
#include <virial/parallel/executor.hpp>
#include <virial/physics/pair.hpp>
#include <virial/simd/pack.hpp>
#include <virial/solvers/source_tree.hpp>
#include <virial/solvers/target_tree.hpp>
#include <virial/tree/traverse.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

namespace virial::detail::inline VIRIAL_ISA {

/// Sums monopoles at a wide angle at the centres of some cells. Each pair is softened by its cells'
/// sizes too, which smooths out near neighbours and lowers the result to that at a cell's far edge.
template <int Dim, SofteningPolicy Softening>
void estimate_at(std::span<TargetCell<Dim>> cells, const SourceTree<Dim>& sources,
                 const Softening& softening) {
    using Pack = simd::Pack<double>;
    constexpr std::size_t width = Pack::size;
    struct Lanes {
        PerAxis<Dim, Pack> centre;
        Pack blur2;
        FieldSum<Dim, Pack> sum; // Its depth is the sum of the terms' magnitudes.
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
    }

    const auto accept = [&](std::uint32_t i) {
        return square(sources.cells[i].radius) <=
               centres.distance2(sources.cells[i].multipole.centre) + 4 * square(radii.low);
    };
    const auto add = [&](tree::NodeList list) {
        for (const std::uint32_t i : list) {
            const Point<Dim, Pack> source = broadcast(sources.monopole(i));
            const Pack extent2(square(sources.extent(i)) / 4);
            for (Lanes& lanes : packs) {
                const Separation<Dim, Pack> pair{lanes.centre, source.position};
                Kernel<Pack> kernel =
                    newtonian_kernel(pair.r2 + lanes.blur2 + extent2, simd::ExactRoot{});
                kernel.potential = kernel.force * simd::root(pair.r2);
                attract<true>(lanes.sum, pair, kernel, source.mass);
            }
        }
    };
    tree::traverse(sources.tree.nodes(), tree::root, accept, add, add);

    for (std::size_t i = 0; i < cells.size(); ++i) {
        const FieldSum<Dim, Pack>& sum = packs[i / width].sum;
        const double net =
            std::sqrt(simd::lanes(dot(sum.acceleration, sum.acceleration))[i % width]);
        // Where the terms cancel, what is left is mostly the error of this estimate.
        cells[i].acceleration = (std::max)(net, 0.05 * simd::lane(sum.depth, i % width));
    }
}

/// Sets the `acceleration` of every cell. It is measured for the low cells, whose parts are all
/// groups. Those groups share the value, and higher cells take their parts' lowest.
template <int Dim, SofteningPolicy Softening>
void estimate_accelerations(TargetTree<Dim>& targets, const SourceTree<Dim>& sources,
                            const Softening& softening, const Executor& executor) {
    const auto cells = targets.cells();
    const auto is_group = [](const TargetCell<Dim>& cell) { return cell.parts == 0; };
    const auto is_low = [&](const TargetCell<Dim>& cell) {
        return std::ranges::all_of(targets.parts(cell), is_group);
    };
    if (is_low(cells.back())) estimate_at(cells.last(1), sources, softening);
    executor.for_blocks(cells.size(), 128, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) {
            const auto parts = cells.subspan(cells[i].first_part, cells[i].parts);
            if (!is_low(cells[i]) && std::ranges::any_of(parts, is_low))
                estimate_at(parts, sources, softening);
        }
    });
    for (TargetCell<Dim>& cell : cells) {
        const auto parts = cells.subspan(cell.first_part, cell.parts);
        if (!is_low(cell)) cell.acceleration = (std::numeric_limits<double>::max)();
        for (TargetCell<Dim>& part : parts) {
            if (is_low(cell)) part.acceleration = cell.acceleration;
            cell.acceleration = (std::min)(cell.acceleration, part.acceleration);
        }
    }
}

} // namespace virial::detail::inline VIRIAL_ISA
