#pragma once

#include <virial/core/policy.hpp>

#include <string_view>

namespace virial {

/// Moves positions and velocities, both from the old state. The energy error grows steadily.
struct Euler {
    static constexpr std::string_view name = "euler";
    static constexpr int order = 1;

    static constexpr bool accepts_velocity_dependence() { return true; }

    static void step(auto& system, double dt, NoWorkspace /*unused*/) {
        const auto& a = system.evaluate();
        system.drift(dt);
        system.kick(dt, a);
    }
};

} // namespace virial
