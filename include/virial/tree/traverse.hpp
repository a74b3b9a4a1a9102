#pragma once

#include <virial/simd/distribute.hpp>
#include <virial/simd/pack.hpp>
#include <virial/tree/tree.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>

namespace virial::detail::tree::inline VIRIAL_ISA {

/// The verdict that a node is to be replaced by its children. Any other names a list.
inline constexpr int opened = 0;

/// The most nodes that `traverse` judges, and hands over, at once.
inline constexpr std::size_t round_size = 64;
inline constexpr std::size_t batch_size = 320;

/// Nodes, sorted by their verdicts from 1 to `Kinds`.
template <std::size_t Kinds>
struct Batch {
    std::array<std::array<std::uint32_t, batch_size + simd::overrun>, Kinds> lists;
    std::array<std::uint32_t*, Kinds + 1> ends;

    [[nodiscard]] NodeList operator[](int verdict) const {
        const auto i = static_cast<std::size_t>(verdict);
        return {lists[i - 1].data(), ends[i]};
    }
};

/// Covers the points of the `start` nodes once. `judge(indices, waiting)` reads the `records` of a
/// pack's worth of nodes, and gives each a verdict up to `kinds`. It must not open a leaf. Were it
/// to open all others in this round, a binary tree would have at most `waiting` nodes in hand.
/// `take(batch)` gets the nodes that were not opened.
template <std::size_t Kinds>
VIRIAL_INLINE void traverse(std::span<const Node> nodes, const auto* records, NodeList start,
                            std::size_t kinds,
                            const std::invocable<const std::uint32_t*, std::size_t> auto& judge,
                            const std::invocable<const Batch<Kinds>&> auto& take) {
    constexpr std::size_t width = simd::width<double>;
    constexpr std::size_t fan = 8;
    // Beyond this many pending nodes the walk is depth first, which bounds their number.
    constexpr std::size_t wide_limit = 1024;
    std::array<std::uint32_t, wide_limit + round_size + 3 * max_depth + simd::overrun> pending;
    Batch<Kinds> batch;
    std::uint32_t*& top = batch.ends[opened] = pending.data();
    const auto pending_count = [&] { return static_cast<std::size_t>(top - pending.data()); };

    for (bool done = false; !done;) {
        VIRIAL_UNROLL_ALL
        for (std::size_t i = 0; i < Kinds; ++i) batch.ends[i + 1] = batch.lists[i].data();
        for (std::size_t listed = 0; !done && listed + round_size + fan <= batch_size;) {
            std::array<std::uint32_t, round_size + fan + simd::overrun> round;
            const std::size_t room = pending_count() < wide_limit ? round_size : 2;
            std::size_t count = 0;
            while (top != pending.data() && count < room) {
                const Node& node = nodes[*--top];
                for (std::uint32_t child = 0; child < fan; ++child)
                    round[count + child] = node.first_child + child;
                count += node.children;
                VIRIAL_PREFETCH(&nodes[node.first_child]);
                VIRIAL_PREFETCH(records + node.first_child);
                VIRIAL_PREFETCH(records + node.first_child + 1);
            }
            const std::size_t fresh = (std::min)(start.size(), room - (std::min)(room, count));
            std::copy_n(start.data(), fresh, &round[count]);
            start = start.subspan(fresh);
            count += fresh;
            std::fill_n(&round[count], width, 0);

            const std::size_t before = pending_count();
            const std::size_t waiting = start.size() + listed + 2 * (before + count);
            alignas(simd::Pack<double>) std::array<double, round_size + fan + simd::overrun>
                verdicts;
            for (std::size_t i = 0; i < count; i += width)
                simd::store(&verdicts[i], judge(&round[i], waiting));
            simd::distribute(round.data(), verdicts.data(), count,
                             std::span{batch.ends}.first(kinds + 1));
            listed += count - (pending_count() - before);
            done = pending_count() == 0 && start.empty();
        }
        // Whole packs of each list can be read.
        for (std::uint32_t* end : std::span{batch.ends}.subspan(1, kinds))
            std::fill_n(end, simd::overrun, 0);
        take(batch);
    }
}

} // namespace virial::detail::tree::inline VIRIAL_ISA
