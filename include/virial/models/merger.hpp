#pragma once

#include <virial/core/bodies.hpp>
#include <virial/core/number.hpp>
#include <virial/diagnostics/moments.hpp>
#include <virial/models/elements.hpp>
#include <virial/models/frame.hpp>
#include <virial/models/galaxy.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <utility>

namespace virial {

/// How a galaxy's z axis is turned from that of the orbit, in radians: by `inclination` about x,
/// and then by `azimuth` about z. Inclination 0 is prograde, and pi retrograde.
struct Spin {
    double inclination = 0;
    double azimuth = 0;
};

/// The Kepler orbit of two galaxies, taken as points. It is anticlockwise about z, and at the
/// pericentre the second galaxy would lie along +x from the first.
struct Encounter {
    double pericentre = 4;
    double eccentricity = 1;
    double separation = 60; ///< At the start. An ellipse that is smaller starts at its apocentre.
    Spin first{};
    Spin second{std::numbers::pi / 3, 0};
};

/// The settings of `merger`.
struct Merger {
    Galaxy galaxy{}; ///< The larger one. Its count is that of both.
    /// Of the two masses, either way round. The smaller galaxy has the same surface density.
    double mass_ratio = 1;
    Encounter orbit{}; ///< Lengths are in scale lengths of the larger disc.
};

inline namespace VIRIAL_ISA {

/// Two systems on their way to meet, in the centre-of-mass frame. The second gets new ids.
inline Bodies<3> merger(Bodies<3> first, Bodies<3> second, const Encounter& orbit, double G = 1) {
    require_valid(orbit.pericentre, Sign::positive, "the pericentre");
    require_valid(orbit.eccentricity, Sign::non_negative, "the eccentricity");
    require_valid(orbit.separation, Sign::positive, "the separation");
    if (orbit.separation < orbit.pericentre)
        fail("the separation ", orbit.separation, " is less than the pericentre ",
             orbit.pericentre);
    const double e = orbit.eccentricity;
    const double cosine = e > 0 ? (orbit.pericentre * (1 + e) / orbit.separation - 1) / e : -1;
    const double mass = total_mass(first) + total_mass(second);
    const Orbit state = to_state({.eccentricity = e,
                                  .true_anomaly = -std::acos(std::clamp(cosine, -1.0, 1.0)),
                                  .pericentre = orbit.pericentre},
                                 G * mass);
    const auto place = [&](Bodies<3>& bodies, const Spin& spin, double share) {
        require_valid(spin.inclination, Sign::any, "the inclination of a spin");
        require_valid(spin.azimuth, Sign::any, "the azimuth of a spin");
        move_to_centre_of_mass(bodies);
        Eigen::Matrix3d turn;
        for (int k = 0; k < 3; ++k)
            turn.col(k) = detail::turned(Vector<3>::Unit(k), 0, spin.inclination, spin.azimuth);
        for (auto* vectors : {&detail::Motion::position(bodies), &detail::Motion::velocity(bodies)})
            for (std::size_t i = 0; i < bodies.size(); ++i) {
                const Vector<3> from = vectors->view()[i];
                for (int k = 0; k < 3; ++k) (*vectors)[k][i] = turn.row(k).dot(from);
            }
        shift(bodies, share * state.position, share * state.velocity);
    };
    place(first, orbit.first, -total_mass(second) / mass);
    place(second, orbit.second, total_mass(first) / mass);
    first.append(second);
    return first;
}

/// The bodies of the larger galaxy come first. Those of both have about the same masses.
inline Bodies<3> merger(const Merger& model = {}) {
    require_valid(model.mass_ratio, Sign::positive, "the mass ratio");
    model.galaxy.validate();
    const double ratio = (std::min)(model.mass_ratio, 1 / model.mass_ratio);
    Galaxy greater = model.galaxy;
    Galaxy lesser = model.galaxy;
    lesser.count = static_cast<std::size_t>(
        std::llround(static_cast<double>(greater.count) * ratio / (1 + ratio)));
    greater.count -= lesser.count;
    if (lesser.count < 3 || greater.count < 3)
        fail("each galaxy of a merger needs at least 3 bodies, but a count of ", model.galaxy.count,
             " gives them ", greater.count, " and ", lesser.count);
    lesser.seed = Random{greater.seed}.bits();
    lesser.mass *= ratio;
    lesser.radius *= std::sqrt(ratio);
    Encounter orbit = model.orbit;
    orbit.pericentre *= greater.radius;
    orbit.separation *= greater.radius;
    return merger(galaxy(greater), galaxy(lesser), orbit, greater.G);
}

} // namespace VIRIAL_ISA
} // namespace virial
