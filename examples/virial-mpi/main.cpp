// The virial program over MPI. It runs the same commands, with the team and the engine of this
// folder.
#include "virial/commands.hpp"
#include "virial/files.hpp"
#include "virial/team.hpp"

#include <virial/mpi/team.hpp>

#include <iostream>
#include <optional>
#include <sstream>

namespace {

using virial::fail;

bool is_gadget(virial::Format format) {
    return format != virial::Format::text && format != virial::Format::tipsy;
}

/// Refuses at once what only one process can do.
void adapt(cli::Options& options) {
    if (options.command == "info" || options.command == "convert")
        fail(options.command, " runs in one process; use virial");
    if (options.command == "forces" && !options.output.empty())
        fail("forces only times the ranks here; for --output, use virial");
    if (!options.events.on_collision.empty() || options.events.encounter_distance != 0 ||
        options.events.escape_distance != 0)
        fail("events need all the bodies in one process; use virial");
    if ((options.solver.empty() && !options.theta) || options.solver == "auto")
        options.solver = "fmm";
    if (options.snapshot_format.empty() && options.output.empty())
        options.snapshot_format = "gadget2";
    if ((!options.output.empty() &&
         !is_gadget(cli::choose_format(options.format, options.output))) ||
        (!options.snapshot_format.empty() &&
         !is_gadget(cli::choose_format(options.snapshot_format, {}))))
        fail(
            "each rank writes a file of its own, so the format must be .gadget, .gadget2 or .hdf5");
    if (std::filesystem::exists(options.output))
        fail(options.output,
             " would hide the files that the ranks write under that name; remove it");
}

} // namespace

int main(int argc, char** argv) {
    const virial::mpi::Session session;
    // Only the first rank speaks. It hears of every error.
    static auto* const unheard = new std::stringbuf;
    if (!cli::team::leads()) {
        std::cout.rdbuf(unheard);
        std::cerr.rdbuf(unheard);
    }
    return cli::exit_status([&] {
        std::optional<cli::Interrupted> stop;
        virial::mpi::together([&] {
            auto options = cli::parse_options(argc, argv);
            if (!options) return;
            adapt(*options);
            try {
                cli::print(cli::carry_out(*options), options->json);
            } catch (const cli::Interrupted& signal) {
                stop = signal;
            }
        });
        if (stop) throw cli::Interrupted{*stop};
    });
}
