#include "commands.hpp"
#include "options.hpp"
#include "report.hpp"

int main(int argc, char** argv) {
    return cli::exit_status([&] {
        const auto options = cli::parse_options(argc, argv);
        if (!options) return;
        cli::print(cli::carry_out(*options), options->json);
    });
}
