#pragma once

#include <virial/core/config.hpp>
#include <virial/core/vector.hpp>
#include <virial/physics/multi_index.hpp>
#include <virial/physics/pair.hpp>
#include <virial/simd/inverse_root.hpp>
#include <virial/simd/pack.hpp>

#include <array>
#include <cstddef>

namespace virial::detail::inline VIRIAL_ISA {

/// Cartesian Taylor series of g = 1 / sqrt(r^2 + length^2), to any order. With multi-indices m, n:
///   moments about a centre of mass z:  M_m = sum of mass (z - x)^m / m!
///   local terms about a point c:       L_n = sum of M_m D_(m+n)(c - z),  for |m| + |n| <= Order
///   the depth of the potential:        sum of L_n (x - c)^n / n!
/// D are the derivatives of g. The error of the force falls as (size / distance)^Order.
template <int Dim, int Order>
struct Expansion {
    static constexpr bool unrolled = Order <= 5;
    static constexpr std::size_t moment_count = term_count(Dim, Order - 1);
    static constexpr std::size_t local_count = term_count(Dim, Order);
    static constexpr auto& term = terms<Dim, Order>;

    template <simd::Number T>
    using Moments = std::array<T, moment_count>;
    template <simd::Number T>
    using Local = std::array<T, local_count>;

    /// Sets the terms x^n, times `first`.
    template <simd::Number T, std::size_t Count>
    VIRIAL_INLINE static void monomials(std::array<T, Count>& out, const PerAxis<Dim, T>& x,
                                        const T& first) {
        out[0] = first;
        repeat<Count - 1, unrolled>([&](std::size_t i) VIRIAL_INLINE_LAMBDA {
            out[i + 1] = out[term[i + 1].lower] * x[term[i + 1].axis];
        });
    }

    /// Multiplies each term of degree n by `first` ratio^n: a change of units.
    template <Precision To, std::size_t Count>
    VIRIAL_INLINE static void rescale(std::array<To, Count>& out, const auto& in, double first,
                                      double ratio) {
        std::array<To, static_cast<std::size_t>(Order) + 1> factors;
        VIRIAL_UNROLL_ALL
        for (To& factor : factors) {
            factor = static_cast<To>(first);
            first *= ratio;
        }
        repeat<Count, true>([&](std::size_t i)
                                VIRIAL_INLINE_LAMBDA { out[i] = in[i] * factors[term[i].degree]; });
    }

    /// Moves the centre of moments, or of local terms, by `delta`.
    template <bool AreMoments, simd::Number T, std::size_t Count>
    VIRIAL_INLINE static void shift(std::array<T, Count>& series, const PerAxis<Dim, T>& delta) {
        constexpr int degree = AreMoments ? Order - 1 : Order;
        std::array<T, static_cast<std::size_t>(Dim * degree)> powers;
        repeat<powers.size(), true>([&](std::size_t i) VIRIAL_INLINE_LAMBDA {
            const int j = static_cast<int>(i) % degree + 1;
            const T& x = delta[static_cast<int>(i) / degree];
            powers[i] = j == 1 ? x : powers[i - 1] * (x * simd::constant<T>(1.0 / j));
        });
        constexpr auto& list = listed<ShiftList<Dim, degree, AreMoments>>;
        repeat<list.size(), unrolled>([&](std::size_t i) VIRIAL_INLINE_LAMBDA {
            series[list[i].sum] = simd::multiply_add(series[list[i].left], powers[list[i].right],
                                                     series[list[i].sum]);
        });
    }

    /// Adds the local terms of a source to `local`, which may be of a higher order, as may
    /// `moments`. The moments are in units of the source's mass and radius. `d` leads from the
    /// source to each lane's centre, and `g` is the kernel there, or 0 in a lane that is to get
    /// nothing.
    template <simd::Packed T>
    VIRIAL_NOINLINE static void translate(T* __restrict local, const simd::RealOf<T>* unit_moments,
                                          double mass, double radius, const PerAxis<Dim, T>& d,
                                          const T& g) {
        Moments<simd::RealOf<T>> moments;
        rescale(moments, unit_moments, mass, radius);
        std::array<T, place[moment_count] + 1U> derivatives;
        differentiate(derivatives, d, g);
        add_blocks<0>(local, moments, derivatives.data());
    }

    /// The field at offsets x from the centre of the local terms.
    template <bool WithPotential, simd::Packed T>
    VIRIAL_INLINE static FieldSum<Dim, T> evaluate(const Local<simd::RealOf<T>>& local,
                                                   const PerAxis<Dim, T>& x) {
        std::array<T, WithPotential ? local_count : moment_count> powers;
        monomials(powers, x, simd::constant<T>(1));
        repeat<powers.size(), unrolled>([&](std::size_t i) VIRIAL_INLINE_LAMBDA {
            powers[i] *= simd::constant<T>(term[i].inverse_factorial);
        });
        auto sum = FieldSum<Dim, T>::zero();
        // From the small terms to the large, which rounds least.
        constexpr auto& list = listed<GradientList<Dim, Order>>;
        repeat<list.size(), unrolled>([&](std::size_t i) VIRIAL_INLINE_LAMBDA {
            const Product product = list[list.size() - 1 - i];
            sum.acceleration[product.sum] = simd::multiply_add(
                T(local[product.left]), powers[product.right], sum.acceleration[product.sum]);
        });
        if constexpr (WithPotential)
            repeat<local_count, unrolled>([&](std::size_t i) VIRIAL_INLINE_LAMBDA {
                sum.depth = simd::multiply_add(T(local[local_count - 1 - i]),
                                               powers[local_count - 1 - i], sum.depth);
            });
        return sum;
    }

private:
    static constexpr auto& place = cube_places<Dim, Order>;

    /// Adds to the local terms from `First` on, in blocks of one degree that fit in registers.
    /// Dipoles are zero, and moments of the full order would reach only the potential.
    template <std::size_t First, simd::Packed T>
    VIRIAL_INLINE static void add_blocks(T* local, const auto& moments, const T* derivatives) {
        constexpr int degree = First == 0 ? 1 : term[First].degree;
        constexpr std::size_t left = term_count(Dim, degree) - First;
        constexpr std::size_t count = divide_up(left, divide_up(left, 12));
        constexpr std::size_t dipoles = degree < Order ? Dim : 0;
        std::array<T, count> sums;
        repeat<count, true>([&](std::size_t n) VIRIAL_INLINE_LAMBDA {
            sums[n] = unrolled ? local[First + n] : simd::constant<T>(0);
        });
        constexpr std::size_t rows = term_count(Dim, Order - degree) - dipoles;
        repeat<rows, unrolled>([&](std::size_t row) VIRIAL_INLINE_LAMBDA {
            const std::size_t m = row == rows - 1 ? 0 : rows - 1 - row + dipoles;
            const T moment(moments[m]);
            const T* const shifted =
                unrolled ? derivatives + place[m] : opaque(derivatives + place[m]);
            repeat<count, true>([&](std::size_t n) VIRIAL_INLINE_LAMBDA {
                sums[n] = simd::multiply_add(moment, shifted[place[First + n]], sums[n]);
            });
        });
        // At high orders a source's terms are summed apart, small ones first, and so rounded least.
        repeat<count, true>([&](std::size_t n) VIRIAL_INLINE_LAMBDA {
            local[First + n] = unrolled ? sums[n] : local[First + n] + sums[n];
        });
        if constexpr (First + count < local_count)
            add_blocks<First + count>(local, moments, derivatives);
    }

    /// Sets D(d), by the recurrence of McMurchie and Davidson. With R^j_0 = (1/r d/dr)^j g,
    /// R^j_(n+e) = d_e R^(j+1)_n + n_e R^(j+1)_(n-e), and D is R^0.
    template <simd::Number T>
    VIRIAL_INLINE static void differentiate(auto& out, const PerAxis<Dim, T> d, const T& g) {
        std::array<T, static_cast<std::size_t>(Order) + 1> radial;
        radial[0] = g;
        repeat<static_cast<std::size_t>(Order), true>([&](std::size_t j) VIRIAL_INLINE_LAMBDA {
            radial[j + 1] =
                radial[j] * (g * g * simd::constant<T>(-1 - 2 * static_cast<double>(j)));
        });
        out[0] = radial.back();
        raise<1>(out, d, radial);
    }

    /// Turns R^(j+1) into R^j in place, from the highest term down, where j = Order - Degree.
    template <int Degree, simd::Number T>
    VIRIAL_INLINE static void raise(auto& out, const PerAxis<Dim, T>& d, const auto& radial) {
        constexpr std::size_t last = term_count(Dim, Degree) - 1;
        repeat<last, true>([&](std::size_t i) VIRIAL_INLINE_LAMBDA {
            const Term& t = term[last - i];
            const T& lower = out[place[t.lower]];
            out[place[last - i]] = t.power == 1
                                       ? d[t.axis] * lower
                                       : simd::multiply_add(d[t.axis], lower,
                                                            simd::constant<T>(t.power - 1) *
                                                                out[place[t.twice_lower]]);
        });
        out[0] = radial[static_cast<std::size_t>(Order - Degree)];
        if constexpr (Degree < Order) raise<Degree + 1>(out, d, radial);
    }
};

} // namespace virial::detail::inline VIRIAL_ISA
