#include "options.hpp"

#include <virial/core/error.hpp>
#include <virial/io/file.hpp>

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <string>
#include <vector>

namespace cli {
namespace {

using Names = std::vector<std::string>;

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

void add_input(CLI::App& command, Options& options) {
    command
        .add_option("INPUT", options.input,
                    "A text table, or preset:NAME with NAME one of " + preset_list())
        ->required();
    const auto add = [&](const char* name, auto& value, const char* help) {
        return command.add_option(name, value, help)->group("Input");
    };
    add("--count", options.count, "Bodies in a preset [1000]")->check(whole_number());
    add("--seed", options.seed, "Random seed of a preset [1]")->check(whole_number());
    add("--columns", options.columns, "Names for a table's columns, such as x,y,z,mass");
    add("--dim", options.dim, "Dimensions [2 if a table has no z, else 3]")
        ->check(CLI::IsMember({2, 3}));
    add("--G", options.G, "The gravitational constant [1]");
    add("--units", options.units, "Sets G for a system of units")
        ->check(one_of({"nbody", "si", "au-year-msun", "kpc-kms-msun"}))
        ->excludes("--G");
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
        "verlet, rk4, symplectic-euler, euler or constant-acceleration [verlet]");
    add("--kernel", options.kernel,
        "Softening law [spline if the bodies have softening lengths, else plummer]")
        ->check(one_of({"plummer", "radius-plummer", "spline"}));
    add("--softening", options.softening,
        "Softening length [0], or the floor of radius-plummer [0.5]");

    add("--threads", options.threads, "Threads; 0 uses every core [0]")->check(CLI::Range(0, 4096));
    if (command.get_parent() == nullptr) return;
    add("--precision", options.precision, "[double]")->check(one_of({"float", "double"}));
    add("--energy", options.energy,
        "Potential energy from all pairs, or the solver's estimate [auto: by the count of bodies]")
        ->check(one_of({"auto", "exact", "estimate"}));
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
    run->add_option("--dt", options.dt, "The time step (required)");
    run->add_option("--start", options.start, "The time of the input [0]");
    run->add_option("--output", options.output, "Write the final state to this CSV file");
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

    CLI::App* forces = add_command("forces", "Compute the accelerations once, and time it");
    forces->add_option("--output", options.output, "Write id, ax, ay and az to this CSV file");
    forces->add_flag("--potential", options.potential, "Compute and write the potentials too");
    forces
        ->add_option("--repeat", options.repeat,
                     "Report the best time of this many evaluations [1]")
        ->check(CLI::Range(1, 1'000'000'000));

    add_command("info", "Print the mass, energy and momenta of the bodies");
    add_command("convert", "Write the bodies as CSV")
        ->add_option("OUTPUT", options.output, "The file to write")
        ->required();
}

void add_viewer(CLI::App& app, Options& options) {
    add_input(app, options);
    add_physics(app, options);
    app.get_option("INPUT")->required(false)->description(
        "A text table, a folder of snapshots, or preset:NAME with NAME one of " + preset_list() +
        " [preset:star-system]");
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

bool is_given(const Names& arguments, const std::string& option) {
    return std::ranges::any_of(arguments, [&](const std::string& argument) {
        return argument == option || argument.starts_with(option + "=");
    });
}

/// Appends the options of a configuration file that this command takes and was not given.
void append_config(const std::string& path, const CLI::App& app, Names& arguments) {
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
        if (value.is_structured() || value.is_null())
            virial::fail(path, ": '", key, "' must be a number, a string or a boolean");
        const bool applies =
            takes(&app) || std::ranges::any_of(takers, [&](const CLI::App* command) {
                return command->get_name() == given[0];
            });
        if (applies && !is_given(given, option))
            arguments.push_back(option + "=" +
                                (value.is_string() ? value.get<std::string>() : value.dump()));
    }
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
    app.footer("Examples:\n"
               "  virial run preset:plummer --count 10000 --softening 0.02 --dt 0.01 --until 1\n"
               "  virial info cluster.csv\n"
               "  virial run --help");

    if (!parse(app, argc, argv)) return std::nullopt;
    if (app.get_subcommands().empty())
        virial::fail("give a command: run, forces, info or convert (see --help)");
    options.command = app.get_subcommands().front()->get_name();
    return options;
}

} // namespace cli
