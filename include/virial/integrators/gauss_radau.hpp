#pragma once

#include <virial/core/archive.hpp>
#include <virial/core/box.hpp>
#include <virial/core/error.hpp>
#include <virial/core/number.hpp>
#include <virial/core/summation.hpp>
#include <virial/integrators/phase_space.hpp>
#include <virial/integrators/radau_step.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

namespace virial::inline VIRIAL_ISA {

/// Adaptive, of order 15 and accurate to round-off (Everhart 1985; Rein and Spiegel 2015).
/// It keeps to its own steps and interpolates within them, so where a run stops changes nothing.
struct GaussRadau {
    /// The last term of each acceleration's polynomial, as a share of that acceleration. The error
    /// goes as a little over its square.
    double tolerance = 1e-7;
    double longest_step =
        0; ///< 0 for no limit. Set it if a force has pulses that a step could miss.

    static constexpr std::string_view name = "gauss-radau";
    static constexpr int order = 15;

    static constexpr bool accepts_velocity_dependence() { return true; }
    static constexpr Pace pace() { return Pace::adaptive; }

    void validate() const {
        require_valid(tolerance, Sign::positive, "the integrator's tolerance");
        require_valid(longest_step, Sign::non_negative, "the longest step");
    }
    void archive(Archive& archive) {
        archive("tolerance", tolerance);
        archive("longest step", longest_step);
    }

    template <int Dim>
    struct Path {
        detail::radau::Step<Dim> step;
        double time = 0; ///< Of the start of the step.
        double time_low = 0;
        double h = 0;
        double next = 0; ///< The step after this one, or 0 until this one is solved.
        double longest = 0;

        void archive(Archive& archive, std::size_t count) {
            archive("start time", time);
            archive("start time low", time_low);
            archive("step", h);
            archive("next step", next);
            archive("longest so far", longest);
            archive.require(is_valid(time) && is_valid(time_low) && is_valid(h) && is_valid(next),
                            "step");
            step.archive(archive, count);
        }
    };
    template <int Dim, Precision Real>
    using Workspace = Path<Dim>;

    template <int Dim>
    Progress advance(auto& system, double end, std::uint64_t most, Path<Dim>& path) const {
        const double direction = end > system.time() ? 1 : -1;
        if (!system.continues() || !(path.h * direction > 0)) start(system, direction, path);
        system.enlist(path.step.stages);
        Progress done{end, 0};
        double share = 0;
        for (;; ++done.steps) {
            const double left = opaque(end - path.time) - path.time_low;
            if (left * direction <= 0) break;
            // A failure is left for the next call, so that the steps before it stand.
            if (done.steps == most || (path.next == 0 && !solve(system, path, done.steps == 0))) {
                done.time = path.time;
                break;
            }
            if (std::abs(left) < std::abs(path.h)) {
                share = left / path.h;
                break;
            }
            commit(path);
        }
        system.place(done.time,
                     [&](auto& x, auto& v) { path.step.interpolate(path.h, share, x, v); });
        return done;
    }

private:
    /// The first step depends on the state alone, and the control soon corrects it.
    template <int Dim>
    void start(auto& system, double direction, Path<Dim>& path) const {
        const auto& bodies = system.bodies();
        const auto& a = system.evaluate();
        path.step.start(bodies, a);
        double size = 0;
        double speed = 0;
        double pull = 0;
        for (std::size_t i = 0; i < bodies.size(); ++i)
            for (int k = 0; k < Dim; ++k) {
                const auto x = bodies.positions().axis(k);
                size = (std::max)(size, std::abs(double{x[i]} - (bodies.size() > 1 ? x[0] : 0)));
                speed = (std::max)(speed, std::abs(double{bodies.velocities()(i, k)}));
                pull = (std::max)(pull, std::abs(double{a[k][i]}));
            }
        const double rate = size > 0 ? (std::max)(speed / size, std::sqrt(pull / size)) : 0;
        path.h = limited(direction * (rate > 1e-90 ? 1e-2 / rate : 1e-6));
        path.time = system.time();
        path.time_low = path.next = 0;
        path.longest = std::abs(path.h);
    }

    [[nodiscard]] double limited(double h) const {
        const double most = longest_step > 0 ? longest_step : max_magnitude<double>;
        return std::clamp(h, -most, most);
    }

    template <int Dim>
    static void commit(Path<Dim>& path) {
        path.step.commit(path.h);
        Neumaier::Sum<double> time{path.time, 0};
        time.add(path.h);
        Neumaier::Sum<double> tidy{time.leading(), 0};
        tidy.add(time.remainder() + path.time_low);
        path.time = tidy.leading();
        path.time_low = tidy.remainder();
        path.step.predict(1, path.next / path.h);
        path.longest = (std::max)(path.longest, std::abs(path.h));
        path.h = std::exchange(path.next, 0);
    }

    /// Shortens the step until it is accurate. If none is, it fails or returns false.
    template <int Dim>
    bool solve(auto& system, Path<Dim>& path, bool may_fail) const {
        auto& step = path.step;
        for (;;) {
            const bool is_last = std::abs(path.h) < shortest_share * path.longest;
            if (is_last && !may_fail) return false;
            double noise = 0;
            const double change = iterate(system, path, noise);
            if (change < 0) {
                if (const auto [body, value] = step.broken(); is_last)
                    fail("the step from t = ", path.time,
                         " overflows: ", system.bodies().label(body), " gets the acceleration ",
                         value);
                step.flatten();
                path.h /= 4;
                continue;
            }
            step.measure();
            const auto [excess, body] = step.excess(path.h, tolerance, noise);
            if (is_last)
                fail("at t = ", path.time, ", no step is short enough for ",
                     system.bodies().label(body),
                     ", as when two points collide; add softening, or merge colliding bodies");
            const double factor = std::pow((std::max)(excess, 1e-4), -1.0 / 7);
            if (change == 0 && excess < 8) {
                path.next = limited(path.h * factor);
                return true;
            }
            const double shorter = std::clamp(factor, 0.1, 0.7);
            step.predict(0, shorter);
            path.h *= shorter;
        }
    }

    /// Returns 0 once the accelerations have settled, -1 if they overflow, and else their last
    /// change.
    template <int Dim>
    static double iterate(auto& system, Path<Dim>& path, double& noise) {
        constexpr int most_rounds = 24;
        auto& stages = path.step.stages;
        for (std::size_t s = 0; s < detail::stage_count; ++s)
            stages.time[s] = path.time + (path.time_low + path.h * detail::radau::nodes[s]);
        double before = 0;
        for (int round = 0; round < most_rounds; ++round) {
            path.step.place_stages(path.h, system.reads_velocity());
            noise = system.evaluate(stages);
            const double change = path.step.take_accelerations();
            if (change < 0) return change;
            // The changes fall geometrically, so the next would be change^2 / before.
            if (change == 0 || square(change) < 1e-18 * before) return 0;
            if (round > 0 && change > before / 2) return change < 1e-12 + 1e6 * noise ? 0 : change;
            before = change;
        }
        return before;
    }

    /// Of the longest step so far. Bodies that pass closer than this resolves lose all their
    /// digits.
    static constexpr double shortest_share = 1e-16;
};

} // namespace virial::inline VIRIAL_ISA
