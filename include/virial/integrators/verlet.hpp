#pragma once

#include <virial/core/policy.hpp>

#include <string_view>

namespace virial {

/// Velocity Verlet, or leapfrog: time-reversible, with a bounded energy error. Each step starts
/// with the accelerations that ended the last, so it costs one evaluation.
struct Verlet {
    static constexpr std::string_view name = "verlet";
    static constexpr int order = 2;

    /// The closing kick would need the velocities that it is about to produce.
    static constexpr bool accepts_velocity_dependence() { return false; }

    static void step(auto& system, double dt, NoWorkspace /*unused*/) {
        system.kick(dt / 2, system.evaluate());
        system.drift(dt);
        system.kick(dt / 2, system.evaluate());
    }
};

} // namespace virial
