#pragma once

// The polynomial of degree 7 through the Gauss-Radau nodes of a step from 0 to 1. It is held as a
// series: the first value, and then the differences of the others from it.

#include <virial/core/config.hpp>
#include <virial/simd/pack.hpp>
#include <virial/solvers/stages.hpp>

#include <array>
#include <cstddef>

namespace virial::detail::radau::inline VIRIAL_ISA {

using simd::Doubles;

/// The zeros of P7(2c - 1) + P8(2c - 1).
inline constexpr Octet nodes{
    {{0.0, 0.05626256053692215, 0.18024069173689236, 0.3526247171131696, 0.5471536263305554,
      0.7342101772154105, 0.8853209468390958, 0.9775206135612875}}};

/// The factors of a series that give its integral over the step. They are exact for the nodes as
/// rounded, in two parts, because a bias of one part in 1e17 would make the energy drift.
struct Weights {
    Octet high;
    Octet low;
};
inline constexpr Weights once{
    {{{1.0, 0.09267907740148969, 0.1520653103233925, 0.18825877269455937, 0.19578608372624673,
       0.17350739781725066, 0.1248239506649325, 0.057254407372128585}}},
    {{{0.0, -6.925059727783487e-19, -8.888714727577061e-18, 7.391856311445767e-18,
       -6.629769515866781e-18, -5.640490253701852e-18, 2.4388028082745613e-18,
       1.094082703513491e-18}}}};
inline constexpr Weights twice{
    {{{0.5, 0.08746471519868225, 0.12465695360151906, 0.12187407622906785, 0.08866101803037311,
       0.04611650051766231, 0.01431469247405789, 0.001287043948637545}}},
    {{{0.0, 1.2569814901812666e-18, -3.261047841243006e-18, -1.456820591472273e-18,
       -2.849144709811723e-19, -1.7533680008796797e-18, -2.5942757406741163e-22,
       -1.824978039945946e-20}}}};

/// The factors that give the coefficient of t^7.
inline constexpr Octet leading = [] {
    Octet factors{};
    for (std::size_t j = 1; j < stage_count; ++j) {
        double product = 1;
        for (std::size_t m = 0; m < stage_count; ++m) product *= m == j ? 1 : nodes[j] - nodes[m];
        factors[j] = 1 / product;
    }
    return factors;
}();

/// Column j holds what term j of a series adds at each stage.
struct Matrix : std::array<Octet, stage_count> {
    /// The small terms come first.
    [[nodiscard]] VIRIAL_INLINE Doubles times(const Octet& series, std::size_t first) const {
        Doubles sum = (*this)[stage_count - 1].pack(first) * Doubles(series[stage_count - 1]);
        VIRIAL_UNROLL
        for (std::size_t j = stage_count - 1; j-- > 0;)
            sum = simd::multiply_add((*this)[j].pack(first), Doubles(series[j]), sum);
        return sum;
    }
};

/// Gives the polynomial's values at the nodes of the step from `start` to `start + length`.
inline Matrix values_at(double start, double length) {
    Matrix basis;
    for_stage_packs([&](std::size_t first) VIRIAL_INLINE_LAMBDA {
        const Doubles t = Doubles(start) + Doubles(length) * nodes.pack(first);
        std::array<Doubles, stage_count> before;
        before[0] = Doubles(1.0);
        VIRIAL_UNROLL
        for (std::size_t j = 1; j < stage_count; ++j)
            before[j] = before[j - 1] * (t - Doubles(nodes[j - 1]));
        Doubles after(1.0);
        VIRIAL_UNROLL
        for (std::size_t j = stage_count - 1; j > 0; --j) {
            basis[j].set(first, before[j] * after * Doubles(leading[j]));
            after *= t - Doubles(nodes[j]);
        }
        basis[0].set(first, Doubles(1.0));
    });
    return basis;
}

/// Gives the integral, taken `times` times, from 0 to each node.
VIRIAL_COLD inline Matrix integrals(int times) {
    const Octet& weights = times == 1 ? once.high : twice.high;
    Matrix result{};
    for (std::size_t stage = 0; stage < stage_count; ++stage) {
        const Matrix values = values_at(0, nodes[stage]);
        for (std::size_t j = 0; j < stage_count; ++j) {
            for (std::size_t m = j == 0 ? 0 : 1; m < (j == 0 ? 1 : stage_count); ++m)
                result[j][stage] += weights[m] * values[j][m];
            result[j][stage] *= times == 1 ? nodes[stage] : square(nodes[stage]);
        }
    }
    return result;
}

/// A pack of a series, from the same pack of the values and the first value.
VIRIAL_INLINE Doubles as_series(const Doubles& values, double start, std::size_t first) {
    static constexpr Octet is_later{{{0, 1, 1, 1, 1, 1, 1, 1}}};
    return simd::multiply_subtract(is_later.pack(first), Doubles(start), values);
}

} // namespace virial::detail::radau::inline VIRIAL_ISA
