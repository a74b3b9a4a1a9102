#pragma once

#include <virial/core/number.hpp>
#include <virial/simd/pack.hpp>

#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <utility>

namespace virial::detail::inline VIRIAL_ISA {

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

    /// The same disc made thin, as rings that crowd about one radius. They move with it, so that
    /// their sum can be differentiated.
    class Rings {
    public:
        explicit Rings(double radius) : radius_(radius) {
            constexpr double step = 14.0 / count;
            for (std::size_t i = 0; i < count; ++i) {
                const double t = (static_cast<double>(i) + 0.5) * step - 7;
                const double ring = radii_[i] = radius * std::exp(0.02 * std::sinh(t));
                masses_[i] =
                    ring > 40 ? 0 : square(ring) * std::exp(-ring) * 0.02 * std::cosh(t) * step;
            }
        }

        /// At that radius, and a distance from the plane. A ring gives -1 over the
        /// arithmetic-geometric mean of its least and greatest distance.
        [[nodiscard]] double potential(double distance) const {
            using simd::Doubles;
            Doubles sum(0.0);
            for (std::size_t i = 0; i < count; i += Doubles::size) {
                const Doubles ring = Doubles::load_unaligned(&radii_[i]);
                Doubles low =
                    simd::root(square(Doubles(radius_) - ring) + Doubles(square(distance)));
                Doubles high =
                    simd::root(square(Doubles(radius_) + ring) + Doubles(square(distance)));
                for (int round = 0; round < 5; ++round)
                    low = simd::root(low * std::exchange(high, (low + high) * Doubles(0.5)));
                sum += Doubles::load_unaligned(&masses_[i]) / (low + high);
            }
            return -2 * simd::sum_lanes(sum);
        }

    private:
        static constexpr std::size_t count = 96;

        double radius_;
        std::array<double, count> radii_{};
        std::array<double, count> masses_{};
    };

    /// `spherical(r)` is the mass of the other components within r.
    [[nodiscard]] Gradient gradient(double radius, double softening, const auto& spherical) const {
        constexpr double nudge = 0.02;
        Gradient sum{0, 0};
        const Rings inner{radius * (1 - nudge)};
        const Rings middle{radius};
        const Rings outer{radius * (1 + nudge)};
        const auto add = [&](double weight, double z, double other) {
            const double apart = z - other;
            const auto potential = [&](const Rings& rings, double stretch) {
                return rings.potential(std::hypot(apart * (1 + stretch), softening));
            };
            sum.radial += weight * (potential(outer, 0) - potential(inner, 0)) / (2 * nudge);
            // Each of the two layers has half of their virial.
            if (apart != 0)
                sum.vertical +=
                    weight * (potential(middle, nudge) - potential(middle, -nudge)) / (4 * nudge);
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

} // namespace virial::detail::inline VIRIAL_ISA
