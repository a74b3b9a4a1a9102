#pragma once

#include <virial/core/box.hpp>
#include <virial/cuda/device.hpp>
#include <virial/solvers/problem.hpp>
#include <virial/tree/keys.hpp>
#include <virial/tree/node.hpp>
#include <virial/tree/split.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace virial::detail::inline VIRIAL_ISA::gpu::inline VIRIAL_BACK_END {

inline constexpr Index leaf_size = 16;

/// A tree of quadrants or octants, built a level at a time. Siblings lie side by side.
template <int Dim>
struct Octree {
    Buffer<tree::Entry> entries;
    Buffer<tree::Node> nodes;
    std::vector<Index> levels; ///< Where each starts among the nodes, and where the last ends.

    /// For at least one point, all in a cube of this side.
    template <Precision Real>
    void build(Device& device, const Points<Dim, Real>& points, double side) {
        tree::Entry* const order = entries.room(points.count);
        device.for_each(points.count, [=] VIRIAL_ITEM(Index i) { order[i] = i; });
        const tree::Node root{.points = {0, static_cast<Index>(points.count)}, .side = side};
        transfer(nodes.room(1 + points.count / 4), &root, 1, device.stream);
        levels = {0, 1};
        for (;;) {
            const tree::Splitter<Dim> splitter{order, Dim, levels.size() - 2};
            const Index first = levels[splitter.depth];
            const Index count = levels.back() - first;
            make_keys(device, points, splitter, nodes.data() + first, count);
            const Index children = split(device, splitter, first, count);
            if (children == 0) return;
            levels.push_back(levels.back() + children);
        }
    }

    /// Sorts the points of each cell whose keys do not tell them apart, by new keys in the cube
    /// around them. At first, that is the root.
    template <Precision Real>
    void make_keys(Device& device, const Points<Dim, Real>& points,
                   const tree::Splitter<Dim>& splitter, tree::Node* level, Index count) {
        Index* const offset = offsets_.room(count + 1);
        device.for_each(count, [=] VIRIAL_ITEM(Index i) {
            const tree::Node& node = level[i];
            const bool is_due = node.points.size() > leaf_size && node.side > 0 &&
                                splitter.key_difference(node) == 0;
            offset[i] = is_due ? node.points.size() : 0;
        });
        const Index total = device.scan(offset, count);
        if (total == 0) return;

        // The points of all those cells are sorted at once, with their cell leading the key.
        Index* const number = numbers_.room(count + 1);
        device.for_each(
            count, [=] VIRIAL_ITEM(Index i) { number[i] = offset[i + 1] > offset[i] ? 1 : 0; });
        Box<Dim>* const box = boxes_.room(device.scan(number, count));
        std::uint64_t* const key = keys_.room(total);
        Index* const index = indices_.room(total);
        tree::Entry* const order = entries.data();
        device.for_each(total, [=] VIRIAL_ITEM(Index j) {
            const auto i =
                static_cast<Index>(std::partition_point(offset, offset + count,
                                                        [=](Index first) { return first <= j; }) -
                                   offset - 1);
            key[j] = i;
            index[j] = tree::index_of(order[level[i].points.begin + j - offset[i]]);
        });
        device.reduce_runs(
            key, total,
            [=] VIRIAL_ITEM(Index j) {
                Box<Dim> one;
                one.include(points[index[j]].position);
                return one;
            },
            box);
        device.for_each(total, [=] VIRIAL_ITEM(Index j) {
            const tree::Grid<Dim> grid{box[number[key[j]]]};
            key[j] =
                key[j] << tree::key_bits | tree::key_of(grid.entry(points[index[j]].position, 0));
        });
        device.stable_sort(key, index, total);
        device.for_each(total, [=] VIRIAL_ITEM(Index j) {
            const std::uint64_t i = key[j] >> tree::key_bits;
            order[level[i].points.begin + j - offset[i]] = key[j] << tree::index_bits | index[j];
            if (j != offset[i]) return;
            level[i].side = box[number[i]].longest_side();
            level[i].shared = 0;
        });
    }

    /// Appends the children of a level, and returns their number.
    Index split(Device& device, const tree::Splitter<Dim>& splitter, Index first, Index count) {
        Index* const offset = offsets_.data();
        tree::Node* all = nodes.data();
        device.for_each(count, [=] VIRIAL_ITEM(Index i) {
            tree::Node node = all[first + i];
            std::uint8_t children = 0;
            if (node.points.size() > leaf_size) {
                splitter.shrink(node);
                splitter.for_children(node, [&](const tree::Node& /*child*/) { ++children; });
            }
            offset[i] = node.children = children;
            all[first + i] = node;
        });
        const Index children = device.scan(offset, count);
        const Index end = first + count;
        all = nodes.room(std::size_t{end} + children, end, device.stream);
        device.for_each(count, [=] VIRIAL_ITEM(Index i) {
            Index next = all[first + i].first_child = end + offset[i];
            if (const tree::Node node = all[first + i]; !node.is_leaf())
                splitter.for_children(node, [&](const tree::Node& child) { all[next++] = child; });
        });
        return children;
    }

private:
    Buffer<Index> offsets_;
    Buffer<Index> numbers_;
    Buffer<Index> indices_;
    Buffer<std::uint64_t> keys_;
    Buffer<Box<Dim>> boxes_;
};

} // namespace virial::detail::inline VIRIAL_ISA::gpu::inline VIRIAL_BACK_END
