#include "options.hpp"

#include "config.hpp"
#include "shared_options.hpp"
#include "team.hpp"

#include <virial/core/error.hpp>

#include <CLI/CLI.hpp>

#include <algorithm>
#include <string>
#include <vector>

namespace cli {
namespace {

void add_events(CLI::App& run, Options& options) {
    const auto add = [&](const char* name, auto& value, const char* help) {
        return run.add_option(name, value, help)->group("Events");
    };
    EventOptions& events = options.events;
    add("--on-collision", events.on_collision, "Look for bodies that touch, by their radii")
        ->check(one_of({"report", "stop", "merge"}));
    add("--encounter-distance", events.encounter_distance, "Look for pairs that come this close");
    add("--on-encounter", events.on_encounter, "[report]")
        ->check(one_of({"report", "stop", "merge"}))
        ->needs("--encounter-distance");
    add("--escape-distance", events.escape_distance,
        "Look for bodies that go this far from the centre of mass");
    add("--on-escape", events.on_escape, "[report]")
        ->check(one_of({"report", "stop", "remove"}))
        ->needs("--escape-distance");
    add("--event-log", options.event_log, "Write every event to this CSV file");
}

void add_resume(CLI::App& app, Options& options) {
    CLI::App* resume =
        app.add_subcommand("resume", "Continue a run from its checkpoint, with the same bits");
    resume->add_option("CHECKPOINT", options.input, "The file that run --checkpoint wrote")
        ->required();
    resume->add_option("--until", options.until, "The end time [that of the run]");
    resume->add_option("--output", options.output,
                       "Write the final state to this file [that of an unfinished run]");
    add_format(*resume, options);
    resume->add_option("--checkpoint", options.checkpoint,
                       "Write further checkpoints to another file");
    resume->add_option("--threads", options.threads, "Threads; 0 uses every core [0]")
        ->check(CLI::Range(0, 4096));
    resume->add_flag("--json", options.json, "Print the result as one JSON object");
}

void add_commands(CLI::App& app, Options& options) {
    const auto add_command = [&](const char* name, const char* help) {
        CLI::App* command = app.add_subcommand(name, help);
        add_input(*command, options);
        if (command->get_name() != "convert") add_physics(*command, options);
        return command;
    };

    CLI::App* run = add_command("run", "Advance the bodies in time and report the energy error");
    run->add_option("--until", options.until, "The end time; one before the start runs backward")
        ->required();
    run->add_option("--dt", options.dt, "The time step [from the softening and the accelerations]");
    run->add_option("--start", options.start, "The time of the input [from the file, else 0]");
    run->add_option("--output", options.output, "Write the final state to this file");
    add_format(*run, options);
    run->add_option("--log", options.log,
                    "Write energy, momenta and more to this CSV file during the run");
    run->add_option("--log-every", options.log_every,
                    "Time between rows of the log [a hundredth of the run]")
        ->needs("--log");
    run->add_option("--snapshots", options.snapshots,
                    "Write the state at intervals into this folder");
    run->add_option("--snapshot-every", options.snapshot_every,
                    "Time between snapshots [a tenth of the run]")
        ->needs("--snapshots");
    run->add_option("--snapshot-format", options.snapshot_format, "[that of the output]")
        ->check(one_of({"csv", "gadget1", "gadget2", "tipsy", "hdf5"}))
        ->needs("--snapshots");
    run->add_option("--checkpoint", options.checkpoint,
                    "Save the run to this file at intervals, at the end, and on SIGINT or SIGTERM");
    run->add_option("--checkpoint-every", options.checkpoint_every,
                    "Simulated time between checkpoints [30 seconds of real time]")
        ->needs("--checkpoint");
    add_events(*run, options);
    add_resume(app, options);

    CLI::App* forces = add_command("forces", "Compute the accelerations once, and time it");
    forces->add_option("--output", options.output, "Write id, ax, ay and az to this CSV file");
    forces->add_flag("--potential", options.potential, "Compute and write the potentials too");
    forces
        ->add_option("--repeat", options.repeat,
                     "Report the best time of this many evaluations [1]")
        ->check(CLI::Range(1, 1'000'000'000));

    CLI::App* info = add_command("info", "Print the mass, energy, momenta and radii of the bodies");
    info->add_option("--profile", options.profile, "Write the density profile to this CSV file");
    info->add_option("--component", options.component, "Keep only the bodies of this component")
        ->check(one_of({virial::component_names.begin(), virial::component_names.end()}));

    CLI::App* convert = add_command("convert", "Write the bodies in another format");
    convert
        ->add_option("OUTPUT", options.output, "Ending in .csv, .gadget, .gadget2, .tipsy or .hdf5")
        ->required();
    add_format(*convert, options);
    convert->add_option("--precision", options.precision, "[double]")
        ->check(one_of({"float", "double"}));
}

void add_viewer(CLI::App& app, Options& options) {
    add_input(app, options);
    add_physics(app, options);
    app.get_option("INPUT")->required(false)->description(
        "A file of bodies, a folder of snapshots, or preset:NAME with NAME one of " +
        preset_list() + " [preset:star-system]");
    app.get_option("--count")->description("Bodies in a preset [20000]");
    app.get_option("--tolerance")
        ->description("Relative force error that 99% of the bodies stay below [1e-2]");
    app.get_option("--softening")
        ->description("Softening length [0 for few bodies, else from their spread]");
    app.get_option("--json")->description("Print the last state as one JSON object");
    app.add_option("--dt", options.dt,
                   "The time step; 120 are taken in a second [from the orbits]");
    app.add_option(
        "--wall", options.wall,
        "Radius of a soft wall around the first body; 0 for none [25 for the star system]");
    app.add_option("--size", options.size, "Width and height in pixels [1280 720]")
        ->check(CLI::Range(64, 8192));
    app.add_flag("--no-hud", options.no_hud, "Start with the HUD hidden");
    app.add_option("--frames", options.frames,
                   "Run this many frames at a fixed frame time, then exit")
        ->check(CLI::Range(1, 999'999));
    app.add_option("--frame-rate", options.frame_rate, "Frames a second, for --frames [60]")
        ->check(CLI::Range(10.0, 1000.0))
        ->needs("--frames");
    app.add_option(
        "--screenshot", options.screenshot,
        "Write the last frame to this PNG file, or with --frames and a folder, every frame");
}

/// Returns false if it only printed help or the version.
bool parse(CLI::App& app, int argc, const char* const* argv) {
    app.set_version_flag("--version", VIRIAL_VERSION);
    Names arguments(argv + 1, argv + argc);
    for (std::size_t i = 0, given = arguments.size(); i < given; ++i) {
        const std::string argument = arguments[i];
        if (argument.starts_with("--config="))
            append_config(argument.substr(argument.find('=') + 1), app, arguments);
        else if (argument == "--config" && i + 1 < given)
            append_config(std::string{arguments[i + 1]}, app, arguments);
    }
    std::ranges::reverse(arguments);
    try {
        app.parse(arguments);
    } catch (const CLI::Success& request) {
        app.exit(request);
        return false;
    }
    return true;
}

} // namespace

std::string preset_list() {
    std::string list;
    for (const std::string_view name : presets)
        list += (list.empty() ? "" : ", ") + std::string{name};
    return list;
}

std::optional<Options> parse_view_options(int argc, const char* const* argv) {
    Options options;
    options.input = default_scene;
    CLI::App app{"Shows a gravitational N-body simulation. F2 lists the keys.", "virial-view"};
    add_viewer(app, options);
    return parse(app, argc, argv) ? std::optional{options} : std::nullopt;
}

std::optional<Options> parse_options(int argc, const char* const* argv) {
    Options options;
    CLI::App app{"Gravitational N-body simulation.", team::program};
    app.footer(team::limits); // The commands inherit it.
    add_commands(app, options);
    app.require_subcommand(0, 1);
    app.footer(
        "Examples:\n"
        "  virial run preset:plummer --count 10000 --softening 0.02 --dt 0.01 --until 1\n"
        "  virial run preset:merger --until 150 --checkpoint run.ckpt --output merged.gadget\n"
        "  virial run preset:solar-system --until 365.25\n"
        "  virial info cluster.csv\n"
        "  virial run --help");

    if (!parse(app, argc, argv)) return std::nullopt;
    if (app.get_subcommands().empty())
        virial::fail("give a command: run, resume, forces, info or convert (see --help)");
    options.command = app.get_subcommands().front()->get_name();
    return options;
}

} // namespace cli
