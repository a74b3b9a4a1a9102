#pragma once

#include <virial/core/number.hpp>
#include <virial/parallel/executor.hpp>
#include <virial/tree/keys.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace virial::detail::tree {

/// A threaded radix sort of entries by key, which keeps its scratch memory between calls.
class Sorter {
public:
    /// Up to this many entries are sorted in place, which several threads may ask for at once.
    static constexpr std::size_t in_place_limit = 1024;

    /// Entries with equal keys must come in the order of their indices, and keep it.
    void sort(std::span<Entry> entries, const Executor& executor) {
        const std::size_t count = entries.size();
        if (count <= in_place_limit) return std::sort(entries.begin(), entries.end());

        const std::size_t block = (std::max)(4 * light_block, divide_up(count, max_blocks));
        if (spare_.size() < count) spare_.resize(count);
        counts_.resize(divide_up(count, block));
        std::span<Entry> from = entries;
        std::span<Entry> to{spare_.data(), count};
        for (int shift = index_bits; shift < 64; shift += digit_bits) {
            distribute(from, to, shift, block, executor);
            std::swap(from, to);
        }
        static_assert(key_bits / digit_bits % 2 == 1, "an odd number of passes ends in the spare");
        executor.for_blocks(count, block, [&](std::size_t begin, std::size_t end) {
            std::copy(from.data() + begin, from.data() + end, entries.data() + begin);
        });
    }

private:
    static constexpr int digit_bits = 11;
    static constexpr std::size_t digits = std::size_t{1} << digit_bits;
    static constexpr std::size_t max_blocks = 64;

    void distribute(std::span<const Entry> from, std::span<Entry> to, int shift, std::size_t block,
                    const Executor& executor) {
        const auto digit = [shift](Entry entry) { return (entry >> shift) % digits; };
        executor.for_blocks(from.size(), block, [&](std::size_t begin, std::size_t end) {
            auto& count = counts_[begin / block];
            count.fill(0);
            for (const Entry entry : from.subspan(begin, end - begin)) ++count[digit(entry)];
        });
        std::uint32_t offset = 0;
        for (std::size_t d = 0; d < digits; ++d)
            for (auto& count : counts_) offset += std::exchange(count[d], offset);
        executor.for_blocks(from.size(), block, [&](std::size_t begin, std::size_t end) {
            auto& next = counts_[begin / block];
            for (const Entry entry : from.subspan(begin, end - begin))
                to[next[digit(entry)]++] = entry;
        });
    }

    std::vector<Entry> spare_;
    std::vector<std::array<std::uint32_t, digits>> counts_;
};

} // namespace virial::detail::tree
