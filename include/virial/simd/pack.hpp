#pragma once

// Arithmetic that reads the same for a number and for a SIMD pack, in every version of xsimd.

#include <virial/core/config.hpp>
#include <virial/core/number.hpp>
#include <virial/simd/isa.hpp>

#include <xsimd/xsimd.hpp>

#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>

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

/// Loads as many numbers as a pack of doubles has lanes.
template <Precision Real>
VIRIAL_INLINE Pack<double> load_as_double(const Real* numbers) {
    std::array<double, width<double>> wide;
    for (std::size_t lane = 0; lane < wide.size(); ++lane) wide[lane] = numbers[lane];
    return Pack<double>::load_unaligned(wide.data());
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
