#pragma once

#include <virial/core/bodies.hpp>
#include <virial/core/vector.hpp>
#include <virial/diagnostics/moments.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace virial::inline VIRIAL_ISA {

/// Adds the same offset to every position, and the same velocity to every velocity.
template <int Dim, Precision Real>
void shift(Bodies<Dim, Real>& bodies, const std::type_identity_t<Vector<Dim>>& offset,
           const std::type_identity_t<Vector<Dim>>& velocity = Vector<Dim>::Zero()) {
    const auto for_values = [&](const auto& visit) {
        for (int k = 0; k < Dim; ++k)
            for (std::size_t i = 0; i < bodies.size(); ++i) {
                visit(detail::Motion::position(bodies)[k][i], offset[k]);
                visit(detail::Motion::velocity(bodies)[k][i], velocity[k]);
            }
    };
    for_values([](Real value, double by) {
        require_valid<Real>(value + by, Sign::any, "a shifted position or velocity");
    });
    for_values([](Real& value, double by) { value = static_cast<Real>(value + by); });
}

/// Puts the centre of mass at rest at the origin. Do this once, when a system is set up.
template <int Dim, Precision Real>
void move_to_centre_of_mass(Bodies<Dim, Real>& bodies) {
    const Moments<Dim> sums = moments(bodies);
    shift(bodies, -sums.centre_of_mass, -sums.centre_of_mass_velocity);
}

} // namespace virial::inline VIRIAL_ISA
