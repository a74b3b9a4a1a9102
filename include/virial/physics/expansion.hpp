#pragma once

#include <virial/core/config.hpp>
#include <virial/core/vector.hpp>
#include <virial/physics/multi_index.hpp>
#include <virial/physics/pair.hpp>
#include <virial/simd/pack.hpp>

#include <array>
#include <cstddef>

namespace virial::detail::inline VIRIAL_ISA {

inline constexpr int least_order = 2;
inline constexpr int max_order = 8;

/// The highest moments that an expansion of this order takes. A source's bodies average out, so
/// those of the next degree would add less than the local terms leave out.
constexpr int moment_degree(int order) { return order <= 3 ? order - 1 : order - 2; }
inline constexpr int max_moment_degree = moment_degree(max_order);

/// Cartesian Taylor series of g = 1 / sqrt(r^2 + length^2). With multi-indices m and n:
///   moments about a centre of mass z:  M_m = sum of mass (z - x)^m / m!
///   local terms about a point c:       L_n = sum of M_m D_(m+n)(c - z),  for |m| + |n| <= order
///   the depth of the potential:        sum of L_n (x - c)^n / n!
/// D are the derivatives of g. The error of the force falls as (size / distance)^order. Terms are
/// ordered by degree, so a series of one order starts with those of every lower order.
template <int Dim>
struct Expansion {
    static constexpr auto& term = terms<Dim, max_order>;
    /// The first term of degree 2. About a centre of mass, the moments before it are known.
    static constexpr std::size_t first_moment = term_count(Dim, 1);

    template <simd::Number T>
    using Series = std::array<T, term_count(Dim, max_order)>;

    /// Calls `visit(i)` for each term from degree `From` to `degree`, with i known to the compiler.
    template <int From, int Most = max_order>
    VIRIAL_INLINE static void for_terms(int degree, const auto& visit) {
        if (degree < From) return;
        constexpr std::size_t first = term_count(Dim, From - 1);
        repeat<term_count(Dim, From) - first>([&](std::size_t i)
                                                  VIRIAL_INLINE_LAMBDA { visit(first + i); });
        if constexpr (From < Most) for_terms<From + 1, Most>(degree, visit);
    }

    /// Adds mass x^m to the moments from degree 2 on. The factorials are left to the caller.
    template <simd::Number T>
    VIRIAL_INLINE static void add_powers(int degree, T* __restrict moments, const PerAxis<Dim, T> x,
                                         const T& mass) {
        Series<T> powers;
        powers[0] = mass;
        for_terms<1, max_moment_degree>(degree, [&](std::size_t i) VIRIAL_INLINE_LAMBDA {
            powers[i] = powers[term[i].lower] * x[term[i].axis];
            if (i >= first_moment) moments[i] += powers[i];
        });
    }

    /// Multiplies each term of degree n by `first` ratio^n: a change of units.
    template <simd::Number T>
    VIRIAL_INLINE static void rescale(int degree, T* series, T first, const T ratio) {
        std::size_t i = 0;
        for (int n = 0; n <= degree; ++n, first *= ratio)
            for (const std::size_t end = term_count(Dim, n); i < end; ++i) series[i] *= first;
    }

    /// Moves the centre of moments, or of local terms, by `delta`: in place, one axis at a time.
    template <bool AreMoments, simd::Number T>
    VIRIAL_NOINLINE static void shift(int degree, T* series, const PerAxis<Dim, T>& delta) {
        const std::size_t count = step_count(Dim, degree);
        for (std::size_t axis = 0; axis < Dim; ++axis) {
            std::array<T, max_order + 1> powers;
            powers[0] = simd::constant<T>(1);
            repeat<max_order>([&](std::size_t j) VIRIAL_INLINE_LAMBDA {
                powers[j + 1] = powers[j] * (delta.values[axis] *
                                             simd::constant<T>(1 / static_cast<double>(j + 1)));
            });
            for (std::size_t i = 0; i < count; ++i) {
                const Step step = steps<Dim, max_order>[axis][AreMoments ? count - 1 - i : i];
                T& sum = series[AreMoments ? step.high : step.low];
                sum = simd::multiply_add(series[AreMoments ? step.low : step.high],
                                         powers[step.gap], sum);
            }
        }
    }

    /// The field at offsets x from the centre of the local terms.
    template <bool WithPotential, simd::Packed T>
    VIRIAL_INLINE static FieldSum<Dim, T> evaluate(int order, const simd::RealOf<T>* local,
                                                   const PerAxis<Dim, T> x) {
        Series<T> powers;
        powers[0] = simd::constant<T>(1);
        auto sum = FieldSum<Dim, T>::zero();
        const auto add_to_depth = [&](std::size_t i) VIRIAL_INLINE_LAMBDA {
            sum.depth = simd::multiply_add(T(local[i]), powers[i], sum.depth);
        };
        const auto raise = [&](std::size_t i) VIRIAL_INLINE_LAMBDA {
            powers[i] = powers[term[i].lower] *
                        (x[term[i].axis] * simd::constant<T>(term[i].inverse_power));
        };
        for_terms<0, max_order - 1>(order - 1, [&](std::size_t i) VIRIAL_INLINE_LAMBDA {
            if (i > 0) raise(i);
            VIRIAL_UNROLL
            for (int k = 0; k < Dim; ++k)
                sum.acceleration[k] =
                    simd::multiply_add(T(local[term[i].higher[k]]), powers[i], sum.acceleration[k]);
        });
        if constexpr (WithPotential) {
            for (std::size_t i = term_count(Dim, order - 1); i < term_count(Dim, order); ++i)
                raise(i);
            for (std::size_t i = 0; i < term_count(Dim, order); ++i) add_to_depth(i);
        }
        return sum;
    }
};

} // namespace virial::detail::inline VIRIAL_ISA
