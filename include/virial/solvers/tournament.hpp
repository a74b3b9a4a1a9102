#pragma once

#include <virial/core/number.hpp>
#include <virial/parallel/executor.hpp>

#include <algorithm>
#include <cstddef>

namespace virial::detail {

/// The fewest and the most bodies in a tile.
inline constexpr std::size_t min_tile = 128;
inline constexpr std::size_t max_tile = 512;

struct Span {
    std::size_t begin;
    std::size_t end;
};

/// Tiles meet as the players of a round-robin tournament do: no tile is in two pairs of one round,
/// so threads need no locks, and each sum is formed in one fixed order.
void play_rounds(const auto& tiles, std::size_t count, const Executor& executor) {
    const std::size_t players =
        round_up(divide_up(count, std::clamp(count / 16, min_tile, max_tile)), 4);
    const std::size_t packs = divide_up(count, tiles.width);
    const auto tile = [&](std::size_t i) {
        return Span{packs * i / players * tiles.width,
                    (std::min)(count, packs * (i + 1) / players * tiles.width)};
    };
    executor.for_each(players, [&](std::size_t i) { tiles.triangle(tile(i)); });
    const std::size_t rounds = players - 1;
    for (std::size_t round = 0; round < rounds; ++round)
        executor.for_each(players / 2, [&](std::size_t table) {
            const std::size_t a = (round + table) % rounds;
            const std::size_t b = table == 0 ? rounds : (round + rounds - table) % rounds;
            tiles.tile_pair(tile((std::max)(a, b)), tile((std::min)(a, b)));
        });
}

/// Covers each pair of `count` bodies once, by `tiles.triangle` and then `tiles.tile_pair`.
void sum_pairs(const auto& tiles, std::size_t count, const Executor& executor) {
    if (count <= 2 * min_tile) tiles.triangle({0, count});
    else play_rounds(tiles, count, executor);
}

} // namespace virial::detail
