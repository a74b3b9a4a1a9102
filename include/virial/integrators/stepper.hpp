#pragma once

#include <virial/core/bodies.hpp>
#include <virial/core/column.hpp>
#include <virial/core/config.hpp>
#include <virial/core/error.hpp>
#include <virial/core/number.hpp>
#include <virial/integrators/phase_space.hpp>

#include <virial/simd/pack.hpp>
#include <virial/solvers/stages.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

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
    bool continues = false; ///< Nothing has changed the bodies since the integrator's last step.

    void resize(std::size_t count) {
        for (auto* column : {&acceleration, &start_position, &start_velocity})
            column->resize(count);
    }
};

/// Sees the accelerations at the middle of each step of a batch, and its dt. By returning false, it
/// ends the batch before that step.
template <int Dim, Precision Real>
using Watch = std::function<bool(const VectorColumn<Dim, Real>&, double)>;

/// The `PhaseSpace` of a simulation, over its `Dynamics`.
/// A step that throws leaves the bodies as they were before it.
template <int Dim, Precision Real, class Dynamics>
class Stepper {
public:
    using Accelerations = VectorColumn<Dim, Real>;

    explicit Stepper(Dynamics& dynamics, const Watch<Dim, Real>* watch = nullptr)
        : dynamics_(dynamics), bodies_(dynamics.bodies), x_(Motion::position(dynamics.bodies)),
          v_(Motion::velocity(dynamics.bodies)), memory_(dynamics.memory), watch_(watch),
          velocity_dependent_(dynamics.forces.velocity_dependent()) {}
    Stepper(const Stepper&) = delete;
    Stepper(Stepper&&) = delete;
    Stepper& operator=(const Stepper&) = delete;
    Stepper& operator=(Stepper&&) = delete;
    ~Stepper() {
        if (!in_step_) return;
        restart();
        memory_.continues = false;
    }

    /// Lets `move()` take the bodies from the time `start` by dt, to `end`. `confirm()` may still
    /// refuse the step.
    VIRIAL_INLINE void take_step(double start, double dt, double end, const auto& move,
                                 const auto& confirm) {
        start_ = start;
        end_ = end;
        dt_ = dt;
        elapsed_ = 0;
        copy(memory_.start_position, x_);
        copy(memory_.start_velocity, v_);
        in_step_ = true;
        move();
        if (moved_) check(x_, "position");
        check(v_, "velocity");
        confirm();
        in_step_ = false;
        memory_.continues = true;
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
        memory_.continues = false;
        if (velocity_dependent_) memory_.acceleration_is_current = false;
    }

    VIRIAL_INLINE const Accelerations& evaluate() {
        if (!memory_.acceleration_is_current) {
            check(x_, "position");
            moved_ = false;
            dynamics_.accelerate(time());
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

    // What follows is for the library's own integrators that keep a state.

    /// At the end of the step it is the clock's own, as a new simulation would have it.
    [[nodiscard]] VIRIAL_INLINE double time() const {
        return dt_ != 0 && std::abs(elapsed_ - dt_) <= 1e-14 * std::abs(dt_) ? end_
                                                                             : start_ + elapsed_;
    }
    [[nodiscard]] bool continues() const { return memory_.continues; }
    [[nodiscard]] bool reads_velocity() const { return velocity_dependent_; }
    [[nodiscard]] bool is_watched() const { return watch_ != nullptr; }
    /// At the middle of a step, once its accelerations are known.
    [[nodiscard]] bool may_step(double dt) const {
        return watch_ == nullptr || (*watch_)(memory_.acceleration, dt);
    }
    [[nodiscard]] const Bodies<Dim, Real>& bodies() const { return bodies_; }
    [[nodiscard]] double G() const { return dynamics_.G(); }
    [[nodiscard]] const Executor& executor() const { return dynamics_.executor(); }
    [[nodiscard]] auto pinned() const { return dynamics_.pins.indices(); }
    [[nodiscard]] double pair_length(std::size_t i, std::size_t j) const {
        return dynamics_.pair_length(i, j);
    }
    /// For kicks of single bodies, under forces that do not read velocities.
    [[nodiscard]] Accelerations& velocities() { return v_; }

    /// Lets `set(positions, velocities)` give the state at this time.
    VIRIAL_INLINE void place(double time, const auto& set) {
        set(x_, v_);
        note_drift(0);
        elapsed_ = time - start_;
    }

    /// Only the accelerations at these rising indices are valid.
    const Accelerations& evaluate(std::span<const std::uint32_t> active) {
        check(x_, "position");
        dynamics_.accelerate(active, time());
        return memory_.acceleration;
    }

    void enlist(Stages<Dim>& stages) const { dynamics_.enlist(stages); }
    /// Returns the relative noise of the forces that saw rounded positions. It moves the bodies.
    VIRIAL_INLINE double evaluate(Stages<Dim>& stages) { return dynamics_.accelerate(stages); }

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

    Dynamics& dynamics_;
    const Bodies<Dim, Real>& bodies_;
    VectorColumn<Dim, Real>& x_;
    VectorColumn<Dim, Real>& v_;
    StepMemory<Dim, Real>& memory_;
    const Watch<Dim, Real>* watch_;
    bool velocity_dependent_;

    double start_ = 0;
    double end_ = 0;
    double dt_ = 0;
    double elapsed_ = 0;
    bool moved_ = false; ///< Since the positions were last checked.
    bool in_step_ = false;
};

} // namespace virial::detail::inline VIRIAL_ISA
