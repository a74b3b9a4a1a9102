#pragma once

#include <virial/core/policy.hpp>
#include <virial/core/zone.hpp>
#include <virial/integrators/any_dynamics.hpp>
#include <virial/integrators/clock.hpp>
#include <virial/integrators/phase_space.hpp>
#include <virial/integrators/stepper.hpp>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <type_traits>

namespace virial::detail::inline VIRIAL_ISA {

inline constexpr std::uint64_t all_steps = ~std::uint64_t{0};

/// The way of `Events` to step a simulation under a `Watch`.
struct Watched {
    static void advance(auto& sim, double end, std::uint64_t most_steps, const auto& watch) {
        sim.driver_.go_toward(sim.dynamics_, end, most_steps, std::cref(watch));
    }
};

/// Takes a simulation through time, at the pace of its integrator.
template <int Dim, Precision Real, IntegratorPolicy Integrator, class Dynamics>
class Driver {
    static constexpr bool has_choice = requires { Integrator::names(); };
    using Driven = std::conditional_t<has_choice, AnyDynamicsOf<Dim, Real, Dynamics>, Dynamics&>;
    using Stepper =
        detail::Stepper<Dim, Real,
                        std::conditional_t<has_choice, AnyDynamics<Dim, Real>, Dynamics>>;

public:
    Clock clock;
    std::uint64_t steps = 0;
    Integrator integrator{};
    WorkspaceOf<Integrator, Dim, Real> workspace{};

    explicit Driver(const Clock& start) : clock(start) {}

    void go_toward(Dynamics& dynamics, double end, std::uint64_t most_steps,
                   const Watch<Dim, Real>& watch = {}) {
        if (pace() == Pace::adaptive) return adapt(dynamics, end, most_steps);
        const Clock::Plan plan = clock.plan(end);
        if (most_steps < plan.whole_steps + (plan.short_step ? 1 : 0))
            run(dynamics, {plan.direction, most_steps}, std::nullopt, watch ? &watch : nullptr);
        else run(dynamics, plan, end, watch ? &watch : nullptr);
    }

    void step(Dynamics& dynamics, std::uint64_t count) {
        if (clock.dt() == 0) return adapt(dynamics, max_magnitude<double>, count);
        clock.require_progress(clock.time() + static_cast<double>(count) * clock.dt());
        if (pace() != Pace::adaptive) return run(dynamics, {.whole_steps = count});
        const Clock before = clock;
        const double end = before.time(static_cast<std::int64_t>(count));
        adapt(dynamics, end, all_steps);
        (clock = before).tick(static_cast<std::int64_t>(count), end);
    }

    static void change_velocities(Dynamics& dynamics, const auto& change) {
        dynamics.prepare();
        Driven driven{dynamics};
        Stepper{driven}.change_velocities(change);
    }

private:
    [[nodiscard]] Pace pace() const { return pace_of(integrator); }

    /// Carries out a plan. With an `end`, the time is exactly that afterwards, unless the `watch`
    /// ends it early.
    void run(Dynamics& dynamics, const Clock::Plan& plan, std::optional<double> end = std::nullopt,
             const Watch<Dim, Real>* watch = nullptr) {
        VIRIAL_ZONE("integration");
        dynamics.prepare();
        Driven driven{dynamics};
        Stepper system{driven, watch};
        const double dt = static_cast<double>(plan.direction) * clock.dt();
        // A failure undoes its whole batch.
        const std::uint64_t batch = pace() == Pace::batched ? 1024 : 1;
        for (std::uint64_t left = plan.whole_steps + (plan.short_step ? 1 : 0); left > 0;) {
            const bool is_short = left == 1 && plan.short_step;
            const std::uint64_t count =
                is_short ? 1 : (std::min)(batch, left - (plan.short_step ? 1 : 0));
            const std::int64_t ticks = plan.direction * static_cast<std::int64_t>(count);
            left -= count;
            const double now = clock.time();
            const double next = left == 0 && end ? *end : clock.time(ticks);
            const double step = is_short ? next - now : dt;
            std::uint64_t taken = count;
            dynamics.begin_step();
            if (!dynamics.step_elsewhere(integrator, step))
                system.take_step(
                    now, static_cast<double>(count) * step, next,
                    [&]() VIRIAL_INLINE_LAMBDA {
                        if (batch == 1) call_step(integrator, system, step, workspace);
                        else taken = call_steps(integrator, system, step, count, workspace);
                    },
                    [&] { dynamics.confirm_step(); });
            steps += taken;
            if (taken < count) {
                const std::int64_t some = plan.direction * static_cast<std::int64_t>(taken);
                return clock.tick(some, taken > 0 ? clock.time(some) : now);
            }
            if (is_short) clock.set(next);
            else clock.tick(ticks, next);
        }
        if (end) clock.tick(0, *end);
    }

    void adapt(Dynamics& dynamics, double end, std::uint64_t most_steps) {
        VIRIAL_ZONE("integration");
        require_valid(end, Sign::any, "the end time");
        dynamics.prepare();
        Driven driven{dynamics};
        Stepper system{driven};
        while (clock.time() != end && most_steps > 0) {
            Progress done{};
            system.take_step(
                clock.time(), 0, clock.time(),
                [&] { done = call_advance(integrator, system, end, most_steps, workspace); },
                [] {});
            clock.set(done.time);
            steps += done.steps;
            most_steps -= done.steps;
        }
    }
};

} // namespace virial::detail::inline VIRIAL_ISA
