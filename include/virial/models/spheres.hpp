#pragma once

#include <virial/core/bodies.hpp>
#include <virial/core/error.hpp>
#include <virial/core/number.hpp>
#include <virial/core/random.hpp>
#include <virial/models/frame.hpp>
#include <virial/models/sample.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>

namespace virial {

/// The defaults are N-body units in 3D: G = 1, mass 1 and energy -1/4.
struct PlummerSphere {
    std::size_t count = 1000;
    std::uint64_t seed = 1;
    double mass = 1;
    double radius = 3 * std::numbers::pi / 16; ///< The scale radius.
    double mass_fraction = 0.999;              ///< Bodies are drawn from this inner share.
    double G = 1;
};

/// The settings of `uniform_sphere`.
struct UniformSphere {
    std::size_t count = 1000;
    std::uint64_t seed = 1;
    double mass = 1;
    double radius = 1;
    double virial_ratio = 0; ///< The expected 2 K / |U|. At 0 the bodies start at rest.
    double G = 1;
};

inline namespace VIRIAL_ISA {

/// An isotropic Plummer sphere in equilibrium, in its centre-of-mass frame. In 2D it is the flat
/// system with the same potential in its plane, an isotropic Kuzmin disc.
template <int Dim = 3>
Bodies<Dim> plummer_sphere(const PlummerSphere& model = {}) {
    detail::require_fraction(model.mass_fraction, "the mass fraction");
    Bodies<Dim> bodies = detail::sample<Dim>(model, [&](Body<Dim>& body, Random& random) {
        const double enclosed = model.mass_fraction * random.uniform();
        double r2 = 0; // in scale radii
        double q2 = 0; // the speed, in escape speeds
        if constexpr (Dim == 3) {
            r2 = 1 / std::expm1(-std::log(enclosed) * 2 / 3);
            // q is distributed as q^2 (1 - q^2)^(7/2), which stays below 0.1.
            do q2 = square(random.uniform());
            while (0.1 * random.uniform() > q2 * square(1 - q2) * (1 - q2) * std::sqrt(1 - q2));
        } else {
            r2 = enclosed * (2 - enclosed) / square(1 - enclosed);
            q2 = 1 - std::cbrt(random.uniform()); // q (1 - q^2)^2
        }
        const double escape2 = 2 * model.G * model.mass / (model.radius * std::sqrt(1 + r2));
        body.position = model.radius * std::sqrt(r2) * random.direction<Dim>();
        body.velocity = std::sqrt(q2 * escape2) * random.direction<Dim>();
    });
    move_to_centre_of_mass(bodies);
    return bodies;
}

/// A ball of even density, or a disc in 2D, in its centre-of-mass frame. Velocities are drawn
/// evenly from a ball too.
template <int Dim = 3>
Bodies<Dim> uniform_sphere(const UniformSphere& model = {}) {
    require_valid(model.virial_ratio, Sign::non_negative, "the virial ratio");
    Bodies<Dim> bodies = detail::sample<Dim>(model, [&](Body<Dim>& body, Random& random) {
        const auto in_unit_ball = [&]() -> Vector<Dim> {
            const double r = std::pow(random.uniform(), 1.0 / Dim);
            return r * random.direction<Dim>();
        };
        const double binding =
            (Dim == 3 ? 0.6 : 8 / (3 * std::numbers::pi)) * model.G * model.mass / model.radius;
        body.position = model.radius * in_unit_ball();
        body.velocity = std::sqrt(model.virial_ratio * binding * (Dim + 2) / Dim) * in_unit_ball();
    });
    move_to_centre_of_mass(bodies);
    return bodies;
}

} // namespace VIRIAL_ISA
} // namespace virial
