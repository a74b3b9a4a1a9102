#pragma once

// Arithmetic that reads the same for a number and for a SIMD pack, in every version of xsimd.
// AVX-512 operations are in their masked form, because g++ 12 warns about its own unmasked ones.

#include <virial/core/config.hpp>
#include <virial/core/number.hpp>
#include <virial/simd/isa.hpp>

#include <xsimd/xsimd.hpp>

#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace virial::simd::inline VIRIAL_ISA {

template <Precision Real>
using Pack = xsimd::batch<Real, xsimd::default_arch>;

using Doubles = Pack<double>;

template <Precision Real>
inline constexpr std::size_t width = Pack<Real>::size;

#if defined(__AVX512F__) || defined(__aarch64__) || defined(_M_ARM64)
inline constexpr std::size_t registers = 32;
#else
inline constexpr std::size_t registers = 16;
#endif

template <class T>
concept Packed = std::same_as<T, Pack<float>> || std::same_as<T, Pack<double>>;

/// What a formula works on: `float`, `double`, or a pack of either.
template <class T>
concept Number = Precision<T> || Packed<T>;

template <Number T>
using RealOf =
    std::conditional_t<std::same_as<T, float> || std::same_as<T, Pack<float>>, float, double>;

template <Number T>
using InDouble = std::conditional_t<Packed<T>, Doubles, double>;

/// `value`, rounded to the precision of `T`, in every lane.
template <Number T>
VIRIAL_PORTABLE T constant(double value) {
    return T(static_cast<RealOf<T>>(value));
}

template <Precision Real>
VIRIAL_INLINE Pack<Real> load(const Real* aligned) {
    return Pack<Real>::load_aligned(aligned);
}

template <Precision Real>
VIRIAL_INLINE void store(Real* aligned, const Pack<Real>& pack) {
    pack.store_aligned(aligned);
}

template <Packed T>
VIRIAL_INLINE std::array<RealOf<T>, T::size> lanes(const T& pack) {
    std::array<RealOf<T>, T::size> values;
    pack.store_unaligned(values.data());
    return values;
}

template <Packed T>
VIRIAL_INLINE RealOf<T> lane(const T& pack, std::size_t index) {
    RealOf<T> value;
    std::memcpy(&value, reinterpret_cast<const char*>(&pack) + index * sizeof value, sizeof value);
    return value;
}

/// The pack whose lane i is `value(i)`.
template <Packed T>
VIRIAL_INLINE T generate(const auto& value) {
    std::array<RealOf<T>, T::size> values;
    for (std::size_t i = 0; i < T::size; ++i) values[i] = static_cast<RealOf<T>>(value(i));
    return T::load_unaligned(values.data());
}

/// Loads as many numbers as a pack of doubles has lanes.
template <Precision Real>
VIRIAL_INLINE Pack<double> load_as_double(const Real* numbers) {
    return generate<Pack<double>>([numbers](std::size_t i) { return numbers[i]; });
}

/// Bit i is set if lane i of the mask is. xsimd 8 has no function for it.
template <Precision Real>
VIRIAL_INLINE unsigned lane_bits(const typename Pack<Real>::batch_bool_type& mask) {
#if XSIMD_VERSION_MAJOR >= 9
    return static_cast<unsigned>(mask.mask());
#elif defined(__AVX512F__)
    return mask.data;
#elif defined(__AVX__)
    if constexpr (std::same_as<Real, float>) return static_cast<unsigned>(_mm256_movemask_ps(mask));
    else return static_cast<unsigned>(_mm256_movemask_pd(mask));
#else
    const auto bits = generate<Pack<Real>>([](std::size_t i) { return 1U << i; });
    return static_cast<unsigned>(xsimd::hadd(xsimd::select(mask, bits, Pack<Real>(Real{0}))));
#endif
}

/// 0, 1, 2, ...
template <Precision Real>
VIRIAL_INLINE Pack<Real> lane_numbers() {
    static constexpr std::array<Real, 16> numbers{0, 1, 2,  3,  4,  5,  6,  7,
                                                  8, 9, 10, 11, 12, 13, 14, 15};
    static_assert(width<Real> <= numbers.size());
    return Pack<Real>::load_unaligned(numbers.data());
}

/// The mask of the first `count` lanes. A difference that has wrapped below zero gives none.
template <Precision Real>
VIRIAL_INLINE auto first_lanes(std::size_t count) {
    return lane_numbers<Real>() < Pack<Real>(static_cast<Real>(static_cast<std::ptrdiff_t>(count)));
}

/// a b + c. xsimd 8 does not fuse it on AVX-512.
template <Number T>
VIRIAL_PORTABLE T multiply_add(const T& a, const T& b, const T& c) {
    if constexpr (Precision<T>) return a * b + c;
#if defined(__AVX512F__)
    else if constexpr (std::same_as<RealOf<T>, float>) return _mm512_fmadd_ps(a, b, c);
    else return _mm512_fmadd_pd(a, b, c);
#else
    else return xsimd::fma(a, b, c);
#endif
}

/// c - a b.
template <Number T>
VIRIAL_PORTABLE T multiply_subtract(const T& a, const T& b, const T& c) {
    if constexpr (Precision<T>) return c - a * b;
#if defined(__AVX512F__)
    else if constexpr (std::same_as<RealOf<T>, float>) return _mm512_fnmadd_ps(a, b, c);
    else return _mm512_fnmadd_pd(a, b, c);
#else
    else return xsimd::fnma(a, b, c);
#endif
}

/// c0 + c1 x + c2 x^2 + ...
template <Number T, std::same_as<double>... Higher>
VIRIAL_PORTABLE T polynomial(const T& x, double c0, Higher... higher) {
    if constexpr (sizeof...(Higher) == 0) return constant<T>(c0);
    else return multiply_add(x, polynomial(x, higher...), constant<T>(c0));
}

template <class Mask, Number T>
VIRIAL_PORTABLE T select(const Mask& mask, const T& yes, const T& no) {
    if constexpr (Precision<T>) return mask ? yes : no;
    else return xsimd::select(mask, yes, no);
}

template <class Mask>
VIRIAL_PORTABLE bool any(const Mask& mask) {
    if constexpr (std::same_as<Mask, bool>) return mask;
    else return xsimd::any(mask);
}

template <Number T>
VIRIAL_PORTABLE T larger(const T& a, const T& b) {
    if constexpr (Precision<T>) return a > b ? a : b;
#if defined(__AVX512F__)
    else if constexpr (std::same_as<RealOf<T>, double>) return _mm512_maskz_max_pd(0xff, a, b);
    else return _mm512_maskz_max_ps(0xffff, a, b);
#else
    else return (xsimd::max)(a, b);
#endif
}

template <Number T>
VIRIAL_PORTABLE T smaller(const T& a, const T& b) {
    if constexpr (Precision<T>) return a < b ? a : b;
#if defined(__AVX512F__)
    else if constexpr (std::same_as<RealOf<T>, double>) return _mm512_maskz_min_pd(0xff, a, b);
    else return _mm512_maskz_min_ps(0xffff, a, b);
#else
    else return (xsimd::min)(a, b);
#endif
}

template <Number T>
VIRIAL_PORTABLE T root(const T& x) {
    if constexpr (Precision<T>) return std::sqrt(x);
#if defined(__AVX512F__)
    else if constexpr (std::same_as<RealOf<T>, double>) return _mm512_maskz_sqrt_pd(0xff, x);
    else return _mm512_maskz_sqrt_ps(0xffff, x);
#else
    else return xsimd::sqrt(x);
#endif
}

#if defined(__GNUC__) && !defined(__clang__) && !defined(__NVCC__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wuninitialized"
#define VIRIAL_QUIET [[gnu::flatten]] // Only then does the pragma reach xsimd's code.
#else
#define VIRIAL_QUIET
#endif

/// ln(1 + x), for x from 0 on.
template <Number T>
VIRIAL_QUIET T log_one_plus(const T& x) {
    if constexpr (Precision<T>) return std::log1p(x);
    else return xsimd::log1p(x);
}

#if defined(__GNUC__) && !defined(__clang__) && !defined(__NVCC__)
#pragma GCC diagnostic pop
#endif
#undef VIRIAL_QUIET

template <Packed T>
VIRIAL_INLINE T magnitude(const T& x) {
    return xsimd::abs(x);
}

template <Packed T>
VIRIAL_INLINE RealOf<T> sum_lanes(const T& pack) {
    auto values = lanes(pack);
    VIRIAL_UNROLL
    for (std::size_t half = T::size / 2; half > 0; half /= 2) {
        VIRIAL_UNROLL
        for (std::size_t i = 0; i < half; ++i) values[i] += values[i + half];
    }
    return values[0];
}

/// Whether every lane is at most `limit`, which a NaN is not. Lanes must not be negative.
template <Packed T>
VIRIAL_INLINE bool all_within(const T& pack, double limit) {
#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
    return is_within(sum_lanes(opaque(pack)), limit);
#else
    return xsimd::all(pack <= constant<T>(limit));
#endif
}

} // namespace virial::simd::inline VIRIAL_ISA
