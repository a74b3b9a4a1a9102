#pragma once

#include <virial/core/bodies.hpp>
#include <virial/core/number.hpp>
#include <virial/core/random.hpp>
#include <virial/models/frame.hpp>
#include <virial/models/orbits.hpp>
#include <virial/models/sample.hpp>
#include <virial/physics/softening.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>

namespace virial {

/// The settings of `cold_disc`.
struct ColdDisc {
    std::size_t count = 1000; ///< With the central body, if there is one.
    std::uint64_t seed = 1;
    double mass = 1; ///< Of the disc alone. At 0 it is made of tracers.
    double radius = 1;
    double central_mass = 0; ///< If positive, the last body has it.
    double softening = 0;    ///< The Plummer length with which the centre attracts.
    double G = 1;
};

inline namespace VIRIAL_ISA {

/// A flat disc on anticlockwise circular orbits, in its centre-of-mass frame. It is a Maclaurin
/// disc, whose surface density is proportional to sqrt(1 - r^2 / R^2) and whose own field is
/// exactly -3 pi G M r / (4 R^3). Being cold, it fragments unless the centre outweighs it.
template <int Dim = 3>
Bodies<Dim> cold_disc(const ColdDisc& model = {}) {
    require_valid(model.central_mass, Sign::non_negative, "the central mass");
    const bool has_centre = model.central_mass > 0 && model.count > 0;
    ColdDisc disc = model;
    if (has_centre) --disc.count;
    Bodies<Dim> bodies = detail::sample<Dim>(disc, [&](Body<Dim>& body, Random& random) {
        const double r = model.radius * std::sqrt(-std::expm1(std::log(random.uniform()) * 2 / 3));
        const double own2 = 0.75 * std::numbers::pi * model.G * model.mass *
                            square(r / model.radius) / model.radius;
        const double speed = std::sqrt(own2 + square(circular_speed(model.central_mass, r, model.G,
                                                                    Plummer{model.softening})));
        const Vector<2> outward = random.direction<2>();
        body.position = r * detail::in_plane<Dim>(outward[0], outward[1]);
        body.velocity = speed * detail::in_plane<Dim>(-outward[1], outward[0]);
    });
    if (has_centre) bodies.add({.mass = model.central_mass});
    move_to_centre_of_mass(bodies);
    return bodies;
}

} // namespace VIRIAL_ISA
} // namespace virial
