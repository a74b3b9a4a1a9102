#pragma once

// The terms of a Taylor series in several variables, and the lists of multiply-adds that make up
// each operation on such series. All are worked out at compile time.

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

    /// The axis with the lowest power that is not zero.
    [[nodiscard]] constexpr int thinnest_axis() const {
        int axis = 0;
        for (int k = 1; k < Dim; ++k)
            if (of[k] > 0 && (of[axis] == 0 || of[k] < of[axis])) axis = k;
        return axis;
    }
};

/// How a term follows from those of lower degree.
struct Term {

    std::uint16_t lower = 0;       ///< With one power less along `axis`.
    std::uint16_t twice_lower = 0; ///< With two less, if `power` is at least 2.
    std::uint8_t axis = 0;
    std::uint8_t power = 0;
    std::uint8_t degree = 0;
    double inverse_factorial = 1;
};

/// Three indices: what is added to, and the two factors.
struct Product {
    std::uint16_t sum = 0;
    std::uint16_t left = 0;
    std::uint16_t right = 0;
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
    for (std::size_t i = 1; i < all.size(); ++i) {
        const Powers<Dim> powers = all_powers<Dim, Degree>[i];
        const int axis = powers.thinnest_axis();
        const int power = powers.of[axis];
        const std::uint16_t lower = powers.plus(axis, -1).index();
        all[i] = {lower,
                  power > 1 ? powers.plus(axis, -2).index() : lower,
                  static_cast<std::uint8_t>(axis),
                  static_cast<std::uint8_t>(power),
                  static_cast<std::uint8_t>(powers.degree()),
                  all[lower].inverse_factorial / power};
    }
    return all;
}();

/// The array of all that `List` emits.
template <class List>
inline constexpr auto listed = [] {
    using Item = typename List::Item;
    constexpr std::size_t count = [] {
        std::size_t n = 0;
        List{}([&](const Item& /*unused*/) { ++n; });
        return n;
    }();
    std::array<Item, count> all{};
    Item* next = all.data();
    List{}([&](const Item& item) { *next++ = item; });
    return all;
}();

/// A shift of origin, one axis at a time and in place: term `sum` takes term `left` times the
/// `right`-th of the numbers delta_axis^j / j!, which lie axis by axis.
template <int Dim, int Degree, bool Upward>
struct ShiftList {
    using Item = Product;

    constexpr void operator()(const auto& emit) const {
        constexpr auto& all = all_powers<Dim, Degree>;
        for (int axis = 0; axis < Dim; ++axis)
            for (std::size_t i = 0; i < all.size(); ++i) {
                const Powers<Dim> powers = all[Upward ? all.size() - 1 - i : i];
                for (int j = 1; j <= (Upward ? powers.of[axis] : Degree - powers.degree()); ++j)
                    emit({powers.index(), powers.plus(axis, Upward ? -j : j).index(),
                          static_cast<std::uint16_t>(axis * Degree + j - 1)});
            }
    }
};

/// Places for the terms in a cube, where that of n + m is the sum of those of n and m.
template <int Dim, int Degree>
inline constexpr auto cube_places = [] {
    std::array<std::uint16_t, term_count(Dim, Degree)> places{};
    for (std::size_t i = 0; i < places.size(); ++i)
        for (int k = 0; k < Dim; ++k)
            places[i] = static_cast<std::uint16_t>(places[i] * (Degree + 1) +
                                                   all_powers<Dim, Degree>[i].of[k]);
    return places;
}();

/// Axis `sum` of a gradient takes local term `left` times monomial `right`.
template <int Dim, int Order>
struct GradientList {
    using Item = Product;

    constexpr void operator()(const auto& emit) const {
        for (const Powers<Dim> n : all_powers<Dim, Order - 1>)
            for (int axis = 0; axis < Dim; ++axis)
                emit({static_cast<std::uint16_t>(axis), n.plus(axis, 1).index(), n.index()});
    }
};

/// Calls `visit(i)` for each i below `Count`. Unrolled, table look-ups become constants, at a cost
/// in compile time that only the low orders repay.
template <std::size_t Count, bool Unrolled>
VIRIAL_INLINE void repeat(const auto& visit) {
    if constexpr (Unrolled) {
        VIRIAL_UNROLL_ALL
        for (std::size_t i = 0; i < Count; ++i) visit(i);
    } else {
        for (std::size_t i = 0; i < Count; ++i) visit(i);
    }
}

} // namespace virial::detail
