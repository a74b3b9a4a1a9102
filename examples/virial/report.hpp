#pragma once

#include <virial/core/error.hpp>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <exception>
#include <iomanip>
#include <iostream>
#include <new>
#include <string>
#include <string_view>

namespace cli {

/// The result of a command, in the order in which it is printed.
using Report = nlohmann::ordered_json;

/// Writes one line to standard error.
template <class... Parts>
void note(const Parts&... parts) {
    std::string line = virial::detail::join(parts...);
    std::ranges::replace_if(line, [](char c) { return c == '\n' || c == '\r'; }, ' ');
    std::cerr << "virial: " << line << '\n';
}

inline void print(const Report& report, bool as_json) {
    if (as_json) std::cout << report.dump() << '\n';
    else
        for (const auto& [key, value] : report.items()) {
            std::string label = key;
            std::ranges::replace(label, '_', ' ');
            std::cout << std::left << std::setw(25) << label << std::setprecision(10);
            for (const Report& part : value.is_array() ? value : Report::array({value})) {
                if (part.is_number_float()) std::cout << ' ' << part.get<double>();
                else std::cout << ' ' << (part.is_string() ? part.get<std::string>() : part.dump());
            }
            std::cout << '\n';
        }
    if (!std::cout.flush()) virial::fail("cannot write to standard output");
}

/// Ends a program that has stopped for a signal, and has said so.
struct Interrupted {
    int signal;
};

/// Runs a program's work. A failure becomes one line and the status 1.
int exit_status(const auto& work) {
    try {
        work();
        return 0;
    } catch (const Interrupted& stop) {
        return 128 + stop.signal;
    } catch (const std::bad_alloc&) {
        note("there is not enough memory");
    } catch (const std::exception& error) {
        const std::string_view message = error.what();
        note(message, message.ends_with("name the columns") ? " with --columns" : "");
    }
    return 1;
}

} // namespace cli
