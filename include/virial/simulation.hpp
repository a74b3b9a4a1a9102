#pragma once

#include <virial/core/bodies.hpp>
#include <virial/core/column.hpp>
#include <virial/core/error.hpp>
#include <virial/core/policy.hpp>
#include <virial/core/summation.hpp>
#include <virial/core/zone.hpp>
#include <virial/diagnostics/diagnostics.hpp>
#include <virial/forces/extra_force.hpp>
#include <virial/forces/pins.hpp>
#include <virial/gravity.hpp>
#include <virial/integrators/clock.hpp>
#include <virial/integrators/phase_space.hpp>
#include <virial/integrators/stepper.hpp>

#include <concepts>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>

namespace virial::inline VIRIAL_ISA {

/// Bodies that move under their own gravity. After any change, it continues with the same bits as
/// a new simulation from that state. A call that throws leaves the last good state.
template <int Dim, SolverPolicy Solver, IntegratorPolicy Integrator,
          SofteningPolicy Softening = Plummer, Precision Real = double,
          SummationPolicy Summation = Neumaier>
    requires Dimension<Dim>
class Simulation {
    VIRIAL_INLINE auto stepper() {
        return detail::Stepper{bodies_, memory_, forces_.velocity_dependent(),
                               [this](double time) { accelerate(time); }};
    }

public:
    static constexpr int dimension = Dim;
    using Scalar = Real;

    struct Settings {
        double dt = 0; ///< Required. A negative one makes `step` go back in time.
        double G = 1;
        Softening softening{};
        Solver solver{};
        Integrator integrator{};
        Executor executor{};
    };

    Simulation(Bodies<Dim, Real> bodies, Settings settings, double start_time = 0)
        : bodies_(std::move(bodies)), clock_(start_time, settings.dt) {
        set_settings(std::move(settings));
    }

    [[nodiscard]] const Bodies<Dim, Real>& bodies() const { return bodies_; }
    [[nodiscard]] double time() const { return clock_.time(); }
    /// The steps taken so far, in either direction.
    [[nodiscard]] std::uint64_t steps() const { return steps_; }
    /// The terms that the solver summed in its last evaluation.
    [[nodiscard]] Interactions interactions() const { return gravity_.interactions(); }

    [[nodiscard]] Settings settings() const {
        const auto& gravity = gravity_.settings();
        return {clock_.dt(),    gravity.G,   gravity.softening,
                gravity.solver, integrator_, gravity.executor};
    }

    void set_settings(Settings settings) {
        const detail::Clock clock{time(), settings.dt};
        if (!is_valid<Real>(settings.dt) || static_cast<Real>(settings.dt) == 0)
            fail("dt = ", settings.dt, " is outside the range of float");
        detail::validate(settings.integrator);
        require_accepted(settings.integrator, forces_.velocity_dependent());
        gravity_.set_settings(
            {settings.G, settings.softening, settings.solver, std::move(settings.executor)});
        integrator_ = settings.integrator;
        if (settings.dt != clock_.dt()) clock_ = clock;
        forget();
    }

    BodyId add(const Body<Dim, Real>& body) {
        return edit([&](Bodies<Dim, Real>& bodies) { return bodies.add(body); });
    }
    void set(BodyId id, const Body<Dim, Real>& body) {
        edit([&](Bodies<Dim, Real>& bodies) { bodies.set(id, body); });
    }
    void remove(BodyId id) {
        edit([&](Bodies<Dim, Real>& bodies) { bodies.remove(id); });
    }
    /// Lets `change` do anything to the bodies, and returns its result.
    template <std::invocable<Bodies<Dim, Real>&> Change>
    auto edit(Change&& change) {
        forget();
        return std::forward<Change>(change)(bodies_);
    }

    /// Lets `change(velocities)` alter the velocities in place. Unlike `edit`, it costs no
    /// evaluation of the forces, unless they depend on velocity.
    template <std::invocable<VectorView<Dim, Real>> Change>
    void change_velocities(Change&& change) {
        prepare();
        stepper().change_velocities([&](VectorColumn<Dim, Real>& velocities) {
            std::forward<Change>(change)(velocities.view());
            pins_.zero(velocities);
        });
    }

    /// A pinned body attracts the others, but stays where it is, with no velocity.
    void set_pinned(BodyId id, bool pinned = true) {
        static_cast<void>(bodies_.index_of(id));
        pins_.set(id, pinned);
        forget();
        pins_.find(bodies_);
    }
    [[nodiscard]] bool is_pinned(BodyId id) const {
        return pins_.contains(id) && bodies_.contains(id);
    }

    template <ExtraForce<Dim, Real> Force>
    ForceId add_force(Force force) {
        detail::validate(force);
        require_accepted(integrator_, Force::velocity_dependent);
        forget();
        return forces_.add(std::move(force));
    }
    void remove_force(ForceId id) {
        forces_.remove(id);
        forget();
    }

    /// Takes `count` steps of dt.
    template <std::integral Count = int>
    void step(Count count = 1) {
        if (std::cmp_less(count, 0))
            fail("the number of steps must not be negative, but is ", count);
        clock_.require_progress(time() + static_cast<double>(count) * clock_.dt());
        run({.whole_steps = static_cast<std::uint64_t>(count)});
    }

    /// Steps forward or back to exactly the time `end`. The last step is shorter if it has to be.
    void advance_to(double end) { run(clock_.plan(end), end); }

    /// The same, with a call of `observer(*this)` whenever `steps()` reaches a multiple of `every`.
    /// If that returns false, the run stops there, and so does this call, with false.
    template <std::invocable<Simulation&> Observer>
    bool advance_to(double end, std::uint64_t every, Observer&& observer) {
        if (every == 0) fail("the observer's interval must be at least one step");
        for (;;) {
            const detail::Clock::Plan plan = clock_.plan(end);
            const std::uint64_t due = every - steps_ % every;
            const std::uint64_t left = plan.whole_steps + (plan.short_step ? 1 : 0);
            if (due < left) run({plan.direction, due});
            else run(plan, end);
            if (due > left) return true;
            if constexpr (std::is_void_v<std::invoke_result_t<Observer&, Simulation&>>)
                observer(*this);
            else if (!observer(*this)) return false;
        }
    }

    /// The accelerations now, with the extra forces. The view holds until the next change or step.
    [[nodiscard]] VectorView<Dim, const Real> accelerations() {
        prepare();
        if (!memory_.acceleration_is_current) accelerate(time());
        memory_.acceleration_is_current = true;
        return memory_.acceleration.view();
    }

    /// The bodies' gravitational field at themselves, or at other points.
    void evaluate(const Field<Dim, Real>& field) {
        prepare();
        auto problem = gravity_.pose(sources_of(bodies_));
        gravity_.attach(problem.sources, field, "body");
        split_.apply(problem);
        gravity_.solve(problem);
        repair(problem, time());
    }
    void evaluate_at(const Targets<Dim, Real>& targets, const Field<Dim, Real>& field) {
        gravity_.evaluate_at(targets, sources_of(bodies_), field);
    }

    /// With the exact potential energy, whose time grows as N^2.
    [[nodiscard]] Diagnostics<Dim> diagnostics() const {
        const auto& gravity = gravity_.settings();
        return diagnostics_with(
            potential_energy<Summation>(bodies_, gravity.G, gravity.softening, gravity.executor));
    }

    /// With the solver's estimate of the potential energy, for the cost of one evaluation.
    [[nodiscard]] Diagnostics<Dim> estimated_diagnostics() {
        prepare();
        // This column is free between steps.
        const View<Real> potential = memory_.start_position[0].view();
        evaluate({.potential = potential});
        return diagnostics_with(estimated_potential_energy<Summation>(bodies_, potential));
    }

private:
    /// Stored bodies are always valid, so a simulation skips the checks of its input.
    struct OwnGravity : Gravity<Dim, Solver, Softening, Real> {
        using Base = Gravity<Dim, Solver, Softening, Real>;
        using Base::attach, Base::pose, Base::solve;
    };
    using OwnProblem = Problem<Dim, Real, Softening>;

    /// It points into the simulation's own arrays, so a copy starts without one.
    struct Posed {
        std::optional<OwnProblem> problem;

        Posed() = default;
        Posed(const Posed& /*other*/) noexcept {}
        Posed& operator=(const Posed& /*other*/) noexcept { // NOLINT(*-self-assignment)
            problem.reset();
            return *this;
        }
    };

    static void require_accepted(const Integrator& integrator, bool velocity_dependent) {
        if (velocity_dependent && !integrator.accepts_velocity_dependence())
            fail("this integrator cannot follow a force that depends on velocity; use Rk4");
    }

    [[nodiscard]] Diagnostics<Dim> diagnostics_with(double potential) const {
        return {moments<Summation>(bodies_), potential, forces_.potential_energy(state(time()))};
    }
    [[nodiscard]] State<Dim, Real> state(double time) const {
        return {bodies_, time, gravity_.settings().G};
    }

    void forget() {
        posed_.problem.reset();
        memory_.acceleration_is_current = false;
    }

    /// Sizes the memory for the present bodies, and poses the problem of their accelerations.
    VIRIAL_INLINE void prepare() {
        if (posed_.problem) [[likely]]
            return;
        memory_.resize(bodies_.size());
        pins_.find(bodies_);
        split_.find(bodies_.masses());
        OwnProblem problem = gravity_.pose(sources_of(bodies_));
        problem.sources.acceleration = memory_.acceleration.view();
        problem.sources.in_columns = true;
        split_.apply(problem);
        posed_.problem = problem;
    }

    VIRIAL_INLINE void accelerate(double time) {
        const OwnProblem& problem = *posed_.problem;
        gravity_.solve(problem);
        if (!detail::is_surely_valid(memory_.acceleration)) [[unlikely]]
            repair(problem, time);
        if (!forces_.empty()) forces_.accelerate(state(time), memory_.acceleration.view());
        pins_.zero(memory_.acceleration);
    }

    void repair(const OwnProblem& problem, double time) const {
        const auto label = [&](const auto& points, std::size_t i) {
            return bodies_.label(points.index(i));
        };
        detail::repair(problem, gravity_.settings().executor, label, "at t = ", time, ", ");
    }

    /// Carries out a plan. With an `end`, the time is exactly that afterwards.
    void run(const detail::Clock::Plan& plan, std::optional<double> end = std::nullopt) {
        VIRIAL_ZONE("integration");
        prepare();
        auto system = stepper();
        const double dt = static_cast<double>(plan.direction) * clock_.dt();
        for (std::uint64_t left = plan.whole_steps + (plan.short_step ? 1 : 0); left > 0; --left) {
            const bool last = left == 1;
            const double now = time();
            const double next = last && end ? *end : clock_.time(plan.direction);
            system.take_step(integrator_, workspace_, now,
                             last && plan.short_step ? next - now : dt, next);
            clock_.tick(plan.direction);
            ++steps_;
        }
        if (end) clock_.set(*end);
    }

    Bodies<Dim, Real> bodies_;
    detail::Clock clock_;
    std::uint64_t steps_ = 0;
    OwnGravity gravity_;
    Integrator integrator_{};
    WorkspaceOf<Integrator, Dim, Real> workspace_{};
    detail::ExtraForces<Dim, Real> forces_;
    detail::Pins pins_;
    detail::StepMemory<Dim, Real> memory_;
    detail::TracerSplit split_;
    Posed posed_;
};

} // namespace virial::inline VIRIAL_ISA
