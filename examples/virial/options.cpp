#include "options.hpp"

#include "config.hpp"

#include <virial/core/error.hpp>
#include <virial/io/text_fields.hpp>

#include <CLI/CLI.hpp>

#include <algorithm>
#include <string>
#include <vector>

namespace cli {
namespace {

CLI::IsMember one_of(const Names& names) { return CLI::IsMember(names); }

/// CLI11 would wrap a negative value round for an unsigned option.
CLI::Validator whole_number() {
    return {[](const std::string& text) {
                const bool digits =
                    !text.empty() && text.find_first_not_of("0123456789") == std::string::npos;
                return digits ? std::string{} : "'" + text + "' is not a whole number, in digits";
            },
            ""};
}

void add_shape(CLI::App& command, Shape& shape) {
    const auto add = [&](const char* name, auto& value, const char* help) {
        return command.add_option(name, value, help)->group("Presets");
    };
    add("--mass", shape.mass, "Mass of a sphere, or of a galaxy's disc [1]");
    add("--radius", shape.radius, "Scale length of a sphere or a disc");
    add("--depth", shape.depth, "W0 of king [6]");
    add("--toomre-q", shape.toomre_q, "Warmth of a galaxy's disc [1.5]");
    add("--mass-ratio", shape.mass_ratio, "Of a merger, such as 3 for 3:1 [1]");
    add("--pericentre", shape.pericentre, "Of a merger's orbit [4 scale lengths]");
    add("--eccentricity", shape.eccentricity, "Of a merger's orbit [1], or of kepler [0.5]");
    add("--separation", shape.separation, "Of a merger at the start [60 scale lengths]");
    add("--spin1", shape.spin1, "Inclination,azimuth of the first disc in degrees [0,0]")
        ->delimiter(',')
        ->allow_extra_args(false);
    add("--spin2", shape.spin2, "The same for the second [60,0]")
        ->delimiter(',')
        ->allow_extra_args(false);
    add("--galaxy", shape.galaxies, "A file to merge with itself, or with a second --galaxy")
        ->allow_extra_args(false);
}

void add_softening(CLI::App& command, Options& options) {
    const auto take = [&options](const std::string& text) {
        if (text.find('=') != std::string::npos) options.component_softening = text;
        else if (!(options.softening = virial::detail::parse_number(text, false)))
            virial::fail(
                "--softening must be a length, or a list such as halo=1,disc=0.4, but is '", text,
                "'");
    };
    command
        .add_option_function<std::string>("--softening", take,
                                          "Softening length, or one a component as in "
                                          "halo=1,disc=0.4 [0; 0.5 for radius-plummer]")
        ->group("Physics");
}

void add_format(CLI::App& command, Options& options) {
    command.add_option("--format", options.format, "Of the output [from its extension, else csv]")
        ->check(one_of({"csv", "gadget1", "gadget2", "tipsy", "hdf5"}));
    command.add_option("--byte-order", options.byte_order, "[little for Gadget, big for Tipsy]")
        ->check(one_of({"little", "big"}));
}

void add_input(CLI::App& command, Options& options) {
    command
        .add_option(
            "INPUT", options.input,
            "A text table, a Gadget, Tipsy or Horizons file, or preset:NAME with NAME one of " +
                preset_list())
        ->required();
    add_shape(command, options.shape);
    add_softening(command, options);
    const auto add = [&](const char* name, auto& value, const char* help) {
        return command.add_option(name, value, help)->group("Input");
    };
    add("--count", options.count, "Bodies in a preset [1000; 20000 for galaxies]")
        ->check(whole_number());
    add("--seed", options.seed, "Random seed of a preset [1]")->check(whole_number());
    add("--columns", options.columns, "Names for a table's columns, such as x,y,z,mass");
    add("--dim", options.dim, "Dimensions [2 if a table has no z, else 3]")
        ->check(CLI::IsMember({2, 3}));
    add("--G", options.G, "The gravitational constant [from the input, else 1]");
    add("--units", options.units, "The units of the input, which set G and go into the output")
        ->check(one_of({"nbody", "si", "au-year-msun", "au-day-msun", "kpc-kms-msun", "gadget"}));
    command
        .add_option(
            "--config",
            "A JSON object of options, such as {\"dt\": 0.01}; the command line overrides it")
        ->type_name("FILE");
    command.add_flag("--json", options.json, "Print the result as one JSON object");
}

void add_physics(CLI::App& command, Options& options) {
    const auto add = [&](const char* name, auto& value, const char* help) {
        return command.add_option(name, value, help)->group("Physics");
    };
    add("--solver", options.solver, "auto, direct, barnes-hut or fmm [auto]");
    add("--tolerance", options.tolerance,
        "Relative force error that 99% of the bodies stay below, from 1e-7 to 0.1 [1e-3]");
    add("--theta", options.theta, "Opening angle of barnes-hut; smaller is more accurate [0.5]")
        ->excludes("--tolerance");
    add("--integrator", options.integrator,
        "verlet, block-verlet, gauss-radau, wisdom-holman, yoshida4, omelyan4, blanes-moan6, "
        "kahan-li8, rk4, "
        "symplectic-euler, euler or constant-acceleration [verlet; gauss-radau for few unsoftened "
        "bodies with no --dt]");
    add("--accuracy", options.accuracy,
        "Of block-verlet and of the default --dt [0.2], or gauss-radau's tolerance [1e-7]");
    add("--field", options.fields,
        "An extra force: point-mass, nfw, miyamoto-nagai or relativity, with settings as in "
        "nfw:mass=10,radius=5")
        ->allow_extra_args(false);
    add("--kernel", options.kernel,
        "Softening law [spline if the bodies have softening lengths, else plummer]")
        ->check(one_of({"plummer", "radius-plummer", "spline"}));

    add("--threads", options.threads, "Threads; 0 uses every core [0]")->check(CLI::Range(0, 4096));
    if (command.get_parent() == nullptr) return;
    add("--precision", options.precision, "[double]")->check(one_of({"float", "double"}));
    add("--energy", options.energy,
        "Potential energy from all pairs, or the solver's estimate [auto: by the count of bodies]")
        ->check(one_of({"auto", "exact", "estimate"}));
}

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
        ->check(one_of({"gas", "halo", "disc", "bulge", "star", "boundary"}));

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
    CLI::App app{"Gravitational N-body simulation.", "virial"};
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
