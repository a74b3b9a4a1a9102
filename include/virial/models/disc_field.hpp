#pragma once

#include <virial/core/number.hpp>

#include <cmath>
#include <cstddef>
#include <numbers>

namespace virial::detail {

/// R dPhi/dR and z dPhi/dz, averaged over the disc's thickness: the squares of the circular speed
/// and of the vertical dispersion.
struct Gradient {
    double radial;
    double vertical;
};

/// A disc of unit mass and scale length, with the density exp(-R) sech^2(z / height). G is 1.
struct ExponentialDisc {
    double height;

    /// The heights of the upper half's layers of equal mass. Their mean is the disc's own, ln 2.
    static constexpr std::size_t layers = 6;
    [[nodiscard]] double layer(std::size_t i) const {
        const auto integral = [](double u) {
            return ((1 + u) * std::log1p(u) + (u < 1 ? (1 - u) * std::log1p(-u) : 0)) / 2;
        };
        const auto edge = static_cast<double>(i);
        return height * layers * (integral((edge + 1) / layers) - integral(edge / layers));
    }

    static double surface_density(double radius) {
        return std::exp(-radius) / (2 * std::numbers::pi);
    }
    static double enclosed(double radius) {
        return radius < 1e-3 ? square(radius) * (0.5 - radius / 3)
                             : -std::expm1(-radius) - radius * std::exp(-radius);
    }

    /// The potential of the same disc made thin, at a radius and a distance from its plane. A ring
    /// gives -1 over the arithmetic-geometric mean of its least and greatest distance.
    static double thin_potential(double radius, double distance) {
        // The rings crowd about the radius and move with it, so that the sum can be differentiated.
        constexpr int rings = 48;
        constexpr double step = 7.0 / rings;
        double sum = 0;
        for (int i = -rings; i < rings; ++i) {
            const double t = (i + 0.5) * step;
            const double ring = radius * std::exp(0.02 * std::sinh(t));
            if (ring > 40) break;
            double low = std::sqrt(square(radius - ring) + square(distance));
            double high = std::sqrt(square(radius + ring) + square(distance));
            while (high - low > 1e-4 * high) {
                const double product = low * high;
                high = (low + high) / 2;
                low = std::sqrt(product);
            }
            sum -= square(ring) * std::exp(-ring) * 0.02 * std::cosh(t) * step * 2 / (low + high);
        }
        return sum;
    }

    /// `spherical(r)` is the mass of the other components within r.
    [[nodiscard]] Gradient gradient(double radius, double softening, const auto& spherical) const {
        constexpr double nudge = 0.02;
        Gradient sum{0, 0};
        const auto add = [&](double weight, double z, double other) {
            const double apart = z - other;
            const auto potential = [&](double outward, double stretch) {
                return thin_potential(radius * (1 + outward),
                                      std::hypot(apart * (1 + stretch), softening));
            };
            sum.radial += weight * (potential(nudge, 0) - potential(-nudge, 0)) / (2 * nudge);
            // Each of the two layers has half of their virial.
            if (apart != 0)
                sum.vertical += weight * (potential(0, nudge) - potential(0, -nudge)) / (4 * nudge);
        };
        for (std::size_t i = 0; i < layers; ++i) {
            const double z = layer(i);
            const double r = std::hypot(radius, z);
            sum.radial += spherical(r) * square(radius / r) / (r * layers);
            sum.vertical += spherical(r) * square(z / r) / (r * layers);
            for (std::size_t j = 0; j <= i; ++j)
                for (const double side : {-1.0, 1.0})
                    add((j < i ? 1 : 0.5) / (layers * layers), z, side * layer(j));
        }
        return sum;
    }
};

} // namespace virial::detail
