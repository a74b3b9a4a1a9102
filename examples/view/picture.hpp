#pragma once

// What passes between the thread that simulates and the thread that draws.

#include "compiled/zones.hpp"

#include <virial/realtime/frame_clock.hpp>
#include <virial/realtime/stability.hpp>

#include <Eigen/Core>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace view {

using Vec = Eigen::Vector3f;

/// A sphere, a sprite or a ring. Colours are linear. The scene starts within about 1 of the origin.
struct Disc {
    Vec centre;
    float
        radius; ///< Negative for a sphere that keeps its size on the screen when the camera nears.
    Vec colour;
    float glow; ///< The share of a sphere's light that is its own, or a ring's width.
};

/// One side of a ribbon at one point.
struct RibbonVertex {
    Vec position;
    float offset; ///< To the side, with its sign.
    Vec colour;
    Vec tangent;
};

struct CellBox {
    Vec low;
    Vec high;
};

struct Status {
    std::string title;
    std::size_t bodies = 0;
    int dim = 3;
    double time = 0;
    double kinetic_energy = 0;
    virial::FrameClock clock;
    /// A recording has neither.
    std::optional<double> G;
    std::optional<virial::Stability> stability;
    std::uint64_t measurements = 0; ///< Of the energy.
    std::string solver;
    std::string integrator;
    zones::Seconds seconds{};
    double painting_seconds = 0;
};

struct Picture {
    std::vector<Disc> spheres;
    std::vector<Disc> sprites;
    std::vector<Disc> rings;
    std::vector<RibbonVertex> ribbons;
    std::vector<int> ribbon_starts;
    std::vector<int> ribbon_counts;
    std::vector<CellBox> cells;
    Vec light = Vec::Zero();
    std::optional<Vec> followed;
    Status status;
};

/// What the user wants to see.
struct Look {
    bool by_speed = true;
    bool cells = false;
    int follow = -1; ///< The index of a body.
    float trail_seconds = 4;
};

} // namespace view
