#pragma once

#include <virial/core/policy.hpp>
#include <virial/integrators/constant_acceleration.hpp>
#include <virial/integrators/euler.hpp>
#include <virial/integrators/phase_space.hpp>
#include <virial/integrators/rk4.hpp>
#include <virial/integrators/symplectic_euler.hpp>
#include <virial/integrators/verlet.hpp>

namespace virial {

/// One of these integrators, chosen at run time by value or by name.
template <IntegratorPolicy... Integrators>
class IntegratorChoice : public OneOf<Integrators...> {
public:
    using OneOf<Integrators...>::OneOf;

    [[nodiscard]] bool accepts_velocity_dependence() const {
        return this->visit([](const auto& integrator) -> bool {
            return integrator.accepts_velocity_dependence();
        });
    }

    void step(auto& system, double dt, auto& workspace) const {
        this->visit(workspace, [&](const auto& integrator, auto& own_workspace) {
            integrator.step(system, dt, own_workspace);
        });
    }
};

using AnyIntegrator = IntegratorChoice<Verlet, Euler, SymplecticEuler, ConstantAcceleration, Rk4>;

} // namespace virial
