#pragma once

#include <virial/cuda/build.hpp>
#include <virial/cuda/packed.hpp>
#include <virial/physics/multipole.hpp>
#include <virial/solvers/cell.hpp>
#include <virial/solvers/scale.hpp>

#include <cstddef>

namespace virial::detail::inline VIRIAL_ISA::gpu::inline VIRIAL_BACK_END {

/// All that a walk reads of a cell, with what it needs for its verdict first.
template <int Dim, Precision Work>
struct alignas(16) Cell {
    tree::Range points;
    Index first_child; ///< 0 for a leaf.
    Index next;        ///< Where a walk goes on after this cell, or 0 at the end.
    PerAxis<Dim, Work> centre;
    Work mass;
    PerAxis<Dim, Work> centre_rest; ///< What float rounds away.
    Work radius;
    Work extent;
    Quadrupole<Dim, Work> quadrupole;
    Work least_size;
    Work largest_size;
    Work mean_size;
    Work mean_distance;
};

/// Links the cells from the root down, so that a walk needs no stack.
template <int Dim>
void link_cells(Device& device, const Octree<Dim>& tree, Cell<Dim, double>* cells) {
    const tree::Node* const nodes = tree.nodes.data();
    for (std::size_t level = 0; level + 1 < tree.levels.size(); ++level) {
        const Index first = tree.levels[level];
        device.for_each(tree.levels[level + 1] - first, [=] VIRIAL_ITEM(Index i) {
            const tree::Node node = nodes[first + i];
            Cell<Dim, double>& cell = cells[first + i];
            cell.points = node.points;
            cell.first_child = node.is_leaf() ? 0 : node.first_child;
            if (first == 0) cell.next = 0;
            for (Index j = 1; j <= node.children; ++j)
                cells[node.first_child + j - 1].next =
                    j < node.children ? node.first_child + j : cell.next;
        });
    }
}

template <int Dim>
VIRIAL_ITEM void measure_cell(const tree::Node& node, const Packed<Dim, double>& bodies,
                              const Cell<Dim, double>* cells, Cell<Dim, double>& cell) {
    using Part = Measures<Dim, double>;
    const auto body = [&](std::size_t j) {
        return bodies.at(node.points.begin + static_cast<Index>(j));
    };
    const Cell<Dim, double>* const children = cells + node.first_child;
    const auto measures_of_body = [&](std::size_t j) {
        return Part::of_body(body(j).position, body(j).mass);
    };
    const auto measures_of_child = [&](std::size_t j) {
        const Cell<Dim, double>& child = children[j];
        return Part{{child.centre, child.mass, child.quadrupole.spread()},
                    child.radius,
                    child.mean_distance};
    };
    const Part whole =
        node.points.size() <= most_measured_bodies
            ? Part::template of_parts<true>(node.points.size(), measures_of_body, node.side)
            : Part::template of_parts<false>(node.children, measures_of_child, node.side);
    cell.centre = whole.multipole.centre;
    cell.mass = whole.multipole.mass;
    cell.radius = whole.radius;
    cell.extent = whole.extent();
    cell.quadrupole = Quadrupole<Dim, double>::of(whole.multipole.spread);
    cell.mean_distance = whole.mean_distance;

    CellSizes sizes = CellSizes::of_body(0);
    if (bodies.sizes != nullptr && node.is_leaf())
        sizes = CellSizes::of_parts(
            0, node.points.size(), [&](std::size_t j) { return CellSizes::of_body(body(j).size); },
            [&](std::size_t j) { return body(j).mass / cell.mass; });
    else if (bodies.sizes != nullptr)
        sizes = CellSizes::of_parts(
            0, node.children,
            [&](std::size_t j) {
                return CellSizes{{children[j].least_size, children[j].largest_size},
                                 children[j].mean_size};
            },
            [&](std::size_t j) { return children[j].mass / cell.mass; });
    cell.least_size = sizes.range.low;
    cell.largest_size = sizes.range.high;
    cell.mean_size = sizes.mean;
}

/// Measures the cells from the leaves up.
template <int Dim>
void measure_cells(Device& device, const Octree<Dim>& tree, const Packed<Dim, double>& bodies,
                   Cell<Dim, double>* cells) {
    const tree::Node* const nodes = tree.nodes.data();
    for (std::size_t level = tree.levels.size() - 1; level-- > 0;) {
        const Index first = tree.levels[level];
        device.for_each(tree.levels[level + 1] - first, [=] VIRIAL_ITEM(Index i) {
            measure_cell(nodes[first + i], bodies, cells, cells[first + i]);
        });
    }
}

template <int Dim>
void round_cells(Device& device, const Cell<Dim, double>* cells, std::size_t count,
                 const Scale& scale, Cell<Dim, float>* rounded) {
    device.for_each(count, [=] VIRIAL_ITEM(Index i) {
        const Cell<Dim, double> from = cells[i];
        const auto times = [](double value, double factor) {
            return static_cast<float>(value * factor);
        };
        Cell<Dim, float> to{};
        to.points = from.points;
        to.first_child = from.first_child;
        to.next = from.next;
        for (int k = 0; k < Dim; ++k) {
            to.centre[k] = times(from.centre[k], scale.length);
            to.centre_rest[k] =
                static_cast<float>(from.centre[k] * scale.length - opaque(to.centre[k]));
        }
        to.mass = times(from.mass, scale.mass);
        to.radius = times(from.radius, scale.length);
        to.extent = times(from.extent, scale.length);
        for (int e = 0; e < Symmetric<Dim, float>::count; ++e)
            to.quadrupole.tensor.entries[e] =
                times(from.quadrupole.tensor.entries[e], square(scale.length));
        to.quadrupole.half_trace = times(from.quadrupole.half_trace, square(scale.length));
        to.least_size = times(from.least_size, 1);
        to.largest_size = times(from.largest_size, 1);
        to.mean_size = times(from.mean_size, 1);
        rounded[i] = to;
    });
}

} // namespace virial::detail::inline VIRIAL_ISA::gpu::inline VIRIAL_BACK_END
