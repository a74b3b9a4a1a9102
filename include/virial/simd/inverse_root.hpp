#pragma once

#include <virial/core/config.hpp>
#include <virial/simd/pack.hpp>

#include <concepts>

namespace virial::simd::inline VIRIAL_ISA {

/// 1/r, 1/r^2 and 1/r^3. The compiler drops those that a kernel does not use.
template <Number T>
struct InversePowers {
    T first;
    T second; ///< In float it may be off by 1e-3: it serves only small corrections.
    T third;
};

/// The root and the quotient do not wait for one another.
template <Number T>
VIRIAL_PORTABLE InversePowers<T> divide(const T& r2) {
#if defined(__CUDA_ARCH__)
    if constexpr (Precision<T>) {
        const T y = rsqrt(r2);
        return {y, y * y, y * y * y};
    }
#endif
    const T r = root(r2);
    const T second = constant<T>(1) / r2;
    const T first = r * second;
    return {first, second, first * second};
}

/// The accuracy of the processor's `estimate` of 1/r, or 0 where it has none worth using.
template <Number T>
inline constexpr int estimate_bits = 0;

#if defined(__AVX512F__)
template <Packed T>
inline constexpr int estimate_bits<T> = 14;
VIRIAL_INLINE Pack<float> estimate(const Pack<float>& r2) {
    return _mm512_maskz_rsqrt14_ps(0xffff, r2);
}
VIRIAL_INLINE Pack<double> estimate(const Pack<double>& r2) {
    return _mm512_maskz_rsqrt14_pd(0xff, r2);
}
#elif defined(__SSE2__)
template <>
inline constexpr int estimate_bits<Pack<float>> = 12;
VIRIAL_INLINE Pack<float> estimate(const Pack<float>& r2) {
#if defined(__AVX__)
    return _mm256_rsqrt_ps(r2);
#else
    return _mm_rsqrt_ps(r2);
#endif
}
#endif

/// Improves an estimate y of 1/r. With h = 1 - r^2 y^2, 1/r^n = y^n (1 - h)^(-n/2), whose
/// binomial series is cut after h^Degree.
template <int Degree, Number T>
    requires(Degree == 1 || Degree == 3)
VIRIAL_INLINE InversePowers<T> refine(const T& r2, const T& y) {
    const T y2 = y * y;
    const T y3 = y2 * y;
    const T h = multiply_subtract(r2, y2, constant<T>(1));
    if constexpr (Degree == 1) {
        return {y * polynomial(h, 1.0, 0.5), y2, y3 * polynomial(h, 1.0, 1.5)};
    } else {
        const T first = multiply_add(y * h, polynomial(h, 0.5, 0.375, 0.3125), y);
        return {first, first * first, y3 * polynomial(h, 1.0, 1.5, 1.875, 2.1875)};
    }
}

/// The inverse powers of r from r^2, to a few units in the last place.
struct ExactRoot {
    template <Number T>
    VIRIAL_PORTABLE InversePowers<T> operator()(const T& r2) const {
        if constexpr (estimate_bits<T> < 14) return divide(r2);
        else return refine<std::same_as<RealOf<T>, float> ? 1 : 3>(r2, estimate(r2));
    }
};

/// As `ExactRoot`, but packs of float may be off by 1e-6 where that is faster.
struct QuickRoot {
    template <Number T>
    VIRIAL_PORTABLE InversePowers<T> operator()(const T& r2) const {
        if constexpr (estimate_bits<T> == 12) return refine<1>(r2, estimate(r2));
        else return ExactRoot{}(r2);
    }
};

/// The processor's estimate as it is.
struct RoughRoot {
    /// A bound on the relative error of 1/r^3.
    template <Number T>
    static constexpr double error = estimate_bits<T> == 0 ? 0 : 4.5 / (1 << estimate_bits<T>);

    template <Number T>
    VIRIAL_PORTABLE InversePowers<T> operator()(const T& r2) const {
        if constexpr (estimate_bits<T> == 0) {
            return divide(r2);
        } else {
            const T y = estimate(r2);
            return {y, y * y, y * y * y};
        }
    }
};

} // namespace virial::simd::inline VIRIAL_ISA
