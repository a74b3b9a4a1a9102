// The virial program over MPI. It runs the same commands, with the team and the engine of this
// folder.
#include "virial/commands.hpp"
#include "virial/files.hpp"
#include "virial/team.hpp"

#include <virial/mpi/snapshots.hpp>
#include <virial/mpi/team.hpp>

#include <iostream>
#include <optional>
#include <sstream>

namespace {

using virial::fail;

bool is_gadget(virial::Format format) {
    return format != virial::Format::text && format != virial::Format::tipsy;
}

/// The files of the output NAME.gadget are NAME.0 and so on, which may be other files of the run.
void check_output(const cli::Options& options) {
    namespace fs = std::filesystem;
    const fs::path output = options.output;
    const bool is_hdf5 = cli::choose_format(options.format, output) == virial::Format::hdf5;
    if (is_hdf5 != (virial::format_by_name(output) == virial::Format::hdf5))
        fail(options.output, " must end in .hdf5 if, and only if, that is its format");
    const std::string suffix = is_hdf5 ? output.extension().string() : "";
    virial::detail::require_set_name(output, suffix);
    const std::string input =
        virial::detail::GadgetParts::first_of_set(options.input, suffix).value_or(options.input);
    // A run may replace its input if it says so.
    for (const std::string& other : {cli::same_file(options.input, options.output) ? "" : input,
                                     options.log, options.checkpoint}) {
        if (!other.ends_with(suffix)) continue;
        fs::path numbered = other.substr(0, other.size() - suffix.size());
        if (virial::detail::is_numbered(numbered) &&
            cli::same_file(numbered.replace_extension(), fs::path{output}.replace_extension()))
            fail("the files of ", options.output, " would replace ", other);
    }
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
    for (const std::string& field : options.fields)
        if (field.starts_with("relativity") || field.starts_with("soft-wall"))
            fail("--field ", field, " needs all the bodies in one process; use virial");
    if (!options.output.empty()) check_output(options);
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
