#pragma once

// Options from a JSON file.

#include <virial/core/error.hpp>
#include <virial/io/file.hpp>

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <string>
#include <vector>

namespace cli {

using Names = std::vector<std::string>;

inline bool is_given(const Names& arguments, const std::string& option) {
    return std::ranges::any_of(arguments, [&](const std::string& argument) {
        return argument == option || argument.starts_with(option + "=");
    });
}

/// Appends the options of a configuration file that this command takes and was not given.
inline void append_config(const std::string& path, const CLI::App& app, Names& arguments) {
    nlohmann::json config;
    try {
        config = nlohmann::json::parse(virial::detail::read_file(path), nullptr, true, true);
    } catch (const nlohmann::json::exception& error) {
        virial::fail(path, " is not JSON: ", error.what());
    }
    if (!config.is_object()) virial::fail(path, " must hold a JSON object of options");
    const Names given = arguments;
    for (const auto& [key, value] : config.items()) {
        std::string option = "--" + key;
        std::ranges::replace(option, '_', '-');
        const auto takes = [&](const CLI::App* command) {
            return command->get_option_no_throw(option) != nullptr;
        };
        const auto takers = app.get_subcommands(takes);
        if ((takers.empty() && !takes(&app)) || option == "--config")
            virial::fail(path, ": there is no option '", key, "'");

        const bool applies =
            takes(&app) || std::ranges::any_of(takers, [&](const CLI::App* command) {
                return command->get_name() == given[0];
            });
        for (const nlohmann::json& one :
             value.is_array() ? value : nlohmann::json::array({value})) {
            if (one.is_structured() || one.is_null())
                virial::fail(path, ": '", key,
                             "' must be a number, a string, a boolean or a list of them");
            if (applies && !is_given(given, option))
                arguments.push_back(option + "=" +
                                    (one.is_string() ? one.get<std::string>() : one.dump()));
        }
    }
}

} // namespace cli
