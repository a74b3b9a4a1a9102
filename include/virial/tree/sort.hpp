#pragma once

#include <virial/core/number.hpp>
#include <virial/parallel/executor.hpp>
#include <virial/tree/keys.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

namespace virial::detail::tree {

/// A threaded radix sort of entries by key.
class Sorter {
public:
    /// Up to this many entries are sorted in place, which several threads may ask for at once.
    static constexpr std::size_t in_place_limit = 1024;

    /// Entries with equal keys must come in the order of their indices, and keep it.
    /// `spare` is as long, and is overwritten.
    void sort(std::span<Entry> entries, std::span<double> spare, const Executor& executor) {
        const std::size_t count = entries.size();
        if (count <= in_place_limit) return std::sort(entries.begin(), entries.end());

        const std::size_t block = (std::max)(4 * light_block, divide_up(count, max_blocks));
        counts_.resize(divide_up(count, block));
        std::byte* from = std::as_writable_bytes(entries).data();
        std::byte* to = std::as_writable_bytes(spare).data();
        for (int shift = index_bits; shift < 64; shift += digit_bits) {
            distribute(from, to, count, shift, block, executor);
            std::swap(from, to);
        }
        static_assert(key_bits / digit_bits % 2 == 1, "an odd number of passes ends in the spare");
        executor.for_blocks(count, block, [&](std::size_t begin, std::size_t end) {
            std::memcpy(&entries[begin], &spare[begin], (end - begin) * sizeof(Entry));
        });
    }

private:
    static constexpr int digit_bits = 11;
    static constexpr std::size_t digits = std::size_t{1} << digit_bits;
    static constexpr std::size_t max_blocks = 64;

    void distribute(const std::byte* from, std::byte* to, std::size_t count, int shift,
                    std::size_t block, const Executor& executor) {
        const auto for_entries = [=](std::size_t begin, std::size_t end, const auto visit) {
            for (std::size_t i = begin; i < end; ++i) {
                Entry entry;
                std::memcpy(&entry, from + i * sizeof entry, sizeof entry);
                visit(entry, (entry >> shift) % digits);
            }
        };
        executor.for_blocks(count, block, [&](std::size_t begin, std::size_t end) {
            auto& tally = counts_[begin / block];
            tally.fill(0);
            for_entries(begin, end, [&](Entry /*entry*/, std::size_t digit) { ++tally[digit]; });
        });
        std::uint32_t offset = 0;
        for (std::size_t d = 0; d < digits; ++d)
            for (auto& tally : counts_) offset += std::exchange(tally[d], offset);
        executor.for_blocks(count, block, [&](std::size_t begin, std::size_t end) {
            const auto each = for_entries; // A copy, which stores of bytes cannot alias.
            each(begin, end,
                 [to, next = counts_[begin / block].data()](Entry entry, std::size_t digit) {
                     std::memcpy(to + next[digit]++ * sizeof entry, &entry, sizeof entry);
                 });
        });
    }

    std::vector<std::array<std::uint32_t, digits>> counts_;
};

} // namespace virial::detail::tree
