#pragma once

// Moves numbers between the lanes of packs. All of it is made of one kind of shuffle.

#include <virial/core/config.hpp>
#include <virial/simd/pack.hpp>

#include <array>
#include <cstddef>

#include <utility>

#if defined(__has_builtin) && !defined(__NVCC__)
#if __has_builtin(__builtin_shufflevector)
#define VIRIAL_HAS_SHUFFLE
#endif
#endif

namespace virial::simd::inline VIRIAL_ISA {

/// Takes turns at a and b for runs of `Run` lanes: their even runs, or their odd ones.
template <std::size_t Run, bool Odd, Packed T>
VIRIAL_INLINE T interleave(const T& a, const T& b) {
    constexpr auto from = [](std::size_t i) {
        return ((i & Run) != 0 ? T::size : 0) + (Odd ? i | Run : i & ~Run);
    };
#if defined(VIRIAL_HAS_SHUFFLE)
    using Register = typename T::register_type;
    return [&]<std::size_t... I>(std::index_sequence<I...>) VIRIAL_INLINE_LAMBDA {
        return T(Register(__builtin_shufflevector(a.data, b.data, from(I)...)));
    }(std::make_index_sequence<T::size>{});
#else
    return generate<T>(
        [&](std::size_t i) { return lane(from(i) < T::size ? a : b, from(i) % T::size); });
#endif
}

/// Swaps rows and columns. The compiler drops the shuffles of columns that are not used.
template <Packed T, std::size_t Run = T::size / 2>
VIRIAL_INLINE void transpose(std::array<T, T::size>& rows) {
    VIRIAL_UNROLL_ALL
    for (std::size_t i = 0; i < T::size; ++i) {
        if ((i & Run) != 0) continue;
        const T even = interleave<Run, false>(rows[i], rows[i + Run]);
        rows[i + Run] = interleave<Run, true>(rows[i], rows[i + Run]);
        rows[i] = even;
    }
    if constexpr (Run > 1) transpose<T, Run / 2>(rows);
}

/// Lane i of `columns[j]` becomes `row(i)[j]`, for j below `Count`. Rows are read in whole packs.
template <std::size_t Count, Packed T>
VIRIAL_INLINE void gather(T* columns, const auto& row) {
    VIRIAL_UNROLL_ALL
    for (std::size_t first = 0; first < Count; first += T::size) {
        std::array<T, T::size> packs;
        VIRIAL_UNROLL_ALL
        for (std::size_t i = 0; i < T::size; ++i) packs[i] = T::load_unaligned(row(i) + first);
        transpose(packs);
        VIRIAL_UNROLL_ALL
        for (std::size_t j = 0; j < T::size; ++j)
            if (first + j < Count) columns[first + j] = packs[j];
    }
}

/// The inverse of `gather`, for whole packs' worth of columns.
template <Packed T>
VIRIAL_INLINE void scatter(const T* columns, std::size_t count, const auto& row) {
    for (std::size_t first = 0; first < count; first += T::size) {
        std::array<T, T::size> packs;
        VIRIAL_UNROLL_ALL
        for (std::size_t j = 0; j < T::size; ++j) packs[j] = columns[first + j];
        transpose(packs);
        VIRIAL_UNROLL_ALL
        for (std::size_t i = 0; i < T::size; ++i) packs[i].store_unaligned(row(i) + first);
    }
}

/// Lane i of the result combines the lanes of `packs[i]`.
template <Packed T, std::size_t Run = T::size / 2>
VIRIAL_INLINE T fold(std::array<T, T::size>& packs, const auto& combine) {
    VIRIAL_UNROLL_ALL
    for (std::size_t i = 0; i < Run; ++i)
        packs[i] = combine(interleave<Run, false>(packs[i], packs[i + Run]),
                           interleave<Run, true>(packs[i], packs[i + Run]));
    if constexpr (Run > 1) return fold<T, Run / 2>(packs, combine);
    else return packs[0];
}

/// Lane i of the result is the sum of the lanes of `pack(i)`, or 0 from lane `count` on.
template <Packed T>
VIRIAL_INLINE T sum_each(std::size_t count, const auto& pack) {
    std::array<T, T::size> packs;
    VIRIAL_UNROLL_ALL
    for (std::size_t i = 0; i < T::size; ++i) packs[i] = i < count ? pack(i) : constant<T>(0);
    return fold(packs, [](const T& a, const T& b) VIRIAL_INLINE_LAMBDA { return a + b; });
}

/// The largest lane of each pack.
template <Packed T, std::size_t Count>
VIRIAL_INLINE auto maxima_of(const std::array<T, Count>& all) {
    std::array<RealOf<T>, round_up(Count, T::size)> results;
    VIRIAL_UNROLL_ALL
    for (std::size_t first = 0; first < Count; first += T::size) {
        std::array<T, T::size> packs;
        VIRIAL_UNROLL_ALL
        for (std::size_t i = 0; i < T::size; ++i) packs[i] = all[(first + i) % Count];
        fold(packs, [](const T& a, const T& b) VIRIAL_INLINE_LAMBDA {
            return larger(a, b);
        }).store_unaligned(&results[first]);
    }
    return results;
}

} // namespace virial::simd::inline VIRIAL_ISA
