#pragma once

#include <virial/integrators/step_criterion.hpp>
#include <virial/simulation.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>

namespace virial::inline VIRIAL_ISA {

/// That of `suggested_step`.
inline constexpr double default_step_accuracy = 0.2;

/// A fixed step for a softened system: `accuracy` times the least sqrt(softening length /
/// acceleration). The acceleration is a body's own, or the most that it can give another, since
/// bodies that are now apart may meet. There is none without softening, or without any force.
template <class Sim>
    requires Dimension<Sim::dimension>
std::optional<double> suggested_step(Sim& sim, double accuracy = default_step_accuracy) {
    require_valid(accuracy, Sign::positive, "the accuracy of the step");
    const auto settings = sim.settings();
    const auto a = sim.accelerations();
    const Moments<Sim::dimension> sums = sim.moments();
    const double total = sums.total_mass;
    double virial = 0;
    double sources = 0;
    double step = max_magnitude<double>;
    for (std::size_t i = 0; i < a.size(); ++i) {
        const double length = detail::pair_length(settings.softening, sim.bodies(), i, i);
        const double mass = sim.bodies().masses()[i];
        virial -=
            mass * a[i].template cast<double>().dot(
                       sim.bodies().positions()[i].template cast<double>() - sums.centre_of_mass);
        sources += mass > 0 ? 1 : 0;
        if (length == 0) continue;
        constexpr double peak = 0.385; // Of r / (1 + r^2)^(3/2).
        // One pass of a body that holds much of the mass decides the energy, so it is resolved
        // better.
        const double given =
            mass > 0 ? (1 + 30 * mass / total) * peak * settings.G * mass / square(length) : 0;
        const double pull = (std::max)(a[i].template cast<double>().norm(), given);
        if (pull > 0)
            step = (std::min)(step, std::sqrt(detail::squared_step(accuracy, length, pull)));
    }
    using Parts = std::array<double, 3>;
    const auto [all_virial, all_sources, least] =
        detail::PlacementOf<decltype(settings.solver)>::merged(
            settings.solver, Parts{virial, sources, step}, [](Parts& whole, const Parts& part) {
                whole = {whole[0] + part[0], whole[1] + part[1], (std::min)(whole[2], part[2])};
            });
    if (least == max_magnitude<double>) return std::nullopt;
    if (all_virial <= 0) return least;
    // A cold cloud shrinks until its own motion or its graininess stops it.
    const double warmth = 2 * sums.kinetic_energy - sums.momentum.dot(sums.centre_of_mass_velocity);
    return least *
           (std::min)(1.0, (std::max)(1.5 * warmth / all_virial, 2 / std::cbrt(all_sources)));
}

} // namespace virial::inline VIRIAL_ISA
