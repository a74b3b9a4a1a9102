#pragma once

#include <virial/core/bodies.hpp>
#include <virial/forces/extra_force.hpp>
#include <virial/forces/pins.hpp>
#include <virial/integrators/stepper.hpp>
#include <virial/solvers/stages.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace virial::detail::inline VIRIAL_ISA {

/// `Dynamics` without the types of the solver and the softening, so that a choice of integrators is
/// compiled once for all of those.
template <int Dim, Precision Real>
class AnyDynamics {
public:
    Bodies<Dim, Real>& bodies;
    const ExtraForces<Dim, Real>& forces;
    const Pins& pins;
    StepMemory<Dim, Real>& memory;

    [[nodiscard]] virtual double G() const = 0;
    [[nodiscard]] virtual const Executor& executor() const = 0;
    [[nodiscard]] virtual double pair_length(std::size_t i, std::size_t j) const = 0;
    virtual void enlist(Stages<Dim>& stages) const = 0;
    virtual void accelerate(double time) = 0;
    virtual void accelerate(std::span<const std::uint32_t> active, double time) = 0;
    virtual double accelerate(Stages<Dim>& stages) = 0;

protected:
    explicit AnyDynamics(auto& own)
        : bodies(own.bodies), forces(own.forces), pins(own.pins), memory(own.memory) {}
    ~AnyDynamics() = default;
};

template <int Dim, Precision Real, class Dynamics>
class AnyDynamicsOf final : public AnyDynamics<Dim, Real> {
public:
    explicit AnyDynamicsOf(Dynamics& own) : AnyDynamics<Dim, Real>(own), own_(own) {}

    [[nodiscard]] double G() const override { return own_.G(); }
    [[nodiscard]] const Executor& executor() const override { return own_.executor(); }
    [[nodiscard]] double pair_length(std::size_t i, std::size_t j) const override {
        return own_.pair_length(i, j);
    }
    void enlist(Stages<Dim>& stages) const override { own_.enlist(stages); }
    void accelerate(double time) override { own_.accelerate(time); }
    void accelerate(std::span<const std::uint32_t> active, double time) override {
        own_.accelerate(active, time);
    }
    double accelerate(Stages<Dim>& stages) override { return own_.accelerate(stages); }

private:
    Dynamics& own_;
};

} // namespace virial::detail::inline VIRIAL_ISA
