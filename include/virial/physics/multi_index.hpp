#pragma once

// The terms of a Taylor series in several variables, and the tables that relate them. All are
// worked out at compile time.

#include <virial/core/config.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

namespace virial::detail {

/// The number of terms up to a degree.
constexpr std::size_t term_count(int dim, int degree) {
    const auto n = static_cast<std::size_t>(degree) + 1;
    return degree < 0 ? 0 : dim == 2 ? n * (n + 1) / 2 : n * (n + 1) * (n + 2) / 6;
}

/// The powers of x, y and z in a term. Terms are ordered by degree.
template <int Dim>
struct Powers {
    int of[3]{}; ///< A plain array: checked indexing would exceed clang's budget for constant
                 ///< evaluation.

    [[nodiscard]] constexpr int degree() const { return of[0] + of[1] + of[2]; }
    [[nodiscard]] constexpr std::uint16_t index() const {
        const int n = degree();
        const int rest = n - of[0];
        return static_cast<std::uint16_t>(Dim == 2 ? n * (n + 1) / 2 + rest
                                                   : n * (n + 1) * (n + 2) / 6 +
                                                         rest * (rest + 1) / 2 + of[2]);
    }
    [[nodiscard]] constexpr Powers plus(int axis, int power) const {
        Powers sum = *this;
        sum.of[axis] += power;
        return sum;
    }

    /// The first axis whose power is not zero.
    [[nodiscard]] constexpr int first_axis() const { return of[0] > 0 ? 0 : of[1] > 0 ? 1 : 2; }
};

/// How a term follows from those of lower degree.
struct Term {
    std::uint16_t lower = 0; ///< With one power less along `axis`.
    std::uint16_t place = 0; ///< In a cube, where that of n + m is the sum of those of n and m.
    std::uint8_t axis = 0;
    std::uint8_t degree = 0;
    std::uint16_t higher[3]{}; ///< With one power more along each axis.
    double inverse_power = 1;  ///< Along `axis`.
    double inverse_factorial = 1;
};

template <int Dim, int Degree>
inline constexpr auto all_powers = [] {
    std::array<Powers<Dim>, term_count(Dim, Degree)> all{};
    for (int x = 0; x <= Degree; ++x)
        for (int y = 0; x + y <= Degree; ++y)
            for (int z = 0; z <= (Dim == 3 ? Degree - x - y : 0); ++z) {
                const auto powers = Powers<Dim>{}.plus(0, x).plus(1, y).plus(Dim - 1, z);
                all[powers.index()] = powers;
            }
    return all;
}();

template <int Dim, int Degree>
inline constexpr auto terms = [] {
    std::array<Term, term_count(Dim, Degree)> all{};
    for (std::size_t i = 0; i < all.size(); ++i) {
        const Powers<Dim> powers = all_powers<Dim, Degree>[i];
        Term& term = all[i];
        for (int k = 0; k < Dim; ++k) {
            term.place = static_cast<std::uint16_t>(term.place * (Degree + 1) + powers.of[k]);
            term.higher[k] = powers.plus(k, 1).index();
        }
        if (i == 0) continue;
        term.axis = static_cast<std::uint8_t>(powers.first_axis());
        term.lower = powers.plus(term.axis, -1).index();
        term.degree = static_cast<std::uint8_t>(powers.degree());
        term.inverse_power = 1.0 / powers.of[term.axis];
        term.inverse_factorial = all[term.lower].inverse_factorial * term.inverse_power;
    }
    return all;
}();

/// Two terms that differ by `gap` powers along one axis.
struct Step {
    std::uint16_t high = 0;
    std::uint16_t low = 0;
    std::uint16_t gap = 0;
};

/// The number of such pairs along an axis, up to a degree.
constexpr std::size_t step_count(int dim, int degree) {
    return term_count(dim, degree) * static_cast<std::size_t>(degree) /
           static_cast<std::size_t>(dim + 1);
}

/// Those of each axis, in the order of their higher terms.
template <int Dim, int Degree>
inline constexpr auto steps = [] {
    std::array<std::array<Step, step_count(Dim, Degree)>, static_cast<std::size_t>(Dim)> all{};
    int axis = 0;
    for (auto& list : all) {
        Step* next = list.data();
        for (const Powers<Dim> powers : all_powers<Dim, Degree>)
            for (int gap = 1; gap <= powers.of[axis]; ++gap)
                *next++ = {powers.index(), powers.plus(axis, -gap).index(),
                           static_cast<std::uint16_t>(gap)};
        ++axis;
    }
    return all;
}();

/// Calls `visit(i)` for each i below `Count`, unrolled so that table look-ups become constants.
template <std::size_t Count>
VIRIAL_INLINE void repeat(const auto& visit) {
    VIRIAL_UNROLL_ALL
    for (std::size_t i = 0; i < Count; ++i) visit(i);
}

} // namespace virial::detail
