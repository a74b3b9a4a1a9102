#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace cli {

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
};

/// Returns nothing if it only printed help or the version. Throws on a bad command line.
std::optional<Options> parse_options(int argc, const char* const* argv);

} // namespace cli
