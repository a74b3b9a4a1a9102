#pragma once

#include <virial/core/bodies.hpp>
#include <virial/core/error.hpp>
#include <virial/core/number.hpp>
#include <virial/core/policy.hpp>
#include <virial/core/vector.hpp>
#include <virial/models/elements.hpp>
#include <virial/physics/softening.hpp>

#include <cmath>
#include <numbers>

namespace virial {
namespace detail {

template <int Dim>
Vector<Dim> in_plane(double x, double y) {
    Vector<Dim> vector = Vector<Dim>::Zero();
    vector[0] = x;
    vector[1] = y;
    return vector;
}

} // namespace detail

/// The speed of a tracer that circles a softened mass. The sizes are those that the policy reads.
template <SofteningPolicy Softening = Plummer>
double circular_speed(double mass, double distance, double G = 1, const Softening& softening = {},
                      double size = 0, double other_size = 0) {
    require_valid(mass, Sign::non_negative, "the mass");
    require_valid(distance, Sign::positive, "the distance");
    require_valid(G, Sign::non_negative, "G");
    detail::validate(softening);
    const double length = softening.pair_length(size, other_size);
    return distance *
           std::sqrt(G * mass *
                     softening.kernel(square(distance), length, simd::ExactRoot{}).force);
}

/// The settings of `kepler_pair`.
struct KeplerPair {
    double primary_mass = 1;
    double secondary_mass = 1e-3;
    double semi_major_axis = 1;
    double eccentricity = 0;
    double G = 1;

    [[nodiscard]] double period() const {
        return Elements{semi_major_axis}.period(G * (primary_mass + secondary_mass));
    }
};

/// Two unsoftened bodies at apocentre on the x axis, going anticlockwise about the origin.
template <int Dim = 3>
Bodies<Dim> kepler_pair(const KeplerPair& orbit = {}) {
    require_valid(orbit.primary_mass, Sign::positive, "the primary's mass");
    require_valid(orbit.secondary_mass, Sign::non_negative, "the secondary's mass");
    require_valid(orbit.semi_major_axis, Sign::positive, "the semi-major axis");
    require_valid(orbit.eccentricity, Sign::non_negative, "the eccentricity");
    if (orbit.eccentricity >= 1)
        fail("the eccentricity must be below 1, but is ", orbit.eccentricity);
    const double mass = orbit.primary_mass + orbit.secondary_mass;
    const double distance = orbit.semi_major_axis * (1 + orbit.eccentricity);
    const double speed =
        circular_speed(mass, distance, orbit.G) * std::sqrt(1 - orbit.eccentricity);
    const auto body = [&](double own_mass, double share) {
        return Body<Dim>{own_mass, detail::in_plane<Dim>(share * distance, 0),
                         detail::in_plane<Dim>(0, share * speed)};
    };
    return {body(orbit.primary_mass, -orbit.secondary_mass / mass),
            body(orbit.secondary_mass, orbit.primary_mass / mass)};
}

inline constexpr double figure_eight_period = 6.32591398;

/// Three unit masses that chase one another along an 8, for G = 1 (Chenciner and Montgomery 2000,
/// with Simo's values).
template <int Dim = 3>
Bodies<Dim> figure_eight() {
    const Vector<Dim> x = detail::in_plane<Dim>(0.97000436, -0.24308753);
    const Vector<Dim> v = detail::in_plane<Dim>(0.466203685, 0.43236573);
    return {{1, x, v}, {1, -x, v}, {1, Vector<Dim>::Zero(), -2 * v}};
}

/// Burrau's problem: masses 3, 4 and 5 at rest on a right triangle, each opposite the side of its
/// own length. For G = 1, the lightest is thrown out at about t = 60.
template <int Dim = 3>
Bodies<Dim> pythagorean() {
    using detail::in_plane;
    return {{3, in_plane<Dim>(1, 3)}, {4, in_plane<Dim>(-2, -1)}, {5, in_plane<Dim>(1, -1)}};
}

} // namespace virial
