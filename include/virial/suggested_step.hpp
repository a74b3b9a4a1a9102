#pragma once

#include <virial/integrators/step_criterion.hpp>
#include <virial/simulation.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>

namespace virial::inline VIRIAL_ISA {

/// A fixed step for a softened system: `accuracy` times the least sqrt(softening length /
/// acceleration). The acceleration is a body's own, or the most that it can give another, since
/// bodies that are now apart may meet. There is none without softening, or without any force.
template <class Sim>
    requires Dimension<Sim::dimension>
std::optional<double> suggested_step(Sim& sim, double accuracy = 0.2) {
    require_valid(accuracy, Sign::positive, "the accuracy of the step");
    const auto settings = sim.settings();
    const auto a = sim.accelerations();
    const double total = total_mass(sim.bodies());
    std::optional<double> step;
    for (std::size_t i = 0; i < a.size(); ++i) {
        const double length = detail::pair_length(settings.softening, sim.bodies(), i, i);
        if (length == 0) continue;
        constexpr double peak = 0.385; // Of r / (1 + r^2)^(3/2).
        // One pass of a body that holds much of the mass decides the energy, so it is resolved
        // better.
        const double mass = sim.bodies().masses()[i];
        const double given =
            mass > 0 ? (1 + 30 * mass / total) * peak * settings.G * mass / square(length) : 0;
        const double pull = (std::max)(a[i].template cast<double>().norm(), given);
        if (pull > 0)
            step = (std::min)(step.value_or(max_magnitude<double>),
                              detail::step_for(accuracy, length, pull));
    }
    return step;
}

} // namespace virial::inline VIRIAL_ISA
