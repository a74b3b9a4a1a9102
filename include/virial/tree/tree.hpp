#pragma once

#include <virial/core/box.hpp>
#include <virial/core/number.hpp>
#include <virial/parallel/executor.hpp>
#include <virial/parallel/reduce.hpp>
#include <virial/tree/block.hpp>
#include <virial/tree/coordinates.hpp>
#include <virial/tree/keys.hpp>
#include <virial/tree/node.hpp>
#include <virial/tree/pool.hpp>
#include <virial/tree/sort.hpp>
#include <virial/tree/split.hpp>

#include <algorithm>
#include <array>

#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace virial::detail::tree::inline VIRIAL_ISA {

/// Whether a cube is split into its quadrants or octants at once, or one axis at a time. Halves
/// end in blocks, which are cut into full leaves.
enum class Split { octants, halves };

/// Gives the position of the point with an index, and can be told that it will soon be asked.
template <class F, int Dim>
concept Locator = requires(const F& position, std::size_t index) {
    { position(index) } -> std::same_as<PerAxis<Dim, double>>;
    position.prefetch(index);
};

/// Nodes lie in one array with siblings side by side: level by level, and then block by block.
template <int Dim>
    requires Dimension<Dim>
class Tree {
public:
    /// Builds the tree of `count` > 0 points, all within `box`.
    void build(std::size_t count, const Locator<Dim> auto& position, const Box<Dim>& box,
               Split split, const Executor& executor) {
        axes_ = split == Split::octants ? Dim : 1;
        entries_.resize(count);
        for (auto& axis : coordinates_.values) axis.resize(count + padding);
        const std::size_t capacity = nodes_.capacity();
        nodes_.assign(1, {.points = {0, static_cast<std::uint32_t>(count)}});
        sort(
            nodes_[0], box, position,
            [](std::size_t place) { return static_cast<std::uint32_t>(place); }, executor);

        depth_ = 0;
        for (std::size_t begin = 0; begin < nodes_.size(); ++depth_) {
            level_begin_[depth_] = begin;
            const std::size_t end = nodes_.size();
            split_level(begin, end, position, split == Split::octants ? leaf_size() : block_size,
                        executor);
            begin = end;
        }
        level_begin_[depth_] = nodes_.size();
        copy_coordinates(position, executor);
        if (split == Split::halves) split_blocks(executor);
        if (nodes_.capacity() != capacity) reserve_margin(nodes_, nodes_.size());
    }

    /// Appends the nodes and the coordinates of another tree, whose root no node leads to.
    void graft(const Tree& other) {
        const auto first_node = static_cast<std::uint32_t>(nodes_.size());
        const auto first_place = static_cast<std::uint32_t>(entries_.size());
        append_to_pool(nodes_, first_node, other.nodes_);
        for (Node& node : std::span{nodes_}.subspan(first_node)) {
            node.points = {first_place + node.points.begin, first_place + node.points.end};
            node.first_child += first_node;
        }
        for (int k = 0; k < Dim; ++k)
            append_to_pool(coordinates_[k], first_place, other.coordinates_[k]);
    }

    /// The points that it was built of.
    [[nodiscard]] std::size_t size() const { return entries_.size(); }
    [[nodiscard]] std::span<const Node> nodes() const { return nodes_; }
    [[nodiscard]] const Coordinates<Dim>& coordinates() const { return coordinates_; }
    /// Nodes with more points than this have children.
    [[nodiscard]] std::uint32_t leaf_size() const { return axes_ == 1 ? full_leaf : 20; }
    /// The index of the point at a place in the tree's order.
    [[nodiscard]] std::size_t point_at(std::size_t place) const {
        return index_of(entries_[place]);
    }

    /// The nodes from `level_begin(depth())` on lie in blocks.
    [[nodiscard]] std::size_t depth() const { return depth_; }
    [[nodiscard]] std::size_t level_begin(std::size_t level) const { return level_begin_[level]; }

private:
    static void for_nodes(std::size_t first, std::size_t last, const Executor& executor,
                          const auto& visit) {
        executor.for_blocks(last - first, 128, [&](std::size_t begin, std::size_t end) {
            for (std::size_t i = first + begin; i < first + end; ++i) visit(i);
        });
    }

    void copy_coordinates(const auto& position, const Executor& executor) {
        executor.for_blocks(entries_.size(), light_block, [&](std::size_t begin, std::size_t end) {
            for (std::size_t place = begin; place < end; ++place) {
                position.prefetch(point_at((std::min)(place + 32, end - 1)));
                const PerAxis<Dim, double> x = position(point_at(place));
                VIRIAL_UNROLL
                for (int k = 0; k < Dim; ++k) coordinates_[k][place] = x[k];
            }
        });
    }

    void split_blocks(const Executor& executor) {
        const std::size_t top = nodes_.size();
        std::size_t total = top;
        for (Node& node : nodes_) {
            if (!node.is_leaf()) continue;
            node.first_child = static_cast<std::uint32_t>(total);
            total += nodes_under(node.points.size());
        }
        resize_pool(nodes_, total);
        for_nodes(0, top, executor, [&](std::size_t i) {
            if (!nodes_[i].is_leaf() || nodes_[i].points.size() <= full_leaf) return;
            Block<Dim>{coordinates_, entries_, nodes_[i].points}.split(nodes_, nodes_[i]);
        });
    }

    void split_level(std::size_t first, std::size_t last, const auto& position,
                     std::size_t leaf_size, const Executor& executor) {
        const auto is_large = [](const Node& node) {
            return node.points.size() > Sorter::in_place_limit;
        };
        for (std::size_t i = first; i < last; ++i)
            if (is_large(nodes_[i])) resolve(nodes_[i], position, executor);
        for_nodes(first, last, executor, [&](std::size_t i) {
            Node& node = nodes_[i];
            if (node.points.size() <= leaf_size) return;
            if (!is_large(node)) resolve(node, position, executor);
            splitter().for_children(node, [&](const Node& /*child*/) { ++node.children; });
        });

        std::size_t total = last;
        for (std::size_t i = first; i < last; ++i) {
            nodes_[i].first_child = static_cast<std::uint32_t>(total);
            total += nodes_[i].children;
        }
        resize_pool(nodes_, total);
        for_nodes(first, last, executor, [&](std::size_t i) {
            std::size_t next = nodes_[i].first_child;
            if (!nodes_[i].is_leaf())
                splitter().for_children(nodes_[i],
                                        [&](const Node& child) { nodes_[next++] = child; });
        });
    }

    [[nodiscard]] Splitter<Dim> splitter() const { return {entries_.data(), axes_, depth_}; }

    /// Shrinks a cell until its points lie in different children, with new keys if need be.
    void resolve(Node& node, const auto& position, const Executor& executor) {
        if (splitter().key_difference(node) == 0) {
            const auto index_at = [&](std::size_t place) { return index_of(entries_[place]); };
            const Box<Dim> box = reduce_blocks(
                executor, node.points.size(), light_block,
                [&](std::size_t begin, std::size_t end) {
                    Box<Dim> part;
                    for (std::size_t i = begin; i < end; ++i)
                        part.include(position(index_at(node.points.begin + i)));
                    return part;
                },
                [](Box<Dim>& whole, const Box<Dim>& part) { whole.include(part); });
            sort(node, box, position, index_at, executor);
        }
        splitter().shrink(node);
    }

    /// Makes the node the cube around `box`, and orders its points by their keys in that cube.
    void sort(Node& node, const Box<Dim>& box, const auto& position, const auto& index_at,
              const Executor& executor) {
        const Grid<Dim> grid{box};
        const std::size_t first = node.points.begin;
        executor.for_blocks(
            node.points.size(), light_block, [&](std::size_t begin, std::size_t end) {
                for (std::size_t place = first + begin; place < first + end; ++place) {
                    const std::uint32_t index = index_at(place);
                    entries_[place] = grid.entry(position(index), index);
                }
            });
        // The coordinates are copied only once the order is known.
        sorter_.sort(std::span{entries_}.subspan(first, node.points.size()),
                     std::span{coordinates_[0]}.subspan(first, node.points.size()), executor);
        node.side = grid.side();
        node.shared = 0;
    }

    std::vector<Entry> entries_;
    Coordinates<Dim> coordinates_;
    std::vector<Node> nodes_;
    std::array<std::size_t, max_depth + 1> level_begin_{};
    std::size_t depth_ = 0;
    int axes_ = Dim; ///< Of one split.
    Sorter sorter_;
};

} // namespace virial::detail::tree::inline VIRIAL_ISA
