#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace cli {

inline constexpr std::string_view preset_prefix = "preset:";
inline constexpr std::array<std::string_view, 6> presets{"star-system", "plummer", "uniform-sphere",
                                                         "cold-disc",   "kepler",  "figure-eight"};
inline constexpr std::string_view default_scene = "preset:star-system";

/// The presets, with commas between them.
std::string preset_list();

/// The command line. What is left empty is chosen from the input.
struct Options {
    std::string command;
    std::string input;
    std::string output;
    std::string columns;
    std::optional<std::size_t> count;
    std::optional<std::uint64_t> seed;

    std::string solver;
    std::string integrator = "verlet";
    std::string kernel;
    std::string precision = "double";
    std::string units;
    std::string energy = "auto";
    std::optional<double> tolerance;
    std::optional<double> theta;
    std::optional<double> softening;
    std::optional<double> G;
    std::optional<int> dim;
    int threads = 0;
    bool json = false;

    double start = 0;
    double until = 0;
    std::optional<double> dt;
    std::string log;
    std::optional<double> log_every;
    std::string snapshots;
    std::optional<double> snapshot_every;

    bool potential = false;
    int repeat = 1;

    std::optional<double> wall;
    std::optional<int> frames;
    double frame_rate = 60;
    std::string screenshot;

    std::array<int, 2> size{1280, 720};
    bool no_hud = false;
};

/// Returns nothing if it only printed help or the version. Throws on a bad command line.
std::optional<Options> parse_options(int argc, const char* const* argv);

/// The same for the viewer.
std::optional<Options> parse_view_options(int argc, const char* const* argv);

} // namespace cli
