#pragma once

#include <virial/core/config.hpp>
#include <virial/core/vector.hpp>
#include <virial/physics/expansion.hpp>
#include <virial/physics/multi_index.hpp>
#include <virial/simd/pack.hpp>

#include <array>
#include <cstddef>

namespace virial::detail::inline VIRIAL_ISA {

/// Turns moments into local terms, for one source a lane. Lengths are in units of each source's
/// softened distance and masses in units of its mass, so float holds any order.
template <int Dim, simd::Packed T>
class Translation {
public:
    /// `direction` leads from the source to the centre of the local terms.
    VIRIAL_INLINE Translation(int order, const T* moments, const PerAxis<Dim, T>& direction)
        : moments_(moments), order_(order) {
        differentiate(direction);
    }

    /// Adds `first` ratio^(n-1) L to the local terms of each degree n from 1 on.
    VIRIAL_INLINE void add_to(T* __restrict local, const T& first, const T& ratio) const {
        add_block<1>(local, first, ratio);
    }

    /// L of degree 0.
    [[nodiscard]] VIRIAL_INLINE T depth() const { return contract<0, 1>(moment_degree(order_))[0]; }

private:
    using Terms = Expansion<Dim>;
    static constexpr auto& term = Terms::term;

    /// With s = r^2 + length^2, s dg/dx = -x g along any axis a. Leibniz's rule then gives
    /// s D_n = -sum over axes k of (2 n_k - e) x_k D_(n-k) + (n_k - 1)(n_k - e) D_(n-2k),
    /// where n_a is not zero, and e is 1 for k = a and else 0.
    VIRIAL_INLINE void differentiate(const PerAxis<Dim, T> x) {
        derivatives_[0] = simd::constant<T>(1);
        Terms::template for_terms<1>(order_, [&](std::size_t i) VIRIAL_INLINE_LAMBDA {
            T sum;
            VIRIAL_UNROLL
            for (int k = 0; k < Dim; ++k) {
                const int n = all_powers<Dim, max_order>[i].of[k];
                const int e = k == term[i].axis ? 1 : 0;
                const std::size_t stride = term[1 + static_cast<std::size_t>(k)].place;
                if (n == 0) continue;
                const T slope = x[k] * simd::constant<T>(e - 2 * n);
                const T& lower = derivatives_[term[i].place - stride];
                sum = e == 1 ? slope * lower : simd::multiply_add(slope, lower, sum);
                if (n > 1)
                    sum = simd::multiply_add(simd::constant<T>((1 - n) * (n - e)),
                                             derivatives_[term[i].place - 2 * stride], sum);
            }
            derivatives_[term[i].place] = sum;
        });
    }

    /// `Count` local terms from `First` on, from the moments up to a degree.
    template <std::size_t First, std::size_t Count>
    [[nodiscard]] VIRIAL_INLINE std::array<T, Count> contract(int degree) const {
        std::array<T, Count> sums;
        repeat<Count>([&](std::size_t n)
                          VIRIAL_INLINE_LAMBDA { sums[n] = derivatives_[term[First + n].place]; });
        if constexpr (term[First].degree + 2 <= max_order)
            for (std::size_t m = term_count(Dim, degree); m-- > Terms::first_moment;) {
                const T* const shifted = opaque(&derivatives_[term[m].place]);
                repeat<Count>([&](std::size_t n) VIRIAL_INLINE_LAMBDA {
                    sums[n] =
                        simd::multiply_add(moments_[m], shifted[term[First + n].place], sums[n]);
                });
            }
        return sums;
    }

    /// Works through the local terms in blocks of one degree that fit in registers.
    template <std::size_t First>
    VIRIAL_INLINE void add_block(T* __restrict local, const T scale, const T ratio) const {
        constexpr int degree = term[First].degree;
        constexpr std::size_t left = term_count(Dim, degree) - First;
        constexpr std::size_t count = divide_up(left, divide_up(left, simd::registers - 4));
        const std::array<T, count> sums =
            contract<First, count>((std::min)(order_ - degree, moment_degree(order_)));
        repeat<count>([&](std::size_t n) VIRIAL_INLINE_LAMBDA {
            local[First + n] = simd::multiply_add(scale, sums[n], local[First + n]);
        });
        if constexpr (count < left) add_block<First + count>(local, scale, ratio);
        else if constexpr (degree < max_order)
            if (degree < order_) add_block<First + count>(local, scale * ratio, ratio);
    }

    std::array<T, term[term_count(Dim, max_order - 1)].place + 1U> derivatives_;
    const T* moments_;
    int order_;
};

} // namespace virial::detail::inline VIRIAL_ISA
