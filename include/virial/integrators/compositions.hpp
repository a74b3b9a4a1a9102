#pragma once

// Symplectic, time-reversible schemes of higher order: kicks and drifts in turn, by a table.

#include <virial/core/policy.hpp>

#include <array>
#include <cstddef>
#include <span>
#include <string_view>

namespace virial {
namespace detail {

/// A symmetric table of kick, drift, kick, ..., from all its shares before the middle three. Those
/// follow from the kicks adding up to 1, and the drifts too.
template <std::size_t Given>
constexpr auto symmetric_table(const std::array<double, Given>& first) {
    std::array<double, 2 * Given + 3> table{};
    std::array<double, 2> left{1, 1};
    for (std::size_t i = 0; i < Given; ++i) {
        table[i] = table[table.size() - 1 - i] = first[i];
        left[i % 2] -= 2 * first[i];
    }
    table[Given] = table[Given + 2] = left[Given % 2] / 2;
    table[Given + 1] = left[(Given + 1) % 2];
    return table;
}

/// The table of a symmetric row of Verlet steps, from those before the middle one.
template <std::size_t Given>
constexpr auto verlet_table(const std::array<double, Given>& steps) {
    std::array<double, 2 * Given> first{};
    for (std::size_t i = 0; i < Given; ++i) {
        first[2 * i] = (steps[i] + (i > 0 ? steps[i - 1] : 0)) / 2;
        first[2 * i + 1] = steps[i];
    }
    return symmetric_table(first);
}

void compose(auto& system, double dt, std::span<const double> table) {
    for (std::size_t i = 0; i < table.size(); i += 2) {
        if (i > 0) system.drift(table[i - 1] * dt);
        system.kick(table[i] * dt, system.evaluate());
    }
}

/// The step of a table.
template <const auto& Table>
struct Composition {
    static constexpr bool accepts_velocity_dependence() { return false; }
    static void step(auto& system, double dt, NoWorkspace /*unused*/) {
        compose(system, dt, Table);
    }
};

inline constexpr auto yoshida4 = verlet_table<1>({1.3512071919596576340});
inline constexpr auto omelyan4 =
    symmetric_table<3>({0.1644986515575760, 0.5 + 0.02094333910398989, 1.235692651138917});
inline constexpr auto blanes_moan6 = symmetric_table<10>(
    {0.0414649985182624, 0.123229775946271, 0.198128671918067, 0.290553797799558,
     -0.0400061921041533, -0.127049212625417, 0.0752539843015807, -0.246331761062075,
     -0.0115113874206879, 0.357208872795928});
inline constexpr auto kahan_li8 =
    verlet_table<8>({0.13020248308889008088, 0.56116298177510838456, -0.38947496264484728641,
                     0.15884190655515560090, -0.39590389413323757734, 0.18453964097831570709,
                     0.25837438768632204729, 0.29501172360931029887});

} // namespace detail

/// The triple jump of Yoshida (1990), with the outer steps 1 / (2 - 2^(1/3)). Three evaluations.
struct Yoshida4 : detail::Composition<detail::yoshida4> {
    static constexpr std::string_view name = "yoshida4";
    static constexpr int order = 4;
};

/// VEFRL of Omelyan, Mryglod and Folk (2002). Four evaluations, for a far smaller error.
struct Omelyan4 : detail::Composition<detail::omelyan4> {
    static constexpr std::string_view name = "omelyan4";
    static constexpr int order = 4;
};

/// SRKN11b of Blanes and Moan (2002). Eleven evaluations.
struct BlanesMoan6 : detail::Composition<detail::blanes_moan6> {
    static constexpr std::string_view name = "blanes-moan6";
    static constexpr int order = 6;
};

/// s17odr8a of Kahan and Li (1997). Seventeen evaluations.
struct KahanLi8 : detail::Composition<detail::kahan_li8> {
    static constexpr std::string_view name = "kahan-li8";
    static constexpr int order = 8;
};

} // namespace virial
