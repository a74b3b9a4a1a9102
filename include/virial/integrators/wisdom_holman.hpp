#pragma once

#include <virial/core/archive.hpp>
#include <virial/core/error.hpp>
#include <virial/integrators/jacobi.hpp>
#include <virial/integrators/phase_space.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace virial::inline VIRIAL_ISA {

/// The map of Wisdom and Holman (1991), for bodies that orbit one much heavier and keep apart:
/// exact Kepler drifts, and kicks by all else. It keeps a state of its own, half a step ahead, so
/// looking at the bodies changes nothing.
struct WisdomHolman {
    /// Removes the leading errors from what is shown, for four evaluations at the end of each call.
    bool corrector = true;

    static constexpr std::string_view name = "wisdom-holman";
    static constexpr int order = 2;

    /// At two evaluations a step.
    static constexpr bool accepts_velocity_dependence() { return true; }
    static constexpr Pace pace() { return Pace::batched; }

    void archive(Archive& archive) { archive("corrector", corrector); }

    template <int Dim>
    struct Map {
        struct Phase {
            detail::JacobiVectors<Dim> x;
            detail::JacobiVectors<Dim> v;
        };

        detail::Jacobi<Dim> jacobi;
        Phase ahead;
        Phase shown;
        Phase trial;
        detail::JacobiVectors<Dim> a;
        double dt = 0;

        void resize() {
            jacobi.resize(ahead.x, 1);
            jacobi.resize(ahead.v);
            jacobi.resize(a);
        }

        void archive(Archive& archive, std::size_t count) {
            if (count == 0) return;
            archive("step", dt);
            jacobi.archive(archive, count);
            if (archive.is_loading()) resize();
            ahead.x.archive(archive, "jacobi position");
            ahead.v.archive(archive, "jacobi velocity");
        }
    };
    template <int Dim, Precision Real>
    using Workspace = Map<Dim>;

    template <int Dim>
    std::uint64_t steps(auto& system, double dt, std::uint64_t count, Map<Dim>& map) const {
        if (system.bodies().empty()) return count;
        const double start = system.time();
        if (!system.continues() || dt != map.dt) begin(system, dt, map);
        std::uint64_t taken = 0;
        for (; taken < count; ++taken) {
            accelerate(system, map, map.ahead, start + (static_cast<double>(taken) + 0.5) * dt, dt);
            if (!system.may_step(dt)) break;
            map.jacobi.kick_and_drift(map.ahead.x, map.ahead.v, map.a, dt, dt, system.executor());
        }
        if (taken == 0) {
            system.restart();
            return 0;
        }
        const double end = start + static_cast<double>(taken) * dt;
        map.shown = map.ahead;
        if (corrector) correct(system, map, map.shown, end, dt / 2, 0, true);
        else move(system, map, map.shown, end, 0, -dt / 2);
        place(system, map, map.shown, end, true);
        return taken;
    }

private:
    template <int Dim>
    void begin(auto& system, double dt, Map<Dim>& map) const {
        const auto& bodies = system.bodies();
        map.jacobi.arrange(bodies);
        for (const std::size_t pinned : system.pinned())
            if (pinned != map.jacobi.primary())
                fail(bodies.label(pinned), " is pinned, but ", name,
                     " can hold only the heaviest body");
        map.jacobi.weigh(bodies.masses(), system.G(), !system.pinned().empty());
        static_cast<void>(system.evaluate()); // It names bodies that lie at one point.
        map.dt = dt;
        map.resize();
        map.jacobi.from_inertial(detail::Motion::position(bodies), map.ahead.x);
        map.jacobi.from_inertial(detail::Motion::velocity(bodies), map.ahead.v);
        if (corrector) correct(system, map, map.ahead, system.time(), 0, dt / 2, false);
        else move(system, map, map.ahead, 0, 0, dt / 2);
    }

    /// Kicks of b_k at -k dt/2 and -b_k at k dt/2 move a state by 2 sum b_k sinh(k D/2) of the
    /// perturbation, with D the derivative along the Kepler orbits. These b_k make that
    /// D/24 - 7 D^3/5760, by which the map differs from the true motion. The state comes `from`
    /// after `time`, and is left `to` after it.
    template <int Dim>
    static void correct(auto& system, Map<Dim>& map, auto& phase, double time, double from,
                        double to, bool to_true) {
        constexpr std::array<double, 4> when{-1, -0.5, 0.5, 1};
        constexpr std::array<double, 4> kick{-17.0 / 1440, 47.0 / 720, -47.0 / 720, 17.0 / 1440};
        // The way back takes the same kicks in reverse, with the opposite signs.
        const double turn = to_true ? -map.dt : map.dt;
        move(system, map, phase, time, 0, turn * when[0] - from);
        for (std::size_t i = 0; i < when.size(); ++i)
            move(system, map, phase, time + turn * when[i], kick[i] * map.dt,
                 (i + 1 < when.size() ? turn * when[i + 1] : to) - turn * when[i]);
    }

    /// A kick at this time, and a drift.
    template <int Dim>
    static void move(auto& system, Map<Dim>& map, auto& phase, double time, double kick,
                     double drift) {
        if (kick != 0) accelerate(system, map, phase, time, kick);
        map.jacobi.kick_and_drift(phase.x, phase.v, map.a, kick, drift, system.executor());
    }

    /// Finds the accelerations of a kick. A force that reads velocities gets those of its middle.
    template <int Dim>
    VIRIAL_NOINLINE static void accelerate(auto& system, Map<Dim>& map, const auto& phase,
                                           double time, double kick) {
        for (int round = system.reads_velocity() ? 0 : 1;; ++round) {
            place(system, map, round == 1 && system.reads_velocity() ? map.trial : phase, time,
                  system.reads_velocity() || system.is_watched());
            map.jacobi.from_inertial(system.evaluate(), map.a);
            if (round == 1) return;
            map.trial = phase;
            map.jacobi.kick_and_drift(map.trial.x, map.trial.v, map.a, kick / 2, 0,
                                      system.executor());
        }
    }

    template <int Dim>
    static void place(auto& system, const Map<Dim>& map, const auto& phase, double time,
                      bool with_velocity) {
        system.place(time, [&](auto& x, auto& v) {
            map.jacobi.to_inertial(phase.x, x);
            if (with_velocity) map.jacobi.to_inertial(phase.v, v);
        });
    }
};

} // namespace virial::inline VIRIAL_ISA
