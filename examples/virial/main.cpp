#include "commands.hpp"
#include "options.hpp"
#include "report.hpp"

#include <exception>
#include <new>
#include <string_view>

int main(int argc, char** argv) {
    try {
        const auto options = cli::parse_options(argc, argv);
        if (!options) return 0;
        const std::string& name = options->command;
        const auto command = name == "run"      ? cli::run
                             : name == "forces" ? cli::forces
                             : name == "info"   ? cli::info
                                                : cli::convert;
        cli::print(command(*options), options->json);
        return 0;
    } catch (const std::bad_alloc&) {
        cli::note("there is not enough memory");
    } catch (const std::exception& error) {
        const std::string_view message = error.what();
        cli::note(message, message.ends_with("name the columns") ? " with --columns" : "");
    }
    return 1;
}
