#pragma once

#include <virial/core/policy.hpp>

#include <string_view>

namespace virial {

/// x += v dt + a dt^2 / 2 and v += a dt: exact in a uniform field, but the energy error grows.
struct ConstantAcceleration {
    static constexpr std::string_view name = "constant-acceleration";
    static constexpr int order = 1;

    static constexpr bool accepts_velocity_dependence() { return true; }

    static void step(auto& system, double dt, NoWorkspace /*unused*/) {
        const auto& a = system.evaluate();
        system.drift(dt, dt / 2, a);
        system.kick(dt, a);
    }
};

} // namespace virial
