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
                tree::Shape shape, const Executor& executor) {
    tree.build(
        points.count, [&](std::size_t i) { return points[i].position; }, box, shape, executor);
}

/// The tree of the sources, with the sources in its order and the moments of its cells.
template <int Dim>
struct SourceTree {

    struct Cell {
        Multipole<Dim> multipole;
        double radius = 0; ///< No body is farther from the centre of mass.
    };
    /// In units of the cell's radius.
    struct Extent {
        float mean = 0;
        float effective =
            0; ///< Larger for a flat cell, whose neglected terms are larger and add up.
    };
    struct CellSizes {
        Interval range;
        double mean = 0; ///< Weighted by mass.
    };

    tree::Tree<Dim> tree;
    /// The arrays of the sources go on for `run` more entries, so that they can be read in whole
    /// runs.
    static constexpr std::size_t run = 16;
    PerAxis<Dim, std::vector<double>> positions;
    std::vector<double> masses;
    std::vector<Cell> cells;
    std::vector<Extent> extents; ///< Of the cells, once measured.
    std::vector<double> sizes;   ///< Empty, like `cell_sizes`, if the sources have none.
    std::vector<CellSizes> cell_sizes;

    template <Precision Real>
    void build(const Points<Dim, Real>& points, const Box<Dim>& box, tree::Shape shape,
               const Executor& executor) {
        build_tree(tree, points, box, shape, executor);
        const bool sized = !points.size.empty();
        for (auto& axis : positions.values) axis.resize(points.count + run);
        masses.resize(points.count + run);
        sizes.resize(sized ? points.count + run : 0);
        executor.for_blocks(points.count, light_block, [&](std::size_t begin, std::size_t end) {
            for (std::size_t place = begin; place < end; ++place) {
                points.prefetch_input(tree.point_at((std::min)(place + 24, end - 1)));
                const Point<Dim, double> point = points[tree.point_at(place)];
                for (int k = 0; k < Dim; ++k) positions[k][place] = point.position[k];
                masses[place] = point.mass;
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
                    [&](std::size_t j) { return Cell{{position(j), masses[j]}}; },
                    [&](std::size_t j) { return CellSizes{{sizes[j], sizes[j]}, sizes[j]}; });
            else
                merge(
                    i, node.first_child, node.first_child + node.children,
                    [&](std::size_t j) { return cells[j]; },
                    [&](std::size_t j) { return cell_sizes[j]; });
        });
    }

    /// Sets the extent of each cell: the mass-weighted mean of its bodies' distances to this power,
    /// as a distance. The first term that an expansion of that order neglects scales with it.
    void measure_extents(int power, const Executor& executor) {
        tree::resize_pool(extents, cells.size());
        tree.upward(executor, [&](std::size_t i) {
            const tree::Node& node = tree.nodes()[i];
            const Cell& cell = cells[i];
            extents[i] = {};
            if (cell.radius == 0) return;
            const double per_area = 1 / square(cell.radius);
            double sum = 0;
            const auto add = [&](const PerAxis<Dim, double>& centre, double mass, double extent) {
                const double x2 =
                    (Separation<Dim, double>{cell.multipole.centre, centre}.r2 + square(extent)) *
                    per_area;
                double term = power % 2 == 0 ? mass : mass * std::sqrt(x2);
                for (int n = 2; n <= power; n += 2) term *= x2;
                sum += term;
            };
            if (node.is_leaf())
                for (std::size_t j = node.points.begin; j < node.points.end; ++j)
                    add(position(j), masses[j], 0);
            for (std::size_t j = node.first_child; j < node.first_child + node.children; ++j)
                add(cells[j].multipole.centre, cells[j].multipole.mass,
                    cells[j].radius * extents[j].mean);
            const float mean = std::pow(static_cast<float>(sum / cell.multipole.mass) + 1e-37F,
                                        1.0F / static_cast<float>(power));
            extents[i] = {mean,
                          mean * static_cast<float>(1 + 0.5 * flatness(cell.multipole.spread))};
        });
    }

    [[nodiscard]] VIRIAL_INLINE double extent(std::size_t i) const {
        return cells[i].radius * extents[i].effective;
    }

    [[nodiscard]] VIRIAL_INLINE PerAxis<Dim, double> position(std::size_t place) const {
        PerAxis<Dim, double> x;
        VIRIAL_UNROLL
        for (int k = 0; k < Dim; ++k) x[k] = positions[k][place];
        return x;
    }
    [[nodiscard]] VIRIAL_INLINE Point<Dim, double> source(std::size_t place) const {
        return {position(place), masses[place], sizes.empty() ? 0 : sizes[place]};
    }
    /// A cell as one point, at its centre of mass.
    [[nodiscard]] VIRIAL_INLINE Point<Dim, double> monopole(std::size_t i) const {
        return {cells[i].multipole.centre, cells[i].multipole.mass,
                sizes.empty() ? 0 : cell_sizes[i].mean};
    }

private:
    /// 1 for bodies in a plane, falling to 0 as the cell fills out.
    static double flatness(Symmetric<Dim, double> s) {
        if constexpr (Dim == 3) {
            const double scale = 3 / (s.trace() + 1e-300);
            for (double& entry : s.entries.values) entry *= scale;
            const double determinant = s(0, 0) * (s(1, 1) * s(2, 2) - square(s(1, 2))) -
                                       s(0, 1) * (s(0, 1) * s(2, 2) - s(1, 2) * s(0, 2)) +
                                       s(0, 2) * (s(0, 1) * s(1, 2) - s(1, 1) * s(0, 2));
            return std::clamp(1 - 20 * determinant, 0.0, 1.0);
        }
        return 1;
    }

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
