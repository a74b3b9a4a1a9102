#pragma once

#include <virial/core/bodies.hpp>
#include <virial/core/number.hpp>
#include <virial/core/random.hpp>
#include <virial/models/equilibrium.hpp>
#include <virial/models/frame.hpp>
#include <virial/models/sample.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <utility>

namespace virial {

/// The density is proportional to 1 / (r (r + radius)^3). The defaults are near N-body units.
struct HernquistSphere {
    std::size_t count = 1000;
    std::uint64_t seed = 1;
    double mass = 1; ///< Of the bodies. The sphere that they are drawn from is heavier.
    double radius = 1.0 / 3;
    double mass_fraction = 0.995; ///< Bodies are drawn from this inner share.
    double G = 1;
};

/// The lowered isothermal sphere. The defaults are N-body units.
struct KingSphere {
    std::size_t count = 1000;
    std::uint64_t seed = 1;
    double mass = 1;
    double radius = 1; ///< The virial radius, G M^2 / (2 |U|).
    double depth = 6;  ///< W0, the central potential over sigma^2. From 0.1 to 16.
    double G = 1;
};

namespace detail::inline VIRIAL_ISA {

inline double hernquist_density(double x) {
    return 1 / (2 * std::numbers::pi * x * square(1 + x) * (1 + x));
}

/// With unit mass and radius, and G = 1.
inline IsotropicSampler hernquist_sampler() {
    const Profile radii = log_grid(1e-5, 1e6, 1300);
    const Profile depth = tabulate(radii, [](double x) { return 1 / (1 + x); });
    return {radii, tabulate(radii, [](double x) { return square(x / (1 + x)); }), depth,
            distribution_function(tabulate(radii, hernquist_density), depth)};
}

/// With sigma = 1 and G = 1, from the centre to the tidal radius.
struct KingProfile {
    Profile radii;
    Profile mass;
    Profile depth;
    double binding = 0; ///< |U|

    explicit KingProfile(double w0) {
        // The sum of 2^n w^(n + 1/2) / (2n + 1)!! from n = 2 on, which has no cancellation.
        const auto density = [](double w) {
            double sum = 0;
            double term = w > 0 ? w * w * std::sqrt(w) : 0;
            for (int n = 3; term > 1e-17 * sum; ++n) {
                sum += term;
                term *= w * (1 / (n + 0.5));
            }
            return sum;
        };
        const double central = density(w0);
        // The rates of the depth, the mass and |U| in ln r, for a density of 3 / (4 pi) at the
        // centre.
        const auto rates = [&](double log_r, const Vector<3>& y) -> Vector<3> {
            const double r = std::exp(log_r);
            const double shell = 3 * r * r * r * density(y[0]) / central;
            return {-y[1] / r, shell, y[1] * shell / r};
        };
        constexpr double h = 0.015;
        const double inner = 1e-3 * std::sqrt((std::min)(w0, 1.0));
        Vector<3> y{w0 - square(inner) / 2, std::pow(inner, 3), 0};
        for (double t = std::log(inner); depth.empty() || depth.back() > 0; t += h) {
            radii.push_back(std::exp(t));
            depth.push_back(y[0]);
            mass.push_back(y[1]);
            const Vector<3> k1 = rates(t, y);
            const Vector<3> k2 = rates(t + h / 2, y + h / 2 * k1);
            const Vector<3> k3 = rates(t + h / 2, y + h / 2 * k2);
            y += h / 6 * (k1 + 2 * k2 + 2 * k3 + rates(t + h, y + h * k3));
        }
        const double before = depth[depth.size() - 2];
        radii.back() = Between{radii.size() - 2, before / (before - depth.back())}.of(radii);
        depth.back() = 0;
        binding = y[2];
    }
};

Bodies<3> sample_sphere(const auto& model, const IsotropicSampler& sampler, double fraction,
                        double length, double speed) {
    BodyColumns<3, double> columns;
    columns.resize(model.count);
    std::fill_n(columns.mass.data(), model.count, model.mass / static_cast<double>(model.count));
    Random random{model.seed};
    sampler.draw(columns, 0, model.count, fraction, length, speed, random);
    Bodies<3> bodies{std::move(columns)};
    move_to_centre_of_mass(bodies);
    return bodies;
}

} // namespace detail::inline VIRIAL_ISA

inline namespace VIRIAL_ISA {

/// An isotropic Hernquist sphere in equilibrium, in its centre-of-mass frame.
inline Bodies<3> hernquist_sphere(const HernquistSphere& model = {}) {
    detail::validate_model(model);
    detail::require_fraction(model.mass_fraction, "the mass fraction");
    static const detail::IsotropicSampler sampler = detail::hernquist_sampler();
    return detail::sample_sphere(
        model, sampler, model.mass_fraction, model.radius,
        std::sqrt(model.G * model.mass / (model.mass_fraction * model.radius)));
}

/// A King sphere in equilibrium, in its centre-of-mass frame.
inline Bodies<3> king_sphere(const KingSphere& model = {}) {
    detail::validate_model(model);
    require_valid(model.depth, Sign::positive, "the depth W0");
    if (model.depth < 0.1 || model.depth > 16)
        fail("the depth W0 must be from 0.1 to 16, but is ", model.depth);
    const detail::KingProfile king{model.depth};
    const double length = model.radius * 2 * king.binding / square(king.mass.back());
    return detail::sample_sphere(
        model,
        {king.radii, king.mass, king.depth,
         detail::tabulate(king.depth, [](double w) { return std::expm1(w); })},
        1, length, std::sqrt(model.G * model.mass / (king.mass.back() * length)));
}

} // namespace VIRIAL_ISA
} // namespace virial
