#pragma once

#include <virial/core/config.hpp>

#include <array>
#include <charconv>
#include <concepts>
#include <cstdint>
#include <cstdlib>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

/// Under -fno-exceptions, receives the message as a `const char*` and must not return.
#ifndef VIRIAL_ERROR_HANDLER
#define VIRIAL_ERROR_HANDLER(message) std::abort()
#endif

namespace virial {

/// The one exception that the library throws. Its message is one line and names the cause.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A piece of a message.
template <class T>
concept Printable = std::is_arithmetic_v<T> || std::convertible_to<const T&, std::string_view>;

namespace detail {

/// Writes the shortest digits that round-trip, in any locale.
template <class Number>
    requires std::is_arithmetic_v<Number>
void append(std::string& text, Number number) {
    std::array<char, 32> digits{};
    const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr;
    text.append(digits.data(), static_cast<std::size_t>(end - digits.data()));
}

/// A piece of a message. Numbers are formatted only in `join_parts`, so callers stay small.
class Part {
public:
    template <std::convertible_to<std::string_view> Text>
    Part(const Text& text) : text_(text) {}
    template <std::floating_point Number>
    Part(Number number) : kind_(Kind::real), real_(static_cast<double>(number)) {}
    template <std::integral Number>
    Part(Number number)
        : kind_(std::is_signed_v<Number> ? Kind::integer : Kind::count),
          bits_(static_cast<std::uint64_t>(number)) {}

    void append_to(std::string& text) const {
        if (kind_ == Kind::text) text += text_;
        else if (kind_ == Kind::real) append(text, real_);
        else if (kind_ == Kind::count) append(text, bits_);
        else append(text, static_cast<std::int64_t>(bits_));
    }

private:
    enum class Kind { text, real, integer, count };

    Kind kind_ = Kind::text;
    std::string_view text_;
    double real_ = 0;
    std::uint64_t bits_ = 0;
};

using Parts = std::initializer_list<Part>;

VIRIAL_NOINLINE inline std::string join_parts(Parts parts) {
    std::string text;
    for (const Part& part : parts) part.append_to(text);
    return text;
}

/// Strings and numbers in a row.
template <Printable... Pieces>
std::string join(const Pieces&... pieces) {
    return join_parts({pieces...});
}

[[noreturn]] VIRIAL_COLD inline void raise(Parts parts) {
    const std::string message = join_parts(parts);
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
    throw Error(message);
#else
    VIRIAL_ERROR_HANDLER(message.c_str());
    std::abort();
#endif
}

} // namespace detail

/// Reports an error, whose message is the given strings and numbers in a row.
template <Printable... Pieces>
[[noreturn]] VIRIAL_COLD void fail(const Pieces&... pieces) {
    detail::raise({pieces...});
}

} // namespace virial
