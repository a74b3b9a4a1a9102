#pragma once

#include <virial/core/config.hpp>
#include <virial/core/error.hpp>

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <type_traits>

namespace virial {

/// `float` or `double`.
template <class T>
concept Precision = std::same_as<T, float> || std::same_as<T, double>;

/// 2 or 3.
template <int Dim>
concept Dimension = Dim == 2 || Dim == 3;

/// The most bodies in one system: the tree packs an index and a key into 64 bits.
inline constexpr std::size_t max_bodies = (std::size_t{1} << 31) - 1;

/// A refusal starts with the `context`.
inline void require_room(std::uint64_t count, std::string_view context = {}) {
    if (count > max_bodies) fail(context, count, " bodies are more than the limit of ", max_bodies);
}

/// The largest magnitude of any input. In double, the cube of a distance must not overflow.
template <Precision Real>
inline constexpr double max_magnitude =
    std::same_as<Real, float> ? double{(std::numeric_limits<float>::max)()} : 1e100;

/// Returns `value`, hidden from the optimiser. Floating-point values need that only under
/// -ffast-math.
template <std::copyable T>
VIRIAL_PORTABLE T opaque(T value) {
#if defined(__GNUC__) && !defined(__CUDA_ARCH__)
    constexpr bool is_word = std::integral<T> || std::is_pointer_v<T>;
    if constexpr (is_word) __asm__("" : "+r"(value));
#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__)
    if constexpr (!is_word) __asm__("" : "+m"(value));
#endif
#endif
    return value;
}

/// Whether |value| <= limit. Compares bits, so that NaN fails under -ffast-math too.
VIRIAL_PORTABLE bool is_within(double value, double limit) {
    const std::uint64_t without_sign = opaque(std::bit_cast<std::uint64_t>(value)) << 1;
    return without_sign <= std::bit_cast<std::uint64_t>(limit) << 1;
}

VIRIAL_PORTABLE bool is_finite(double value) {
    return is_within(value, (std::numeric_limits<double>::max)());
}

/// Which values `is_valid` takes.
enum class Sign { any, non_negative, positive };

/// Finite, within `max_magnitude`, and of this sign.
template <Precision Real = double>
VIRIAL_PORTABLE bool is_valid(double value, Sign sign = Sign::any) {
    return is_within(value, max_magnitude<Real>) &&
           (sign == Sign::any || (sign == Sign::positive ? value > 0 : value >= 0));
}

namespace detail {

[[noreturn]] VIRIAL_COLD inline void refuse_value(double value, Sign sign, double limit,
                                                  Parts parts) {
    const std::string subject = join_parts(parts);
    if (!is_finite(value)) fail(subject, " must be finite, but is ", value);
    if (!is_within(value, limit))
        fail(subject, " is ", value, ", beyond the limit of ", limit,
             limit == max_magnitude<float> ? " in float; use double or larger units" : "");
    fail(subject, sign == Sign::positive ? " must be positive" : " must not be negative",
         ", but is ", value);
}

} // namespace detail

/// Refuses a value that is not `is_valid`. The message starts with the pieces of `subject`.
template <Precision Real = double>
void require_valid(double value, Sign sign, const Printable auto&... subject) {
    if (!is_valid<Real>(value, sign)) [[unlikely]]
        detail::refuse_value(value, sign, max_magnitude<Real>, {subject...});
}

template <std::copyable T>
VIRIAL_INLINE constexpr T square(const T& x) {
    return x * x;
}

constexpr std::size_t divide_up(std::size_t count, std::size_t step) {
    return (count + step - 1) / step;
}

constexpr std::size_t round_up(std::size_t count, std::size_t step) {
    return divide_up(count, step) * step;
}

} // namespace virial
