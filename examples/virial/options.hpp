#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cli {

inline constexpr std::string_view preset_prefix = "preset:";
inline constexpr std::array<std::string_view, 12> presets{
    "star-system", "plummer", "uniform-sphere", "cold-disc", "kepler",       "figure-eight",
    "hernquist",   "king",    "galaxy",         "merger",    "solar-system", "pythagorean"};
inline constexpr std::string_view default_scene = "preset:star-system";

inline bool exists_in_2d(std::string_view preset) {
    return preset != "hernquist" && preset != "king" && preset != "galaxy" && preset != "merger" &&
           preset != "solar-system";
}

/// The presets, with commas between them.
std::string preset_list();

/// The settings of presets, besides the count and the seed. Angles are in degrees.
struct Shape {
    std::optional<double> mass;
    std::optional<double> radius;
    std::optional<double> depth;
    std::optional<double> toomre_q;
    std::optional<double> mass_ratio;
    std::optional<double> pericentre;
    std::optional<double> eccentricity;
    std::optional<double> separation;
    std::vector<double> spin1;
    std::vector<double> spin2;
    std::vector<std::string> galaxies;
};

struct EventOptions {
    std::string on_collision;
    double encounter_distance = 0;
    std::string on_encounter = "report";
    double escape_distance = 0;
    std::string on_escape = "report";
};

/// The command line. What is left empty is chosen from the input.
struct Options {
    std::string command;
    std::string input;
    std::string output;
    std::string columns;
    std::optional<std::size_t> count;
    std::optional<std::uint64_t> seed;
    Shape shape;
    std::string format;
    std::string byte_order;

    std::string solver;
    std::string integrator;
    std::optional<double> accuracy;
    std::vector<std::string> fields;
    std::string kernel;
    std::string precision = "double";
    std::string units;
    std::string energy = "auto";
    std::optional<double> tolerance;
    std::optional<double> theta;
    std::optional<double> softening;
    std::string component_softening; ///< Such as "halo=1,disc=0.4".
    std::optional<double> G;
    std::optional<int> dim;
    int threads = 0;
    bool json = false;

    std::optional<double> start;
    std::optional<double> until;
    std::optional<double> dt;
    std::string log;
    std::optional<double> log_every;
    std::string snapshots;
    std::optional<double> snapshot_every;
    std::string snapshot_format;
    std::string checkpoint;
    std::optional<double> checkpoint_every;
    EventOptions events;
    std::string event_log;
    std::string profile;
    std::string component;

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
