#pragma once

#include <virial/core/archive.hpp>
#include <virial/core/config.hpp>
#include <virial/core/number.hpp>
#include <virial/core/view.hpp>
#include <virial/simd/inverse_root.hpp>
#include <virial/simd/pack.hpp>

#include <concepts>
#include <limits>
#include <string_view>

namespace virial {

/// The softened 1/r and its derivatives g_n = (-1/r d/dr)^n g_0. The higher ones are ratios, which
/// stay within the range of float where r^-7 would not.
template <class T>
struct Kernel {
    T potential; ///< g_0, which is 1/r without softening
    T force;     ///< g_1, 1/r^3
    T second;    ///< g_2 / (3 g_1), 1/r^2
    T third;     ///< g_3 / (5 g_2), 1/r^2
};

template <simd::Number T>
VIRIAL_PORTABLE Kernel<T> newtonian_kernel(const T& r2, auto inverse_root) {
    const auto y = inverse_root(r2);
    return {y.first, y.third, y.second, y.second};
}

/// The quantity of a body that a softening policy reads as its size.
enum class SizeFrom { nothing, radius, softening };

/// `pair_length(a, b)` is the softening length of two bodies with sizes a and b: symmetric, and
/// not falling as either grows. `kernel(r2, length, inverse_root)` must hold in any unit of length.
template <class S>
concept SofteningPolicy = std::copyable<S> && requires(const S& softening, double x) {
    { S::size_from } -> std::convertible_to<SizeFrom>;
    { softening.pair_length(x, x) } -> std::same_as<double>;
    { softening.kernel(x, x, simd::ExactRoot{}) } -> std::same_as<Kernel<double>>;
};

/// The kernel is Newtonian in r^2 + length^2.
template <class S>
concept AddsLengthSquared = S::adds_length_squared;

/// Whichever of the two the policy reads, or an empty view.
template <SofteningPolicy Softening, Element T>
View<T> size_of(View<T> radius, View<T> softening) {
    if constexpr (Softening::size_from == SizeFrom::nothing) return {};
    else return Softening::size_from == SizeFrom::radius ? radius : softening;
}

/// The potential is -G m / sqrt(r^2 + length^2). Length 0 is exact Newtonian gravity.
struct Plummer {
    double length = 0;

    static constexpr std::string_view name = "plummer";
    static constexpr SizeFrom size_from = SizeFrom::nothing;
    /// The kernel is Newtonian in r^2 + length^2, which lets solvers save an addition.
    static constexpr bool adds_length_squared = true;

    void validate() const { require_valid(length, Sign::non_negative, "the softening length"); }
    void archive(Archive& archive) { archive("length", length); }

    template <simd::Number T>
    [[nodiscard]] VIRIAL_PORTABLE T pair_length(const T& /*a*/, const T& /*b*/) const {
        return simd::constant<T>(length);
    }

    template <simd::Number T>
    VIRIAL_PORTABLE static Kernel<T> kernel(const T& r2, const T& length, auto inverse_root) {
        return newtonian_kernel(r2 + length * length, inverse_root);
    }
};

/// Plummer's kernel with the length max(floor, factor (R_i + R_j)), from the bodies' radii.
struct RadiusPlummer {
    double floor = 0.5;
    double factor = 2;

    static constexpr std::string_view name = "radius-plummer";
    static constexpr SizeFrom size_from = SizeFrom::radius;
    static constexpr bool adds_length_squared = true;

    void validate() const {
        require_valid(floor, Sign::non_negative, "the softening floor");
        require_valid(factor, Sign::non_negative, "the softening factor");
    }
    void archive(Archive& archive) {
        archive("floor", floor);
        archive("factor", factor);
    }

    template <simd::Number T>
    [[nodiscard]] VIRIAL_PORTABLE T pair_length(const T& a, const T& b) const {
        return simd::larger(simd::constant<T>(floor), simd::constant<T>(factor) * (a + b));
    }

    template <simd::Number T>
    VIRIAL_PORTABLE static Kernel<T> kernel(const T& r2, const T& length, auto inverse_root) {
        return Plummer::kernel(r2, length, inverse_root);
    }
};

/// The cubic spline of Monaghan and Lattanzio, as Gadget uses it: Newtonian beyond 2.8 lengths.
/// A pair takes the largest of `length` and its two bodies' own softening lengths.
struct Spline {
    double length = 0;

    static constexpr std::string_view name = "spline";
    static constexpr SizeFrom size_from = SizeFrom::softening;
    /// The kernel is Newtonian beyond this many lengths.
    static constexpr double reach = 2.8;

    void validate() const { require_valid(length, Sign::non_negative, "the softening length"); }
    void archive(Archive& archive) { archive("length", length); }

    template <simd::Number T>
    [[nodiscard]] VIRIAL_PORTABLE T pair_length(const T& a, const T& b) const {
        return simd::larger(simd::larger(simd::constant<T>(length), a), b);
    }

    template <simd::Number T>
    VIRIAL_PORTABLE static Kernel<T> kernel(const T& r2, const T& length, auto inverse_root) {
        using simd::constant, simd::polynomial, simd::select;
        const T h = constant<T>(reach) * length;
        if (!simd::any(r2 < h * h)) [[likely]]
            return newtonian_kernel(r2, inverse_root);

        // The floor keeps 1/r finite at r = 0, where no term that is used depends on it.
        const T floor = constant<T>(std::numeric_limits<simd::RealOf<T>>::epsilon()) * h * h;
        const auto y = inverse_root(simd::larger(r2, floor));
        const T r = r2 * y.first;
        const T per_h = constant<T>(1) / simd::larger(h, r);
        const T u = select(r2 < h * h, r * per_h, constant<T>(1));

        // From u = 1/2 outward, in terms of the enclosed share of the mass, which has no
        // cancellation in w = 1 - u.
        const T w = constant<T>(1) - u;
        const T w4 = square(w * w);
        const T enclosed = constant<T>(1) - w4 * polynomial(w, 16.0, -128.0 / 5, 32.0 / 3);
        const T shell = constant<T>(64.0 / 3) * u * square(u * w);
        const T outer2 = enclosed - shell * w;
        const T outer3 = enclosed - shell * polynomial(w, 0.6, 0.4);
        const T outer0 = enclosed * y.first + w4 * polynomial(w, 16.0, -64.0 / 5) * per_h;

        const T inner0 = polynomial(u, 14.0 / 5, 0.0, -16.0 / 3, 0.0, 48.0 / 5, -32.0 / 5);
        const T inner1 = polynomial(u, 32.0 / 3, 0.0, -192.0 / 5, 32.0);
        const T inner2 = polynomial(u, 128.0 / 5, -32.0);
        const T per_h2 = per_h * per_h;

        const auto inner = u < constant<T>(0.5);
        return {select(inner, inner0 * per_h, outer0),
                select(inner, inner1 * per_h2 * per_h, enclosed * y.third),
                select(inner, inner2 * per_h2, outer2 * y.second) / select(inner, inner1, enclosed),
                select(inner, constant<T>(32.0 / 5) * y.first * per_h, outer3 * y.second) /
                    select(inner, inner2, outer2)};
    }
};

} // namespace virial
