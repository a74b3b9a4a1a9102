#pragma once

#include <virial/tree/tree.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>

namespace virial::detail::tree {

using NodeList = std::span<const std::uint32_t>;

/// The most nodes that `traverse` hands over at once.
inline constexpr std::size_t batch_size = 128;

/// Covers the points once with nodes. A node where `accept(index)` holds goes to `take_accepted`;
/// any other is opened, or goes to `take_leaves` if it is a leaf. Both get batches of indices.
void traverse(std::span<const Node> nodes, const std::predicate<std::uint32_t> auto& accept,
              const std::invocable<NodeList> auto& take_accepted,
              const std::invocable<NodeList> auto& take_leaves) {
    constexpr std::size_t fan = 8;
    std::array<std::uint32_t, batch_size> accepted;
    std::array<std::uint32_t, batch_size> leaves;
    std::array<std::uint32_t, fan * max_depth> pending;
    std::size_t accepted_count = 0;
    std::size_t leaf_count = 0;
    std::size_t pending_count = 0;

    for (std::uint32_t first = 0, last = 1;;) {
        // The outcomes are close to random, so every list is written and only the counts depend
        // on them: there is no branch to mispredict.
        for (std::uint32_t i = first; i < last; ++i) {
            const auto taken = static_cast<std::size_t>(accept(i));
            const auto leaf = static_cast<std::size_t>(nodes[i].is_leaf());
            accepted[accepted_count] = leaves[leaf_count] = pending[pending_count] = i;
            accepted_count += taken;
            leaf_count += leaf & ~taken;
            pending_count += 1 - (leaf | taken);
        }
        const bool done = pending_count == 0;
        if (done || accepted_count + fan > batch_size)
            take_accepted(NodeList{accepted.data(), std::exchange(accepted_count, 0)});
        if (done || leaf_count + fan > batch_size)
            take_leaves(NodeList{leaves.data(), std::exchange(leaf_count, 0)});
        if (done) return;
        const Node& opened = nodes[pending[--pending_count]];
        first = opened.first_child;
        last = first + opened.children;
    }
}

} // namespace virial::detail::tree
