#include "viewer.hpp"

int main(int argc, char** argv) {
    return cli::exit_status([&] {
        const auto options = cli::parse_view_options(argc, argv);
        if (!options) return;
        const cli::Report report = view::show(*options);
        if (options->json) cli::print(report, true);
    });
}
