#pragma once

#include <virial/core/column.hpp>
#include <virial/integrators/phase_space.hpp>

#include <string_view>

namespace virial {

/// The classical Runge-Kutta method: four evaluations a step. The energy error drifts slowly.
struct Rk4 {
    static constexpr std::string_view name = "rk4";
    static constexpr int order = 4;

    static constexpr bool accepts_velocity_dependence() { return true; }

    template <std::copyable Vectors>
    struct Sums {
        Vectors outer;
        Vectors middle;
    };

    template <int Dim, Precision Real>
    using Workspace = Sums<VectorColumn<Dim, Real>>;

    /// The velocity of each stage is v plus a multiple of the stage before's acceleration, so only
    /// accelerations need to be kept.
    template <std::copyable Vectors>
    static void step(auto& system, double dt, Sums<Vectors>& workspace) {
        auto& a1 = workspace.outer = system.evaluate();
        system.drift(dt / 2);
        system.kick(dt / 2, a1);

        auto& a2 = workspace.middle = system.evaluate();
        system.restart();
        system.drift(dt / 2, dt / 2, a1);
        system.kick(dt / 2, a2);

        const auto& a3 = system.evaluate();
        system.restart();
        system.drift(dt, dt / 2, a2);
        system.kick(dt, a3);
        add_scaled(workspace.middle, a2, 1, a3);

        const auto& a4 = system.evaluate();
        auto& sum = workspace.outer;
        system.restart();
        add_scaled(sum, a1, 1, workspace.middle);
        system.drift(dt, dt / 6, sum); // a1 + a2 + a3
        add_scaled(sum, sum, 1, workspace.middle);
        add_scaled(sum, sum, 1, a4);
        system.kick(dt / 6, sum); // a1 + 2 a2 + 2 a3 + a4
    }
};

} // namespace virial
