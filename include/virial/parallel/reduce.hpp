#pragma once

#include <virial/core/number.hpp>
#include <virial/parallel/executor.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <memory>

namespace virial {

/// Computes `part(begin, end)` on blocks of at least `block` indices, and folds the results in
/// block order with `merge(total, part)`. It does not allocate.
template <std::invocable<std::size_t, std::size_t> Part, class Merge>
auto reduce_blocks(const Executor& executor, std::size_t count, std::size_t block, const Part& part,
                   const Merge& merge) {
    constexpr std::size_t max_blocks = 128;
    using Result = decltype(part(count, count));
    block *= (std::max)(std::size_t{1}, divide_up(count, block * max_blocks));
    // Left uninitialised, since most calls use one block.
    union Slot {
        Result result;
        Slot() {}
    };
    std::array<Slot, max_blocks> parts;
    const std::size_t blocks = (std::max)(std::size_t{1}, divide_up(count, block));
    executor.for_each(blocks, [&](std::size_t i) {
        std::construct_at(&parts[i].result, part(i * block, (std::min)(count, (i + 1) * block)));
    });
    Result total = parts[0].result;
    for (std::size_t i = 1; i < blocks; ++i) merge(total, parts[i].result);
    return total;
}

/// The lowest index at which `holds` is true, or `count`.
template <std::predicate<std::size_t> Predicate>
std::size_t find_first(const Executor& executor, std::size_t count, const Predicate& holds) {
    const auto scan = [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i)
            if (holds(i)) return i;
        return count;
    };
    if (count <= light_block) return scan(0, count);
    return reduce_blocks(
        executor, count, light_block, scan,
        [](std::size_t& first, std::size_t found) { first = (std::min)(first, found); });
}

} // namespace virial
