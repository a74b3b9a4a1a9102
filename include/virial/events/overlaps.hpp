#pragma once

#include <virial/core/box.hpp>
#include <virial/events/event.hpp>
#include <virial/parallel/executor.hpp>
#include <virial/tree/tree.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace virial::detail::inline VIRIAL_ISA {

/// Finds the boxes that overlap, among pairs of which one is massive.
template <int Dim>
class Overlaps {
public:
    struct Item {
        Box<Dim> box;
        std::uint32_t index;
        bool massive;
    };

    std::vector<Item> items;

    /// The pairs of indices, in an order that depends on the items alone.
    std::span<const IndexPair> find(const Executor& executor) {
        pairs_.clear();
        sorted_.clear();
        for (std::size_t i = 0; i < items.size() && sorted_.size() <= few; ++i)
            if (items[i].massive) sorted_.push_back(items[i]);
        if (sorted_.size() > few) {
            build(executor);
            within(0);
        } else {
            for (const Item& item : items)
                for (const Item& other : sorted_)
                    if (!item.massive || other.index < item.index) test(item, other);
        }
        return pairs_;
    }

private:
    static constexpr std::size_t few = 32;

    struct Middles {
        const Item* items;

        PerAxis<Dim, double> operator()(std::size_t i) const { return items[i].box.middle(); }
        void prefetch([[maybe_unused]] std::size_t i) const { VIRIAL_PREFETCH(items + i); }
    };

    VIRIAL_INLINE static bool meet(const Item& a, const Item& b) {
        bool all = a.massive || b.massive;
        VIRIAL_UNROLL
        for (int k = 0; k < Dim; ++k) {
            all &= a.box.axes[k].low <= b.box.axes[k].high;
            all &= b.box.axes[k].low <= a.box.axes[k].high;
        }
        return all;
    }

    VIRIAL_INLINE void test(const Item& a, const Item& b) {
        if (meet(a, b)) [[unlikely]]
            pairs_.emplace_back(a.index, b.index);
    }

    void build(const Executor& executor) {
        Box<Dim> all;
        for (const Item& item : items) all.include(item.box.middle());
        tree_.build(items.size(), Middles{items.data()}, all, tree::Split::halves, executor);
        sorted_.resize(items.size());
        for (std::size_t place = 0; place < items.size(); ++place)
            sorted_[place] = items[tree_.point_at(place)];
        cells_.resize(tree_.nodes().size());
    }

    [[nodiscard]] std::span<const Item> items_of(const tree::Node& node) const {
        return std::span{sorted_}.subspan(node.points.begin, node.points.size());
    }

    /// Also measures the cell.
    void within(std::size_t cell) {
        const tree::Node& node = tree_.nodes()[cell];
        Item whole{{}, 0, false};
        const auto include = [&](const Item& part) {
            whole.box.include(part.box);
            whole.massive |= part.massive;
        };
        for (std::size_t child = node.first_child; child < node.first_child + node.children;
             ++child) {
            within(child);
            include(cells_[child]);
            for (std::size_t other = node.first_child; other < child; ++other) across(child, other);
        }
        if (node.is_leaf())
            for (const Item& item : items_of(node)) {
                include(item);
                for (const Item* other = items_of(node).data(); other < &item; ++other)
                    test(item, *other);
            }
        cells_[cell] = whole;
    }

    void across(std::size_t a, std::size_t b) {
        if (!meet(cells_[a], cells_[b])) return;
        const auto nodes = tree_.nodes();
        if (nodes[a].points.size() < nodes[b].points.size()) std::swap(a, b);
        for (std::size_t child = 0; child < nodes[a].children; ++child)
            across(nodes[a].first_child + child, b);
        if (!nodes[a].is_leaf()) return;
        for (const Item& item : items_of(nodes[a]))
            if (meet(item, cells_[b]))
                for (const Item& other : items_of(nodes[b])) test(item, other);
    }

    tree::Tree<Dim> tree_;
    std::vector<Item> sorted_;
    std::vector<Item> cells_;
    std::vector<IndexPair> pairs_;
};

} // namespace virial::detail::inline VIRIAL_ISA
