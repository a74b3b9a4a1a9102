#pragma once

#include <virial/core/bodies.hpp>
#include <virial/diagnostics/moments.hpp>
#include <virial/models/frame.hpp>
#include <virial/models/orbits.hpp>
#include <virial/physics/softening.hpp>

#include <array>
#include <cmath>

namespace virial::inline VIRIAL_ISA {

/// A star and 13 orbiters on nearly circular orbits under `RadiusPlummer`, with the total momentum
/// zeroed. The figures are those of yoyonel/suckless-ogl. In 2D all go anticlockwise.
template <int Dim = 3>
Bodies<Dim> star_system(double G = 1) {
    struct Orbiter {
        double mass;
        double radius;
        Vector<3> position;
        Vector<3> heading;
        double orbit; ///< The radius of the circular orbit whose speed it takes,
        double share; ///< and how much of that speed.
    };
    const std::array<Orbiter, 13> orbiters{{{0.3, 0.3, {3, 0, 0}, {0, 1, 0}, 3, 1},
                                            {1.5, 0.5, {0, 5, 0.5}, {-1, 0, 0}, 5, 1},
                                            {2, 0.6, {0, -1, 7}, {1, 0, 0}, 7, 1},
                                            {4, 0.8, {-10, 0, 1.5}, {0, -1, 0}, 10, 1},
                                            {0.5, 0.4, {8, 2, 2}, {0, 1, -0.3}, 8, 0.85},
                                            {0.5, 0.35, {-3, 11, -2}, {0.5, 0, 0.6}, 11, 0.85},
                                            {0.6, 0.35, {4, 0.5, 0}, {0, 0, 1}, 4, 1},
                                            {1.8, 0.55, {0, -10, 2}, {1, 0, 0}, 10, 0.95},
                                            {0.4, 0.3, {0, 0, -3.5}, {0, 1, 0}, 3.5, 1},
                                            {3, 0.65, {9, -2, 0}, {0, 1, 0}, 9, 1},
                                            {0.4, 0.3, {11, 2, -3}, {-0.4, 0, 0.7}, 11, 0.92},
                                            {1.2, 0.45, {-6, 0, -1}, {0, 1, 0}, 6, 1},
                                            {2.5, 0.5, {-12, -2, 1}, {0.3, 0.7, 0}, 12, 0.95}}};
    const Body<Dim> star{.mass = 100, .radius = 1.5};
    Bodies<Dim> bodies{star};
    for (Orbiter orbiter : orbiters) {
        if constexpr (Dim == 2) {
            const double angle = 2.4 * static_cast<double>(bodies.size()); // Near the golden angle.
            orbiter.position = orbiter.orbit * Vector<3>{std::cos(angle), std::sin(angle), 0};
            orbiter.heading = {-std::sin(angle), std::cos(angle), 0};
        }
        const double speed =
            orbiter.share * circular_speed(star.mass, orbiter.orbit, G, RadiusPlummer{},
                                           star.radius, orbiter.radius);
        bodies.add({.mass = orbiter.mass,
                    .position = orbiter.position.template head<Dim>(),
                    .velocity = speed * orbiter.heading.normalized().template head<Dim>(),
                    .radius = orbiter.radius});
    }
    shift(bodies, Vector<Dim>::Zero(), -moments(bodies).centre_of_mass_velocity);
    return bodies;
}

} // namespace virial::inline VIRIAL_ISA
