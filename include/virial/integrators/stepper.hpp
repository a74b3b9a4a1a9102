#pragma once

#include <virial/core/bodies.hpp>
#include <virial/core/column.hpp>
#include <virial/core/config.hpp>
#include <virial/core/error.hpp>
#include <virial/core/number.hpp>
#include <virial/integrators/phase_space.hpp>
#include <virial/simd/pack.hpp>

#include <cmath>
#include <concepts>
#include <cstddef>

namespace virial::detail::inline VIRIAL_ISA {

/// True if every number is valid. False if one is not, or if all together exceed the limit.
template <int Dim, Precision Real>
VIRIAL_INLINE bool is_surely_valid(const VectorColumn<Dim, Real>& column) {
    simd::Pack<Real> total(Real{0});
    for (std::size_t i = 0; i < column.size(); i += simd::width<Real>) {
        const auto size = [&](int k) { return simd::magnitude(simd::load(column[k].data() + i)); };
        total += Dim == 2 ? size(0) + size(1) : size(0) + size(1) + size(Dim - 1);
    }
    return simd::all_within(total, max_magnitude<Real>);
}

/// What a simulation keeps from step to step, besides its bodies.
template <int Dim, Precision Real>
struct StepMemory {
    VectorColumn<Dim, Real> acceleration;
    VectorColumn<Dim, Real> start_position;
    VectorColumn<Dim, Real> start_velocity;
    bool acceleration_is_current = false;

    void resize(std::size_t count) {
        for (auto* column : {&acceleration, &start_position, &start_velocity})
            column->resize(count);
    }
};

/// The `PhaseSpace` of a simulation. `accelerate(time)` fills `memory.acceleration`.
/// A step that throws leaves the bodies as they were before it.
template <int Dim, Precision Real, std::invocable<double> Accelerate>
class Stepper {
public:
    using Accelerations = VectorColumn<Dim, Real>;

    Stepper(Bodies<Dim, Real>& bodies, StepMemory<Dim, Real>& memory, bool velocity_dependent,
            Accelerate accelerate)
        : bodies_(bodies), x_(Motion::position(bodies)), v_(Motion::velocity(bodies)),
          memory_(memory), velocity_dependent_(velocity_dependent), accelerate_(accelerate) {}
    Stepper(const Stepper&) = delete;
    Stepper(Stepper&&) = delete;
    Stepper& operator=(const Stepper&) = delete;
    Stepper& operator=(Stepper&&) = delete;
    ~Stepper() {
        if (in_step_) restart();
    }

    /// Takes a step of dt, from the time `start` to `end`.
    VIRIAL_INLINE void take_step(const auto& integrator, auto& workspace, double start, double dt,
                                 double end) {
        start_ = start;
        end_ = end;
        dt_ = dt;
        elapsed_ = 0;
        copy(memory_.start_position, x_);
        copy(memory_.start_velocity, v_);
        in_step_ = true;
        integrator.step(*this, dt, workspace);
        if (moved_) check(x_, "position");
        check(v_, "velocity");

        in_step_ = false;
    }

    /// If `change` throws or leaves a velocity invalid, all stay as they were.
    void change_velocities(const auto& change) {
        struct Undo {
            Stepper* stepper;
            ~Undo() {
                if (stepper != nullptr) copy(stepper->v_, stepper->memory_.start_velocity);
            }
        };
        copy(memory_.start_velocity, v_);
        Undo undo{this};
        change(v_);
        for (std::size_t i = is_surely_valid(v_) ? v_.size() : 0; i < v_.size(); ++i)
            for (int k = 0; k < Dim; ++k)
                require_valid<Real>(v_[k][i], Sign::any, bodies_.label(i), ": velocity ",
                                    axis_name[k]);
        undo.stepper = nullptr;
        if (velocity_dependent_) memory_.acceleration_is_current = false;
    }

    VIRIAL_INLINE const Accelerations& evaluate() {
        if (!memory_.acceleration_is_current) {
            check(x_, "position");
            moved_ = false;
            // At the end of the step the time is the clock's own, as a new simulation would have
            // it.
            const bool at_end = std::abs(elapsed_ - dt_) <= 1e-14 * std::abs(dt_);
            accelerate_(at_end ? end_ : start_ + elapsed_);
            memory_.acceleration_is_current = true;
        }
        return memory_.acceleration;
    }

    VIRIAL_INLINE void kick(double dt, const Accelerations& a) {
        add_scaled(v_, v_, dt, a);
        if (velocity_dependent_) memory_.acceleration_is_current = false;
    }

    VIRIAL_INLINE void drift(double dt) {
        add_scaled(x_, x_, dt, v_);
        note_drift(dt);
    }

    void drift(double dt, double lead, const Accelerations& a) {
        const auto step = simd::constant<Pack>(dt);
        const auto ahead = simd::constant<Pack>(lead);
        transform(
            x_,
            [&](const Pack& x, const Pack& v, const Pack& acceleration) {
                return simd::multiply_add(step, simd::multiply_add(ahead, acceleration, v), x);
            },
            x_, v_, a);
        note_drift(dt);
    }

    void restart() {
        copy(x_, memory_.start_position);
        copy(v_, memory_.start_velocity);
        elapsed_ = 0;
        memory_.acceleration_is_current = false;
    }

private:
    using Pack = simd::Pack<Real>;

    VIRIAL_INLINE static void copy(Accelerations& to, const Accelerations& from) {
        transform(to, [](const Pack& value) { return value; }, from);
    }

    VIRIAL_INLINE void note_drift(double dt) {
        elapsed_ += dt;
        moved_ = true;
        memory_.acceleration_is_current = false;
    }

    VIRIAL_INLINE void check(const Accelerations& column, const char* field) const {
        if (!is_surely_valid(column)) [[unlikely]]
            check_each(column, field);
    }

    VIRIAL_COLD void check_each(const Accelerations& column, const char* field) const {
        for (std::size_t i = 0; i < column.size(); ++i)
            for (int k = 0; k < Dim; ++k)
                if (!is_valid<Real>(column[k][i]))
                    fail("the step from t = ", start_, " overflows: ", bodies_.label(i),
                         " gets the ", field, " ", axis_name[k], " = ", column[k][i]);
    }

    const Bodies<Dim, Real>& bodies_;
    VectorColumn<Dim, Real>& x_;
    VectorColumn<Dim, Real>& v_;
    StepMemory<Dim, Real>& memory_;
    bool velocity_dependent_;
    Accelerate accelerate_;
    double start_ = 0;
    double end_ = 0;
    double dt_ = 0;
    double elapsed_ = 0;
    bool moved_ = false; ///< Since the positions were last checked.
    bool in_step_ = false;
};

} // namespace virial::detail::inline VIRIAL_ISA
