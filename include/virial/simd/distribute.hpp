#pragma once

#include <virial/core/config.hpp>
#include <virial/simd/convert.hpp>
#include <virial/simd/pack.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

namespace virial::simd::inline VIRIAL_ISA {

/// How many entries `distribute` may touch past the end of each array.
inline constexpr std::size_t overrun = 16;

/// Appends each item to the list that its key numbers, given the ends of the lists. Keys are close
/// to random, so no branch depends on them.
VIRIAL_INLINE void distribute(const std::uint32_t* items, const double* keys, std::size_t count,
                              std::span<std::uint32_t*> ends) {
#if defined(__AVX512F__)
    for (std::size_t i = 0; i < count; i += 16) {
        const __m512i some = _mm512_loadu_si512(items + i);
        const Pack<float> numbers = load_scaled<Pack<float>>(keys + i, 0, 1);
        const auto present = static_cast<__mmask16>((1U << (std::min)(count - i, overrun)) - 1);
        Pack<float> list(0.0F);
        for (std::uint32_t*& end : ends) {
            const __mmask16 chosen = _mm512_mask_cmp_ps_mask(present, numbers, list, _CMP_EQ_OQ);
            std::uint32_t* const at = end;
            // Merging into `some` avoids a false dependency on AMD's cores.
            _mm512_storeu_si512(at, _mm512_mask_compress_epi32(some, chosen, some));
            end = at + std::popcount(unsigned{chosen});
            list += Pack<float>(1.0F);
        }
    }
#else
    for (std::size_t i = 0; i < count; ++i)
        *ends[static_cast<std::size_t>(static_cast<std::int64_t>(keys[i]))]++ = items[i];
#endif
}

} // namespace virial::simd::inline VIRIAL_ISA
