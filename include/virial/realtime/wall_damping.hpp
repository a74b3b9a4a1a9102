#pragma once

#include <virial/core/number.hpp>
#include <virial/forces/soft_wall.hpp>

#include <cmath>
#include <cstddef>

namespace virial {

/// Slows the bodies that move outward beyond a wall, over the step that a simulation has just
/// taken. The radial velocity relative to the centre decays at `rate` (r - radius) / radius, and
/// the body at the centre takes the impulse. Calls `hit(index, speed before)` for each, and returns
/// the energy that it removed.
template <class Sim>
    requires Dimension<Sim::dimension>
double damp_at_wall(Sim& simulation, const SoftWall& wall, double rate, const auto& hit) {
    using Real = typename Sim::Scalar;
    using Direction = Vector<Sim::dimension>;
    require_valid(rate, Sign::non_negative, "the damping rate");
    const auto& bodies = simulation.bodies();
    const std::size_t centre = wall.centre_in(bodies);
    const double dt = simulation.settings().dt;
    double removed = 0;
    simulation.change_velocities([&](const VectorView<Sim::dimension, Real>& v) {
        wall.for_each_outside(bodies, [&](std::size_t i, const Direction& outward, double depth) {
            const double radial = (v[i] - v[centre]).template cast<double>().dot(outward);
            if (radial * dt <= 0 || simulation.is_pinned(bodies.id(i))) return;
            hit(i, std::abs(radial));
            const double change = radial * std::expm1(-rate * depth / wall.radius * std::abs(dt));
            const double mass = bodies.masses()[i];
            const double recoil =
                simulation.is_pinned(wall.centre) ? 0 : mass / (mass + bodies.masses()[centre]);
            v.add(i, ((1 - recoil) * change * outward).template cast<Real>());
            v.add(centre, (-recoil * change * outward).template cast<Real>());
            removed -= mass * (1 - recoil) * change * (radial + change / 2);
        });
    });
    return removed;
}

} // namespace virial
