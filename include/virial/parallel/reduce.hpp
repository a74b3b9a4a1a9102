#pragma once

#include <virial/core/number.hpp>
#include <virial/parallel/executor.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>

namespace virial {

/// Computes `part(begin, end)` on blocks of at least `block` indices, and folds the results in
/// block order with `merge(total, part)`. It does not allocate.
template <std::invocable<std::size_t, std::size_t> Part, class Merge>
auto reduce_blocks(const Executor& executor, std::size_t count, std::size_t block, const Part& part,
                   const Merge& merge) {
    if (count <= block) return part(std::size_t{0}, count);
    constexpr std::size_t max_blocks = 128;
    block *= divide_up(count, block * max_blocks);
    std::array<decltype(part(count, count)), max_blocks> parts{};
    executor.for_blocks(count, block, [&](std::size_t begin, std::size_t end) {
        parts[begin / block] = part(begin, end);
    });
    auto total = parts[0];
    for (std::size_t i = 1; i < divide_up(count, block); ++i) merge(total, parts[i]);
    return total;
}

/// The lowest index at which `holds` is true, or `count`.
template <std::predicate<std::size_t> Predicate>
std::size_t find_first(const Executor& executor, std::size_t count, const Predicate& holds) {
    return reduce_blocks(
        executor, count, light_block,
        [&](std::size_t begin, std::size_t end) {
            for (std::size_t i = begin; i < end; ++i)
                if (holds(i)) return i;
            return count;
        },
        [](std::size_t& first, std::size_t found) { first = (std::min)(first, found); });
}

} // namespace virial
