#pragma once

#include <virial/core/error.hpp>

#include <doctest/doctest.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <initializer_list>
#include <random>
#include <string>
#include <string_view>

namespace test {

/// Checks that `action` throws a `virial::Error` whose message has all these parts.
inline void check_refusal(std::initializer_list<std::string_view> parts, const auto& action) {
    std::string message = "(nothing was thrown)";
    try {
        action();
    } catch (const virial::Error& error) {
        message = error.what();
    }
    for (const std::string_view part : parts)
        CHECK_MESSAGE(message.find(part) != std::string::npos,
                      "'" << part << "' is not in: " << message);
}

inline double relative_error(double value, double exact) { return std::abs(value / exact - 1); }

inline void put_file(const std::filesystem::path& path, std::string_view bytes) {
    std::ofstream{path, std::ios::binary} << bytes;
}

/// Other people's files. Tests that need them are in the suite "published".
#if defined(VIRIAL_DATA_DIR)
inline std::filesystem::path data_file(const char* name) {
    return std::filesystem::path{VIRIAL_DATA_DIR} / name;
}
#endif

/// A new folder that is removed with all that it holds.
struct Scratch {
    std::filesystem::path path = std::filesystem::temp_directory_path() /
                                 ("virial-test-" + std::to_string(std::random_device{}()));

    Scratch() { std::filesystem::create_directories(path); }
    ~Scratch() { std::filesystem::remove_all(path); }
};

} // namespace test
