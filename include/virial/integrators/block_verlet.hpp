#pragma once

#include <virial/core/archive.hpp>
#include <virial/core/column.hpp>
#include <virial/core/error.hpp>
#include <virial/core/number.hpp>
#include <virial/integrators/phase_space.hpp>
#include <virial/integrators/step_criterion.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <string_view>
#include <utility>
#include <vector>

namespace virial::inline VIRIAL_ISA {

/// Verlet with a step of dt / 2^n for each body, for softened systems. All bodies drift together,
/// but only those at the end of their own step get new forces. All meet again after dt.
struct BlockVerlet {
    /// No body's step is longer than this times sqrt(softening length / acceleration).
    double accuracy = 0.1;

    static constexpr std::string_view name = "block-verlet";
    static constexpr int order = 2;
    static constexpr std::size_t most_halvings = 30;

    static constexpr bool accepts_velocity_dependence() { return false; }

    void validate() const {
        require_valid(accuracy, Sign::positive, "the accuracy of block steps");
    }
    void archive(Archive& archive) { archive("accuracy", accuracy); }

    struct Levels {
        std::vector<std::uint8_t> level; ///< Each body's n.
        std::vector<std::uint32_t> active;
        std::vector<std::uint32_t> heavy;
    };
    template <int Dim, Precision Real>
    using Workspace = Levels;

    void step(auto& system, double dt, Levels& work) const {
        find_heavy(system.bodies().masses(), work);
        work.level.resize(system.bodies().size());
        work.active.resize(system.bodies().size());
        std::iota(work.active.begin(), work.active.end(), 0U);
        std::array<std::size_t, most_halvings + 1> members{};
        const auto half_kick = [&]<int Dim, Precision Real>(const VectorColumn<Dim, Real>& a,
                                                            bool opens) {
            for (const std::uint32_t i : work.active) {
                opens ? ++members[work.level[i]] : --members[work.level[i]];
                const auto kick = static_cast<Real>(dt * shares[work.level[i] + 1U]);
                for (int k = 0; k < Dim; ++k) system.velocities()[k][i] += kick * a[k][i];
            }
        };

        const auto* a = &system.evaluate();
        std::size_t due = 0; // The lowest level whose steps end now.
        std::uint32_t tick = 0;
        do {
            choose_levels(system, a->view(), dt, due, work);
            half_kick(*a, true);
            std::size_t deepest = most_halvings;
            while (deepest > 0 && members[deepest] == 0) --deepest;
            system.drift(dt * shares[deepest]);
            tick += 1U << (most_halvings - deepest);
            due = most_halvings - static_cast<std::size_t>(std::countr_zero(tick));
            work.active.clear();
            for (std::uint32_t i = 0; i < work.level.size(); ++i)
                if (work.level[i] >= due) work.active.push_back(i);
            a = due == 0 ? &system.evaluate() : &system.evaluate(work.active);
            half_kick(*a, false);
        } while (due > 0);
    }

private:
    static constexpr std::size_t most_heavy = 16;
    static constexpr auto shares = [] {
        std::array<double, most_halvings + 2> powers{1};
        for (std::size_t n = 1; n < powers.size(); ++n) powers[n] = powers[n - 1] / 2;
        return powers;
    }();

    /// The heaviest bodies, if they are far above the mean or among few.
    static void find_heavy(const auto& mass, Levels& work) {
        double total = 0;
        for (std::size_t i = 0; i < mass.size(); ++i) total += mass[i];
        const double least =
            mass.size() <= 4 * most_heavy ? 0 : 30 * total / static_cast<double>(mass.size());
        work.heavy.clear();
        for (std::uint32_t i = 0; i < mass.size(); ++i)
            if (mass[i] > least) work.heavy.push_back(i);
        std::ranges::sort(work.heavy, {}, [&](std::uint32_t i) { return std::pair{-mass[i], i}; });
        work.heavy.resize((std::min)(work.heavy.size(), most_heavy));
    }

    /// The acceleration alone would give long steps to a black hole, and to the bodies within its
    /// softened core. So both members of each pair with a heavy body also follow that pair's pull.
    template <int Dim, Precision Real>
    void choose_levels(const auto& system, VectorView<Dim, const Real> a, double dt,
                       std::size_t least, Levels& work) const {
        const auto& bodies = system.bodies();
        const auto x = bodies.positions();
        const auto v = bodies.velocities();
        const auto level_for = [&](double step, std::size_t i) {
            std::size_t level = least;
            while (level <= most_halvings && std::abs(dt) * shares[level] > step) ++level;
            if (level > most_halvings)
                fail("at t = ", system.time(), ", ", bodies.label(i), " needs a step of ", step,
                     ", which is below dt / 2^", most_halvings);
            return static_cast<std::uint8_t>(level);
        };
        for (const std::uint32_t i : work.active) {
            const double length = system.pair_length(i, i);
            if (length == 0) fail(name, " needs softening, but ", bodies.label(i), " has none");
            work.level[i] = level_for(
                detail::step_for(accuracy, length, a[i].template cast<double>().norm()), i);
        }
        for (const std::uint32_t heavy : work.heavy) {
            const double pull = system.G() * bodies.masses()[heavy];
            std::uint8_t deepest = 0;
            for (const std::uint32_t i : work.active) {
                if (i == heavy) continue;
                const double length = system.pair_length(i, heavy);
                const auto step_after = [&](double lead) {
                    const Vector<Dim> apart = (x[i] - x[heavy]).template cast<double>() +
                                              lead * (v[i] - v[heavy]).template cast<double>();
                    return detail::step_for(accuracy, length,
                                            pull / (apart.squaredNorm() + square(length)));
                };
                // A step that is judged near its middle is the same backward, so the energy does
                // not drift.
                const double guess = (std::min)(step_after(0), std::abs(dt));
                const std::uint8_t level =
                    level_for(step_after(0.35 * std::copysign(guess, dt)), i);
                work.level[i] = (std::max)(work.level[i], level);
                deepest = (std::max)(deepest, level);
            }
            if (work.level[heavy] >= least)
                work.level[heavy] = (std::max)(work.level[heavy], deepest);
        }
    }
};

} // namespace virial::inline VIRIAL_ISA
