#pragma once

#include <virial/core/policy.hpp>

#include <string_view>

namespace virial {

/// A kick, and then a drift with the new velocities. The energy error stays bounded.
struct SymplecticEuler {
    static constexpr std::string_view name = "symplectic-euler";
    static constexpr int order = 1;

    static constexpr bool accepts_velocity_dependence() { return true; }

    static void step(auto& system, double dt, NoWorkspace /*unused*/) {
        system.kick(dt, system.evaluate());
        system.drift(dt);
    }
};

} // namespace virial
