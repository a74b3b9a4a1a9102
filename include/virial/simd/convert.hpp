#pragma once

// Between packs of doubles and packs of either precision.

#include <virial/core/config.hpp>
#include <virial/simd/pack.hpp>

#include <array>
#include <concepts>
#include <cstddef>

namespace virial::simd::inline VIRIAL_ISA {

/// How many packs of doubles have as many lanes as a `T`.
template <Packed T>
inline constexpr std::size_t doubles_in = T::size / width<double>;

/// Rounds the packs of doubles `part(0)`, and in float `part(1)`, into one pack.
template <Packed T>
VIRIAL_INLINE T narrow(const auto& part) {
    if constexpr (std::same_as<T, Pack<double>>) return part(0);
#if defined(__AVX512DQ__)
    else
        return _mm512_maskz_insertf32x8(
            0xffff, _mm512_castps256_ps512(_mm512_maskz_cvtpd_ps(0xff, part(0))),
            _mm512_maskz_cvtpd_ps(0xff, part(1)), 1);
#elif defined(__AVX__) && !defined(__AVX512F__)
    else return _mm256_set_m128(_mm256_cvtpd_ps(part(1)), _mm256_cvtpd_ps(part(0)));
#else
    else {
        const std::array<Pack<double>, 2> parts{part(0), part(1)};
        return generate<T>(
            [&](std::size_t i) { return lane(parts[i / width<double>], i % width<double>); });
    }
#endif
}

/// The inverse of `narrow`, for one part.
template <Packed T>
VIRIAL_INLINE Pack<double> widen(const T& pack, [[maybe_unused]] std::size_t part) {
    if constexpr (std::same_as<T, Pack<double>>) return pack;
#if defined(__AVX512DQ__)
    else
        return _mm512_maskz_cvtps_pd(0xff, part == 0 ? _mm512_maskz_extractf32x8_ps(0xff, pack, 0)
                                                     : _mm512_maskz_extractf32x8_ps(0xff, pack, 1));
#elif defined(__AVX__) && !defined(__AVX512F__)
    else
        return _mm256_cvtps_pd(part == 0 ? _mm256_castps256_ps128(pack)
                                         : _mm256_extractf128_ps(pack, 1));
#else
    else return load_as_double(lanes(pack).data() + part * width<double>);
#endif
}

/// (x - origin) scale for a pack's worth of doubles, rounded only then to the pack's precision.
template <Packed T>
VIRIAL_INLINE T load_scaled(const double* x, double origin, double scale) {
    return narrow<T>([&](std::size_t part) VIRIAL_INLINE_LAMBDA {
        return (Doubles::load_unaligned(x + part * Doubles::size) - Doubles(origin)) *
               Doubles(scale);
    });
}

/// As `load_scaled`, with `spare` in the lanes from `count` on.
template <Packed T>
VIRIAL_INLINE T load_scaled(const double* x, double origin, double scale, std::size_t count,
                            double spare) {
    return xsimd::select(first_lanes<RealOf<T>>(count), load_scaled<T>(x, origin, scale),
                         constant<T>(spare));
}

} // namespace virial::simd::inline VIRIAL_ISA
