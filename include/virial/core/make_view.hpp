#pragma once

// The `view` functions, which describe the usual ways to store bodies.

#include <virial/core/view.hpp>

#include <concepts>
#include <cstddef>
#include <iterator>
#include <ranges>
#include <type_traits>

namespace virial {
namespace detail {

template <class T>
concept EigenDense = requires(T& matrix) {
    matrix.data();
    matrix.rowStride();
};

/// Contiguous memory that outlives the call.
template <class T>
concept Storage =
    std::ranges::contiguous_range<T> && std::ranges::borrowed_range<T> && !EigenDense<T>;

template <class T>
concept Indexed = requires(T& vector) { &vector[0]; };

template <Element T>
T* first_number(T& number) {
    return &number;
}

template <Indexed T>
auto* first_number(T& vector) {
    return &vector[0];
}

template <class T>
    requires(!Indexed<T>) && requires(T& vector) { vector.x; }
auto* first_number(T& vector) {
    return &vector.x;
}

/// A number, or numbers stored in place: `float[3]`, `glm::vec3`, `struct { float x, y, z; }`.
template <class T>
concept Numbers = requires(T& value) { first_number(value); } &&
                  std::is_trivially_destructible_v<T> && !std::is_pointer_v<T>;

template <int Dim, Storage Range, class Select>
auto view_of(Range&& range, Select select) {
    using Item = std::remove_reference_t<std::ranges::range_reference_t<Range>>;
    using Member = std::remove_reference_t<std::invoke_result_t<Select, Item&>>;
    using T = std::remove_pointer_t<decltype(first_number(std::declval<Member&>()))>;
    constexpr std::size_t bytes = sizeof(Member);
    constexpr int stored = static_cast<int>(bytes / sizeof(T));
    constexpr int dim = Dim == 0 ? stored : Dim;
    static_assert(dim <= stored && dim <= 3, "name the dimension of a padded vector: view<3>(...)");

    const auto size = static_cast<std::size_t>(std::ranges::size(range));
    const auto axis = [&](int k) {
        if (size == 0) return View<T>{};
        return View<T>{first_number(select(*std::ranges::data(range))) + k, size, sizeof(Item)};
    };
    if constexpr (dim == 1) {
        return axis(0);
    } else {
        PerAxis<dim, View<T>> axes;
        for (int k = 0; k < dim; ++k) axes[k] = axis(k);
        return VectorView<dim, T>{axes};
    }
}

template <Element T, std::same_as<View<T>>... Rest>
auto combine(View<T> x, Rest... rest) {
    return VectorView<1 + sizeof...(Rest), T>{{{x, rest...}}};
}

} // namespace detail

/// One member of each struct, a number or a vector. `Dim` is needed only for padded vectors.
template <int Dim = 0, detail::Storage Range, detail::Numbers Member, class Struct>
auto view(Range&& structs, Member Struct::* member) {
    return detail::view_of<Dim>(structs, [member](auto& item) -> auto& { return item.*member; });
}

/// Separate members for x, y and perhaps z.
template <detail::Storage Range, Element T, class Struct, std::same_as<T Struct::*>... Rest>
    requires(sizeof...(Rest) > 0)
auto view(Range&& structs, T Struct::* x, Rest... rest) {
    return detail::combine(view(structs, x), view(structs, rest)...);
}

/// An array of numbers or of vectors.
template <int Dim = 0, detail::Storage Range>
    requires detail::Numbers<std::ranges::range_value_t<Range>>
auto view(Range&& values) {
    return detail::view_of<Dim>(values, [](auto& item) -> auto& { return item; });
}

/// Separate arrays for x, y and perhaps z.
template <detail::Storage X, detail::Storage... Rest>
    requires(sizeof...(Rest) > 0)
auto view(X&& x, Rest&&... rest) {
    return detail::combine(view(x), view(rest)...);
}

/// An Eigen vector, matrix, map or block. Its dynamic side counts the bodies.
template <detail::EigenDense Matrix>
auto view(Matrix&& matrix) {
    using T = std::remove_pointer_t<decltype(matrix.data())>;
    constexpr int rows = std::remove_cvref_t<Matrix>::RowsAtCompileTime;
    constexpr int columns = std::remove_cvref_t<Matrix>::ColsAtCompileTime;
    constexpr bool body_per_row = rows == Eigen::Dynamic;
    static_assert(body_per_row != (columns == Eigen::Dynamic),
                  "one side of the matrix must be fixed and the other dynamic, as in Matrix3Xd");
    constexpr int dim = body_per_row ? columns : rows;

    const auto size = static_cast<std::size_t>(body_per_row ? matrix.rows() : matrix.cols());
    const std::ptrdiff_t to_body = body_per_row ? matrix.rowStride() : matrix.colStride();
    const std::ptrdiff_t to_axis = body_per_row ? matrix.colStride() : matrix.rowStride();
    const auto axis = [&](int k) {
        if (size == 0) return View<T>{};
        return View<T>{matrix.data() + k * to_axis, size, to_body * std::ptrdiff_t{sizeof(T)}};
    };
    if constexpr (dim == 1) return axis(0);
    else if constexpr (dim == 2) return detail::combine(axis(0), axis(1));
    else {
        static_assert(dim == 3, "the fixed side of the matrix must be 1, 2 or 3");
        return detail::combine(axis(0), axis(1), axis(2));
    }
}

} // namespace virial
