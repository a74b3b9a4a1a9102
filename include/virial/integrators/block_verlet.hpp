#pragma once

#include <virial/integrators/levels.hpp>
#include <virial/integrators/phase_space.hpp>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace virial::inline VIRIAL_ISA {

/// Verlet with a step of dt / 2^n for each body, for softened systems. All bodies drift together,
/// but only those at the end of their own step get new forces. All meet again after dt.
struct BlockVerlet {
    /// No body's step is longer than this times sqrt(softening length / acceleration).
    double accuracy = 0.1;

    static constexpr std::string_view name = "block-verlet";
    static constexpr int order = 2;
    static constexpr std::size_t most_halvings = detail::Levels::deepest;

    static constexpr bool accepts_velocity_dependence() { return false; }

    void validate() const {
        require_valid(accuracy, Sign::positive, "the accuracy of block steps");
    }
    void archive(Archive& archive) { archive("accuracy", accuracy); }

    template <int Dim, Precision Real>
    using Workspace = detail::Levels;

    void step(auto& system, double dt, detail::Levels& levels) const {
        constexpr auto& shares = detail::Levels::shares;
        levels.start(system);
        std::array<std::uint32_t, most_halvings + 1> members{};
        const auto half_kick = [&]<int Dim, Precision Real>(const VectorColumn<Dim, Real>& a,
                                                            bool opens) {
            const auto from = detail::pointers(a);
            const auto to = detail::pointers(system.velocities());
            for (const std::uint32_t i : levels.active) {
                const std::size_t level = levels.of[i];
                opens ? ++members[level] : --members[level];
                const auto kick = static_cast<Real>(dt * shares[level + 1]);
                VIRIAL_UNROLL
                for (int k = 0; k < Dim; ++k) to[k][i] += kick * from[k][i];
            }
        };

        const auto* a = &system.evaluate();
        std::size_t due = 0; // The lowest level whose steps end now.
        std::uint32_t tick = 0;
        do {
            levels.choose(system, *a, accuracy, dt, due);
            half_kick(*a, true);
            std::size_t deepest = most_halvings;
            while (deepest > 0 && members[deepest] == 0) --deepest;
            system.drift(dt * shares[deepest]);
            tick += 1U << (most_halvings - deepest);
            due = most_halvings - static_cast<std::size_t>(std::countr_zero(tick));
            levels.activate(due);
            a = due == 0 ? &system.evaluate() : &system.evaluate(levels.active);
            half_kick(*a, false);
        } while (due > 0);
    }
};

} // namespace virial::inline VIRIAL_ISA
