#pragma once

#include <virial/core/policy.hpp>
#include <virial/integrators/block_verlet.hpp>
#include <virial/integrators/compositions.hpp>
#include <virial/integrators/constant_acceleration.hpp>
#include <virial/integrators/euler.hpp>
#include <virial/integrators/gauss_radau.hpp>
#include <virial/integrators/phase_space.hpp>
#include <virial/integrators/rk4.hpp>
#include <virial/integrators/symplectic_euler.hpp>
#include <virial/integrators/verlet.hpp>
#include <virial/integrators/wisdom_holman.hpp>

#include <cstddef>
#include <cstdint>

namespace virial::inline VIRIAL_ISA {

/// One of these integrators, chosen at run time by value or by name.
template <IntegratorPolicy... Integrators>
class IntegratorChoice : public OneOf<Integrators...> {
public:
    using OneOf<Integrators...>::OneOf;
    IntegratorChoice() {} // `= default` can crash g++ 12

    [[nodiscard]] bool accepts_velocity_dependence() const {
        return this->visit([](const auto& integrator) -> bool {
            return integrator.accepts_velocity_dependence();
        });
    }

    void step(auto& system, double dt, auto& workspace) const {
        this->visit(workspace, [&](const auto& integrator, auto& own_workspace) {
            detail::call_step(integrator, system, dt, own_workspace);
        });
    }

    [[nodiscard]] Pace pace() const {
        return this->visit([](const auto& integrator) { return detail::pace_of(integrator); });
    }

    std::uint64_t steps(auto& system, double dt, std::uint64_t count, auto& workspace) const {
        return this->visit(workspace, [&](const auto& integrator, auto& own_workspace) {
            return detail::call_steps(integrator, system, dt, count, own_workspace);
        });
    }

    Progress advance(auto& system, double end, std::uint64_t most, auto& workspace) const {
        return this->visit(workspace, [&](const auto& integrator, auto& own_workspace) {
            return detail::call_advance(integrator, system, end, most, own_workspace);
        });
    }

    void archive_workspace(auto& workspace, Archive& archive, std::size_t count) const {
        this->visit(workspace, [&](const auto& integrator, auto& own_workspace) {
            detail::archive_workspace(integrator, own_workspace, archive, count);
        });
    }
};

/// Any of the library's integrators.
using AnyIntegrator =
    IntegratorChoice<Verlet, Euler, SymplecticEuler, ConstantAcceleration, Rk4, Yoshida4, Omelyan4,
                     BlanesMoan6, KahanLi8, BlockVerlet, WisdomHolman, GaussRadau>;

} // namespace virial::inline VIRIAL_ISA
