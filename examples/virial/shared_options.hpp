#pragma once

// The options that several commands take, and the viewer too.

#include "config.hpp"
#include "options.hpp"

#include <virial/io/text_fields.hpp>

#include <CLI/CLI.hpp>

#include <string>

namespace cli {

inline CLI::IsMember one_of(const Names& names) { return CLI::IsMember(names); }

/// CLI11 would wrap a negative value round for an unsigned option.
inline CLI::Validator whole_number() {
    return {[](const std::string& text) {
                const bool digits =
                    !text.empty() && text.find_first_not_of("0123456789") == std::string::npos;
                return digits ? std::string{} : "'" + text + "' is not a whole number, in digits";
            },
            ""};
}

inline void add_shape(CLI::App& command, Shape& shape) {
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

inline void add_softening(CLI::App& command, Options& options) {
    const auto take = [&options](const std::string& text) {
        options.softening = virial::detail::parse_number(text, false);
        if (text.find('=') != std::string::npos) options.component_softening = text;
        else if (!options.softening)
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

inline void add_format(CLI::App& command, Options& options) {
    command.add_option("--format", options.format, "Of the output [from its extension, else csv]")
        ->check(one_of({"csv", "gadget1", "gadget2", "tipsy", "hdf5"}));
    command.add_option("--byte-order", options.byte_order, "[little for Gadget, big for Tipsy]")
        ->check(one_of({"little", "big"}));
}

inline void add_input(CLI::App& command, Options& options) {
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

inline void add_physics(CLI::App& command, Options& options) {
    const auto add = [&](const char* name, auto& value, const char* help) {
        return command.add_option(name, value, help)->group("Physics");
    };
    add("--solver", options.solver,
        "auto, direct, barnes-hut, fmm, or on a GPU cuda-direct or cuda-tree [auto]");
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
        "Of block-verlet [0.1], of the default --dt [0.2], or gauss-radau's tolerance [1e-7]");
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

} // namespace cli
