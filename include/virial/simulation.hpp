#pragma once

#include <virial/core/bodies.hpp>
#include <virial/core/column.hpp>
#include <virial/core/error.hpp>
#include <virial/core/policy.hpp>
#include <virial/core/summation.hpp>

#include <virial/diagnostics/diagnostics.hpp>
#include <virial/dynamics.hpp>
#include <virial/forces/extra_force.hpp>
#include <virial/gravity.hpp>

#include <virial/integrators/clock.hpp>
#include <virial/integrators/driver.hpp>
#include <virial/integrators/phase_space.hpp>

#include <concepts>
#include <cstdint>

#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace virial::inline VIRIAL_ISA {

/// Bodies that move under their own gravity. After any change, it continues with the same bits as
/// a new simulation from that state. A call that throws leaves the last good state.
template <int Dim, SolverPolicy Solver, IntegratorPolicy Integrator,
          SofteningPolicy Softening = Plummer, Precision Real = double,
          SummationPolicy Summation = Neumaier>
    requires Dimension<Dim>
class Simulation {
    using Placement = detail::PlacementOf<Solver>;
    static_assert(
        Placement::template accepts<Integrator>,
        "this integrator cannot be distributed; use one with a fixed step, such as Verlet");
    using Dynamics =
        typename Placement::template Dynamics<detail::Dynamics<Dim, Solver, Softening, Real>>;

public:
    static constexpr int dimension = Dim;
    using Scalar = Real;
    /// The bodies here are only this process's share.
    static constexpr bool is_distributed = Placement::is_collective;

    struct Settings {
        double dt = 0; ///< Required, except by `GaussRadau`. If negative, `step` goes back in time.
        double G = 1;
        Softening softening{};
        Solver solver{};
        Integrator integrator{};
        Executor executor{};
    };

    Simulation(Bodies<Dim, Real> bodies, Settings settings, double start_time = 0)
        : dynamics_(std::move(bodies)), driver_({0, 0}) {
        Placement::guard(settings.solver, [&] {
            driver_.clock = {start_time, settings.dt};
            set_settings(settings);
        });
        together(0, [] {});
    }

    [[nodiscard]] const Bodies<Dim, Real>& bodies() const { return here().bodies; }
    [[nodiscard]] double time() const { return driver_.clock.time(); }
    /// The steps taken so far, in either direction.
    [[nodiscard]] std::uint64_t steps() const { return driver_.steps; }
    /// The terms that the solver summed in its last evaluation.
    [[nodiscard]] Interactions interactions() const { return dynamics_.gravity.interactions(); }

    [[nodiscard]] Settings settings() const {
        const auto& gravity = dynamics_.gravity.settings();
        return {driver_.clock.dt(), gravity.G,          gravity.softening,
                gravity.solver,     driver_.integrator, gravity.executor};
    }

    void set_settings(Settings settings) {
        const detail::Clock clock{time(), settings.dt};
        const Pace pace = detail::pace_of(settings.integrator);
        if (settings.dt == 0 && pace != Pace::adaptive) fail("dt must be set, and not to zero");
        if (!is_valid<Real>(settings.dt) ||
            (settings.dt != 0 && static_cast<Real>(settings.dt) == 0))
            fail("dt = ", settings.dt, " is outside the range of float");
        detail::validate(settings.integrator);
        require_accepted(settings.integrator, dynamics_.forces.velocity_dependent());
        if (pace != Pace::single && detail::forces_of(settings.solver) == Forces::approximate)
            fail(detail::name_of(settings.integrator), " needs exact forces, which ",
                 detail::name_of(settings.solver), " does not give; use direct or auto");
        dynamics_.gravity.set_settings(
            {settings.G, settings.softening, settings.solver, std::move(settings.executor)});
        driver_.integrator = settings.integrator;
        dynamics_.wants_exact = pace != Pace::single;
        if (settings.dt != driver_.clock.dt()) driver_.clock = clock;
        here().forget();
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
        here().forget();
        return std::forward<Change>(change)(here().bodies);
    }

    /// Lets `change(velocities)` alter the velocities in place. Unlike `edit`, it costs no
    /// evaluation of the forces, unless they depend on velocity.
    template <std::invocable<VectorView<Dim, Real>> Change>
    void change_velocities(Change&& change) {
        driver_.change_velocities(here(), [&](VectorColumn<Dim, Real>& velocities) {
            std::forward<Change>(change)(velocities.view());
            dynamics_.pins.zero(velocities);
        });
    }

    /// A pinned body attracts the others, but stays where it is, with no velocity.
    void set_pinned(BodyId id, bool pinned = true) {
        static_assert(!is_distributed, "a distributed simulation has no pins");
        static_cast<void>(here().bodies.index_of(id));
        dynamics_.pins.set(id, pinned);
        here().forget();
        here().pins.find(here().bodies);
    }
    [[nodiscard]] bool is_pinned(BodyId id) const {
        return dynamics_.pins.contains(id) && here().bodies.contains(id);
    }

    template <ExtraForce<Dim, Real> Force>
    ForceId add_force(Force force) {
        detail::validate(force);
        require_accepted(driver_.integrator, Force::velocity_dependent);
        here().forget();
        return dynamics_.forces.add(std::move(force));
    }
    void remove_force(ForceId id) {
        dynamics_.forces.remove(id);
        here().forget();
    }

    /// The names of the extra forces, in order.
    [[nodiscard]] std::vector<std::string> force_names() const { return dynamics_.forces.names(); }

    /// Advances by `count` times dt. With no dt, it takes that many of the integrator's own steps.
    template <std::integral Count = int>
    void step(Count count = 1) {
        together(static_cast<double>(count), [&]() VIRIAL_INLINE_LAMBDA {
            if (std::cmp_less(count, 0))
                fail("the number of steps must not be negative, but is ", count);
            driver_.step(dynamics_, static_cast<std::uint64_t>(count));
        });
    }

    /// Steps forward or back to exactly the time `end`. The last step is shorter if it has to be.
    void advance_to(double end) {
        together(end, [&] { driver_.go_toward(dynamics_, end, detail::all_steps); });
    }

    /// The same, with a call of `observer(*this)` whenever `steps()` reaches a multiple of `every`.
    /// If that returns false, the run stops there, and so does this call, with false.
    template <std::invocable<Simulation&> Observer>
    bool advance_to(double end, std::uint64_t every, Observer&& observer) {
        together(static_cast<double>(every), [&] {
            if (every == 0) fail("the observer's interval must be at least one step");
        });
        for (bool goes_on = true; goes_on;) {
            const std::uint64_t due = driver_.steps + every - driver_.steps % every;
            together(end, [&] { driver_.go_toward(dynamics_, end, due - driver_.steps); });
            if (driver_.steps != due) return true;
            together(0, [&] {
                if constexpr (std::is_void_v<std::invoke_result_t<Observer&, Simulation&>>)
                    observer(*this);
                else goes_on = dynamics_.total(observer(*this) ? 0 : 1) == 0;
            });
        }
        return false;
    }

    /// The accelerations now, with the extra forces. The view holds until the next change or step.
    [[nodiscard]] VectorView<Dim, const Real> accelerations() {
        together(0, [&] {
            dynamics_.prepare();
            if (!here().memory.acceleration_is_current) dynamics_.accelerate(time());
            dynamics_.memory.acceleration_is_current = true;
        });
        return here().memory.acceleration.view();
    }

    /// The bodies' gravitational field at themselves, or at other points.
    void evaluate(const Field<Dim, Real>& field) {
        together(0, [&] { here().evaluate(field, time()); });
    }
    void evaluate_at(const Targets<Dim, Real>& targets, const Field<Dim, Real>& field) {
        together(0, [&] { here().evaluate_at(targets, field); });
    }

    /// The potential energy of the extra forces.
    [[nodiscard]] double extra_energy() const {
        double energy = 0;
        together(0, [&] {
            energy = dynamics_.total(dynamics_.forces.potential_energy(here().state(time())));
        });
        return energy;
    }

    /// The mass, the momenta and the kinetic energy.
    [[nodiscard]] Moments<Dim> moments() const {
        Moments<Dim> sums;
        together(0, [&] { sums = dynamics_.merged(virial::moments<Summation>(here().bodies)); });
        return sums;
    }

    /// With the exact potential energy, whose time grows as N^2.
    [[nodiscard]] Diagnostics<Dim> diagnostics() const {
        const auto& gravity = dynamics_.gravity.settings();
        return diagnostics_with([&] {
            return potential_energy<Summation>(here().bodies, gravity.G, gravity.softening,
                                               gravity.executor) +
                   dynamics_.foreign_energy();
        });
    }

    /// With the solver's estimate of the potential energy, for the cost of one evaluation.
    [[nodiscard]] Diagnostics<Dim> estimated_diagnostics() {
        return diagnostics_with([&] {
            dynamics_.prepare();
            // This column is free between steps.
            const View<Real> potential = dynamics_.memory.start_position[0].view();
            here().evaluate({.potential = potential}, time());
            return estimated_potential_energy<Summation>(dynamics_.bodies, potential);
        });
    }

    /// The parts of a checkpoint besides the bodies and G. A failure while loading leaves any
    /// state.
    void archive_settings(Archive& archive) {
        Settings all = settings();
        archive("dt", all.dt);

        detail::archive_policy(archive, "softening", all.softening);
        detail::archive_policy(archive, "solver", all.solver);
        detail::archive_policy(archive, "integrator", all.integrator);
        if (archive.is_loading()) set_settings(std::move(all));
    }
    void archive_state(Archive& archive) {
        if (archive.is_loading()) here().forget();
        dynamics_.forces.archive(archive);
        driver_.clock.archive(archive);
        archive("steps", driver_.steps);

        dynamics_.pins.archive(archive);
        archive("continues", here().memory.continues);
        if (here().memory.continues)
            detail::archive_workspace(driver_.integrator, driver_.workspace, archive,
                                      here().bodies.size());
    }

    /// What a distributed simulation keeps in this process.
    void archive_share(Archive& archive)
        requires is_distributed
    {
        dynamics_.archive(archive);
    }

private:
    friend struct detail::Watched;

    static void require_accepted(const Integrator& integrator, bool velocity_dependent) {
        if (velocity_dependent && !integrator.accepts_velocity_dependence())
            fail("this integrator cannot follow a force that depends on velocity; use GaussRadau "
                 "or Rk4");
    }

    [[nodiscard]] Diagnostics<Dim> diagnostics_with(const auto& own_potential_energy) const {
        double potential = 0;
        together(0, [&] { potential = dynamics_.total(own_potential_energy()); });
        return {moments(), potential, extra_energy()};
    }

    VIRIAL_INLINE void together(double argument, const auto& call) const {
        dynamics_.together(time(), driver_.clock.dt(), argument, call);
    }

    /// With the bodies up to date.
    [[nodiscard]] Dynamics& here() const {
        dynamics_.fetch();
        return dynamics_;
    }

    mutable Dynamics dynamics_;
    detail::Driver<Dim, Real, Integrator, Dynamics> driver_;
};

} // namespace virial::inline VIRIAL_ISA
