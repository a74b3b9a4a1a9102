#pragma once

#include "picture.hpp"
#include "virial/options.hpp"

#include <memory>

namespace view {

/// Bodies in motion, simulated or recorded.
class Scene {
public:
    virtual ~Scene() = default;

    /// Returns the steps that it took.
    virtual int advance(double seconds) = 0;
    virtual void paint(const Look& look, Picture& picture) = 0;
    virtual virial::FrameClock& clock() = 0;

    /// Doubles or halves G, and returns it.
    virtual double change_G(bool up) = 0;
    /// Takes the solver and the integrator of the options.
    virtual void set_method(const cli::Options& options) = 0;
};

std::unique_ptr<Scene> start_simulation(cli::Options options);
std::unique_ptr<Scene> start_playback(const cli::Options& options);

} // namespace view
