#pragma once

// Arithmetic that reads the same for a number and for a SIMD pack, in every version of xsimd.

#include <virial/core/config.hpp>
#include <virial/core/number.hpp>
#include <virial/simd/isa.hpp>

// The AVX-512 intrinsics of g++ 12 warn about their own placeholder operands.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#include <xsimd/xsimd.hpp>
#pragma GCC diagnostic pop
#else
#include <xsimd/xsimd.hpp>
#endif

#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstring>

namespace virial::simd::inline VIRIAL_ISA {

template <Precision Real>
using Pack = xsimd::batch<Real, xsimd::default_arch>;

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

/// `value`, rounded to the precision of `T`, in every lane.
template <Number T>
VIRIAL_INLINE T constant(double value) {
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

/// (x - origin) scale for a pack's worth of doubles, rounded only then to the pack's precision.
template <Packed T>
VIRIAL_INLINE T load_scaled(const double* x, double origin, double scale) {
    const auto part = [&](std::size_t first) VIRIAL_INLINE_LAMBDA {
        return (Pack<double>::load_unaligned(x + first) - Pack<double>(origin)) *
               Pack<double>(scale);
    };
    if constexpr (std::same_as<T, Pack<double>>) return part(0);
#if defined(__AVX512DQ__)
    else
        return _mm512_maskz_insertf32x8(
            0xffff, _mm512_castps256_ps512(_mm512_maskz_cvtpd_ps(0xff, part(0))),
            _mm512_maskz_cvtpd_ps(0xff, part(8)), 1);
#elif defined(__AVX__) && !defined(__AVX512F__)
    else return _mm256_set_m128(_mm256_cvtpd_ps(part(4)), _mm256_cvtpd_ps(part(0)));
#else
    else return generate<T>([&](std::size_t i) { return (x[i] - origin) * scale; });
#endif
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

/// a b + c. xsimd 8 does not fuse it on AVX-512.
template <Number T>
VIRIAL_INLINE T multiply_add(const T& a, const T& b, const T& c) {
    if constexpr (Precision<T>) return a * b + c;
#if defined(__AVX512F__)
    else if constexpr (std::same_as<T, Pack<float>>) return _mm512_fmadd_ps(a, b, c);
    else return _mm512_fmadd_pd(a, b, c);
#else
    else return xsimd::fma(a, b, c);
#endif
}

/// c - a b.
template <Number T>
VIRIAL_INLINE T multiply_subtract(const T& a, const T& b, const T& c) {
    if constexpr (Precision<T>) return c - a * b;
#if defined(__AVX512F__)
    else if constexpr (std::same_as<T, Pack<float>>) return _mm512_fnmadd_ps(a, b, c);
    else return _mm512_fnmadd_pd(a, b, c);
#else
    else return xsimd::fnma(a, b, c);
#endif
}

/// c0 + c1 x + c2 x^2 + ...
template <Number T, std::same_as<double>... Higher>
VIRIAL_INLINE T polynomial(const T& x, double c0, Higher... higher) {
    if constexpr (sizeof...(Higher) == 0) return constant<T>(c0);
    else return multiply_add(x, polynomial(x, higher...), constant<T>(c0));
}

template <class Mask, Number T>
VIRIAL_INLINE T select(const Mask& mask, const T& yes, const T& no) {
    if constexpr (Precision<T>) return mask ? yes : no;
    else return xsimd::select(mask, yes, no);
}

template <class Mask>
VIRIAL_INLINE bool any(const Mask& mask) {
    if constexpr (std::same_as<Mask, bool>) return mask;
    else return xsimd::any(mask);
}

template <Number T>
VIRIAL_INLINE T larger(const T& a, const T& b) {
    if constexpr (Precision<T>) return a > b ? a : b;
    else return (xsimd::max)(a, b);
}

template <Number T>
VIRIAL_INLINE T smaller(const T& a, const T& b) {
    if constexpr (Precision<T>) return a < b ? a : b;
    else return (xsimd::min)(a, b);
}

template <Number T>
VIRIAL_INLINE T root(const T& x) {
    if constexpr (Precision<T>) return std::sqrt(x);
    else return xsimd::sqrt(x);
}

template <Packed T>
VIRIAL_INLINE T magnitude(const T& x) {
    return xsimd::abs(x);
}

template <Packed T>
VIRIAL_INLINE RealOf<T> sum_lanes(const T& pack) {
#if XSIMD_VERSION_MAJOR < 9
    return xsimd::hadd(pack);
#else
    return xsimd::reduce_add(pack);
#endif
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

/// Lane i of the result is the sum of the lanes of `pack(i)`, or 0 from lane `count` on.
template <Packed T>
VIRIAL_INLINE T sum_each(std::size_t count, const auto& pack) {
    std::array<T, T::size> packs;
    VIRIAL_UNROLL
    for (std::size_t i = 0; i < T::size; ++i) packs[i] = i < count ? pack(i) : constant<T>(0);
    return xsimd::haddp(packs.data());
}

} // namespace virial::simd::inline VIRIAL_ISA
