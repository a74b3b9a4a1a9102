#include "commands.hpp"
#include "options.hpp"
#include "report.hpp"

int main(int argc, char** argv) {
    return cli::exit_status([&] {
        const auto options = cli::parse_options(argc, argv);
        if (!options) return;
        const std::string& name = options->command;
        const auto command = name == "run"      ? cli::run
                             : name == "resume" ? cli::resume
                             : name == "forces" ? cli::forces
                             : name == "info"   ? cli::info
                                                : cli::convert;
        cli::print(command(*options), options->json);
    });
}
