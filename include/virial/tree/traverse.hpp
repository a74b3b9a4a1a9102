#pragma once

#include <virial/tree/tree.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace virial::detail::tree {

using NodeList = std::span<const std::uint32_t>;

/// The most nodes that `traverse` hands over at once.
inline constexpr std::size_t batch_size = 192;

/// The list that holds only the root.
inline constexpr std::array<std::uint32_t, 1> root{0};

/// Covers the points of the `start` nodes once. A node where `accept(index)` holds goes to
/// `take_accepted`; any other is opened, or goes to `take_leaves` if it is a leaf. Both get batches
/// of indices.
void traverse(std::span<const Node> nodes, NodeList start,
              const std::predicate<std::uint32_t> auto& accept,
              const std::invocable<NodeList> auto& take_accepted,
              const std::invocable<NodeList> auto& take_leaves) {
    constexpr std::size_t fan = 8;
    constexpr std::size_t round_size = 32;
    // Beyond this many pending nodes the walk is depth first, which bounds their number.
    constexpr std::size_t wide_limit = 1024;
    std::array<std::uint32_t, batch_size> accepted;
    std::array<std::uint32_t, batch_size> leaves;
    std::array<std::uint32_t, wide_limit + 3 * max_depth> pending;
    std::size_t accepted_count = 0;
    std::size_t leaf_count = 0;
    std::size_t pending_count = 0;

    // The outcomes are close to random, so every list is written and only the counts depend on
    // them: there is no branch to mispredict.
    const auto sort = [&](std::uint32_t i) VIRIAL_INLINE_LAMBDA {
        const auto taken = static_cast<std::size_t>(accept(i));
        const auto leaf = static_cast<std::size_t>(nodes[i].is_leaf());
        accepted[accepted_count] = leaves[leaf_count] = pending[pending_count] = i;
        accepted_count += taken;
        leaf_count += leaf & ~taken;
        pending_count += 1 - (leaf | taken);
    };
    for (bool done = false; !done;) {
        // Several nodes are taken in each round, so that their tests overlap.
        std::array<std::uint32_t, round_size + fan> round;
        std::size_t count = 0;
        while (pending_count > 0 && count + 2 <= (pending_count < wide_limit ? round_size : 2)) {
            const Node& opened = nodes[pending[--pending_count]];
            for (std::uint32_t child = 0; child < fan; ++child)
                round[count + child] = opened.first_child + child;
            count += opened.children;
        }
        for (; count < round_size && pending_count == 0 && !start.empty(); start = start.subspan(1))
            round[count++] = start.front();
        for (std::size_t i = 0; i < count; ++i) sort(round[i]);

        done = pending_count == 0 && start.empty();
        if (done || accepted_count + round.size() > batch_size)
            take_accepted(NodeList{accepted.data(), std::exchange(accepted_count, 0)});
        if (done || leaf_count + round.size() > batch_size)
            take_leaves(NodeList{leaves.data(), std::exchange(leaf_count, 0)});
    }
}

} // namespace virial::detail::tree
