#pragma once

#include <virial/cuda/placement.hpp>
#include <virial/cuda/vectors.hpp>
#include <virial/dynamics.hpp>
#include <virial/integrators/rk4.hpp>

#include <concepts>
#include <cstddef>
#include <utility>

namespace virial::detail::inline VIRIAL_ISA::gpu::inline VIRIAL_BACK_END {

/// What the device holds besides positions and velocities. A copy starts without it.
template <int Dim, Precision Real>
struct Resident {
    Vectors<Dim, Real> acceleration;
    Vectors<Dim, Real> start_position;
    Vectors<Dim, Real> start_velocity;
    Rk4::Sums<Vectors<Dim, Real>> sums;
    Buffer<Real> mass;
    Buffer<Real> size;
    bool is_current = false;
    bool has_acceleration = false;

    Resident() = default;
    Resident(const Resident& /*other*/) noexcept {}
    Resident& operator=(const Resident& /*other*/) noexcept { // NOLINT(*-self-assignment)
        is_current = false;
        return *this;
    }
};

/// Keeps the bodies on the device from step to step, and brings them back only when they are read.
/// A step that needs the host, for an extra force, a pin or an error, is taken there.
template <class Base>
class DeviceDynamics : public Base {
    static constexpr int Dim = Base::dimension;
    using Real = typename Base::Scalar;

public:
    using Base::Base;
    using Accelerations = Vectors<Dim, Real>;

    void forget() {
        there_.is_current = false;
        Base::forget();
    }

    void fetch() {
        if (!host_is_behind_) return;
        position_.download(Motion::position(this->bodies));
        velocity_.download(Motion::velocity(this->bodies));
        host_is_behind_ = false;
    }

    template <IntegratorPolicy Integrator>
    bool step_elsewhere(const Integrator& integrator, double dt) {
        NoWorkspace none;
        bool done = false;
        if constexpr (requires { Integrator::names(); })
            return integrator.visit([&](const auto& chosen) { return step_elsewhere(chosen, dt); });
        else if constexpr (std::same_as<Integrator, Rk4>)
            done = try_step(integrator, dt, there_.sums);
        else if constexpr (std::same_as<WorkspaceOf<Integrator, Dim, Real>, NoWorkspace> &&
                           !SetsPace<Integrator>)
            done = try_step(integrator, dt, none);
        if (done) return true;
        fetch();
        there_.is_current = false;
        return false;
    }

private:
    /// The `PhaseSpace` of one step. Unless that is kept, it puts the bodies back.
    class Step {
    public:
        using Accelerations = Vectors<Dim, Real>;

        explicit Step(DeviceDynamics& dynamics) : own_(dynamics), there_(dynamics.there_) {
            there_.start_position = own_.position_;
            there_.start_velocity = own_.velocity_;
        }
        Step(const Step&) = delete;
        Step& operator=(const Step&) = delete;

        ~Step() {
            if (is_kept_) return;
            std::swap(own_.position_, there_.start_position);
            std::swap(own_.velocity_, there_.start_velocity);
            there_.has_acceleration = false;
        }

        const Accelerations& evaluate() {
            if (is_sound_ && !there_.has_acceleration)
                is_sound_ = there_.has_acceleration = own_.try_to_accelerate();
            return there_.acceleration;
        }

        void kick(double dt, const Accelerations& a) {
            add_scaled(own_.velocity_, own_.velocity_, dt, a);
        }
        void drift(double dt) { move(dt, 0, nullptr); }
        void drift(double dt, double lead, const Accelerations& a) { move(dt, lead, &a); }

        void restart() {
            own_.position_ = there_.start_position;
            own_.velocity_ = there_.start_velocity;
            there_.has_acceleration = false;
        }

        bool try_to_keep() {
            Device& device = own_.gravity.workspace_.device;
            device.stream = own_.position_.stream();
            is_kept_ = is_sound_ &&
                       (there_.has_acceleration || are_valid(device, own_.position_)) &&
                       are_valid(device, own_.velocity_);
            return is_kept_;
        }

    private:
        void move(double dt, double lead, const Accelerations* a) {
            add_scaled(own_.position_, own_.position_, dt, own_.velocity_, lead, a);
            there_.has_acceleration = false;
        }

        DeviceDynamics& own_;
        Resident<Dim, Real>& there_;
        bool is_sound_ = true;
        bool is_kept_ = false;
    };

    bool try_step(const auto& integrator, double dt, auto& workspace) {
        if (!this->forces.empty() || !this->pins.indices().empty() || this->bodies.empty())
            return false;
        if (!there_.is_current || !this->memory.continues) upload();
        Step step{*this};
        integrator.step(step, dt, workspace);
        if (!step.try_to_keep()) return false;
        host_is_behind_ = this->memory.continues = true;
        this->memory.acceleration_is_current = false;
        return true;
    }

    void upload() {
        fetch();
        there_.is_current = there_.has_acceleration = false;
        const Stream stream = this->gravity.settings().solver.stream;
        const Points<Dim, Real> given = this->gravity.pose(sources_of(this->bodies)).sources;
        position_.upload(Motion::position(this->bodies), stream);
        velocity_.upload(Motion::velocity(this->bodies), stream);
        there_.acceleration.resize(given.count, stream);
        transfer(there_.mass.room(given.count), given.mass.data(), given.count, stream);
        transfer(there_.size.room(given.size.size()), given.size.data(), given.size.size(), stream);
        there_.is_current = true;
    }

    bool try_to_accelerate() {
        VIRIAL_ZONE("forces");
        auto problem = this->gravity.pose(sources_of(this->bodies));
        Points<Dim, Real>& points = problem.sources;
        points.position = position_.view();
        points.mass = {there_.mass.data(), points.count};
        points.size = {there_.size.data(), points.size.size()};
        points.acceleration = there_.acceleration.view();
        const auto done =
            try_on_device(this->gravity.settings().solver, problem, this->gravity.workspace_);
        if (done) this->gravity.interactions_ = *done;
        return done.has_value();
    }

    Accelerations position_;
    Accelerations velocity_;
    bool host_is_behind_ = false;
    Resident<Dim, Real> there_;
};

} // namespace virial::detail::inline VIRIAL_ISA::gpu::inline VIRIAL_BACK_END
