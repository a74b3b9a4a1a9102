#pragma once

#include <virial/core/box.hpp>
#include <virial/parallel/executor.hpp>
#include <virial/physics/multipole.hpp>
#include <virial/physics/pair.hpp>
#include <virial/solvers/problem.hpp>
#include <virial/tree/pool.hpp>
#include <virial/tree/tree.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

namespace virial::detail::inline VIRIAL_ISA {

template <int Dim, Precision Real>
void build_tree(tree::Tree<Dim>& tree, const Points<Dim, Real>& points, const Box<Dim>& box,
                std::size_t leaf_size, const Executor& executor) {
    tree.build(
        points.count, [&](std::size_t i) { return points[i].position; }, box, leaf_size, executor);
}

/// The tree of the sources, with the sources in its order and the moments of its cells.
template <int Dim>
struct SourceTree {
    struct Source {
        PerAxis<Dim, double> position;
        double mass;
    };
    struct Cell {
        Multipole<Dim> multipole;
        double radius = 0; ///< No body is farther from the centre of mass.
    };
    struct CellSizes {
        Interval range;
        double mean = 0; ///< Weighted by mass.
    };

    tree::Tree<Dim> tree;
    std::vector<Source> sources;
    std::vector<Cell> cells;
    std::vector<double> sizes; ///< Empty, like `cell_sizes`, if the sources have none.
    std::vector<CellSizes> cell_sizes;

    template <Precision Real>
    void build(const Points<Dim, Real>& points, const Box<Dim>& box, std::size_t leaf_size,
               const Executor& executor) {
        build_tree(tree, points, box, leaf_size, executor);
        const bool sized = !points.size.empty();
        sources.resize(points.count);
        sizes.resize(sized ? points.count : 0);
        executor.for_blocks(points.count, light_block, [&](std::size_t begin, std::size_t end) {
            for (std::size_t place = begin; place < end; ++place) {
                const Point<Dim, double> point = points[tree.point_at(place)];
                sources[place] = {point.position, point.mass};
                if (sized) sizes[place] = point.size;
            }
        });
        tree::resize_pool(cells, tree.nodes().size());
        tree::resize_pool(cell_sizes, sized ? cells.size() : 0);
        tree.upward(executor, [&](std::size_t i) {
            const tree::Node& node = tree.nodes()[i];
            if (node.is_leaf())
                merge(
                    i, node.points.begin, node.points.end,
                    [&](std::size_t j) { return Cell{{sources[j].position, sources[j].mass}}; },
                    [&](std::size_t j) { return CellSizes{{sizes[j], sizes[j]}, sizes[j]}; });
            else
                merge(
                    i, node.first_child, node.first_child + node.children,
                    [&](std::size_t j) { return cells[j]; },
                    [&](std::size_t j) { return cell_sizes[j]; });
        });
    }

    [[nodiscard]] VIRIAL_INLINE Point<Dim, double> source(std::size_t place) const {
        return {sources[place].position, sources[place].mass, sizes.empty() ? 0 : sizes[place]};
    }
    /// A cell as one point, at its centre of mass.
    [[nodiscard]] VIRIAL_INLINE Point<Dim, double> monopole(std::size_t i) const {
        return {cells[i].multipole.centre, cells[i].multipole.mass,
                sizes.empty() ? 0 : cell_sizes[i].mean};
    }

private:
    void merge(std::size_t i, std::size_t begin, std::size_t end, const auto& part,
               const auto& part_sizes) {
        Cell cell{
            Multipole<Dim>::merge(begin, end, [&](std::size_t j) { return part(j).multipole; })};
        for (std::size_t j = begin; j < end; ++j) {
            const Separation<Dim, double> offset{cell.multipole.centre, part(j).multipole.centre};
            cell.radius = (std::max)(cell.radius, std::sqrt(offset.r2) + part(j).radius);
        }
        cell.radius = (std::min)(cell.radius, tree.nodes()[i].side * std::sqrt(double{Dim}));
        cells[i] = cell;
        if (sizes.empty()) return;

        CellSizes merged;
        for (std::size_t j = begin; j < end; ++j) {
            merged.range.include(part_sizes(j).range);
            merged.mean += part(j).multipole.mass / cell.multipole.mass * part_sizes(j).mean;
        }
        merged.mean = std::clamp(merged.mean, merged.range.low, merged.range.high);
        cell_sizes[i] = merged;
    }
};

} // namespace virial::detail::inline VIRIAL_ISA
