#pragma once

#include <virial/core/config.hpp>

#include <array>
#include <charconv>
#include <cstdlib>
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

namespace detail {

inline void append(std::string& text, std::string_view part) { text += part; }

/// Writes the shortest digits that round-trip, in any locale.
template <class Number>
    requires std::is_arithmetic_v<Number>
void append(std::string& text, Number number) {
    std::array<char, 32> digits{};
    const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr;
    text.append(digits.data(), static_cast<std::size_t>(end - digits.data()));
}

template <class... Parts>
std::string join(const Parts&... parts) {
    std::string text;
    (append(text, parts), ...);
    return text;
}

} // namespace detail

/// Reports an error, whose message is the given strings and numbers in a row.
template <class... Parts>
[[noreturn]] VIRIAL_COLD void fail(const Parts&... parts) {
    const std::string message = detail::join(parts...);
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
    throw Error(message);
#else
    VIRIAL_ERROR_HANDLER(message.c_str());
    std::abort();
#endif
}

} // namespace virial
