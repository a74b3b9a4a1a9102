#pragma once

// Spherical systems with isotropic velocities, drawn from their distribution functions.

#include <virial/core/bodies.hpp>
#include <virial/core/number.hpp>
#include <virial/core/random.hpp>
#include <virial/simd/pack.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <span>
#include <utility>
#include <vector>

namespace virial::detail::inline VIRIAL_ISA {

using Profile = std::vector<double>;

/// `count` radii from `inner` to `outer`, evenly spaced in their logarithm.
inline Profile log_grid(double inner, double outer, std::size_t count) {
    Profile radii(count);
    const double ratio = std::pow(outer / inner, 1 / static_cast<double>(count - 1));
    for (double& radius : radii) radius = std::exchange(inner, inner * ratio);
    return radii;
}

Profile tabulate(const Profile& radii, const auto& function) {
    Profile values(radii.size());
    std::transform(radii.begin(), radii.end(), values.begin(), function);
    return values;
}

/// A place in a table, between two entries.
struct Between {
    std::size_t index;
    double share;

    /// Where a rising table has this value, or else its nearest end.
    static Between find(std::span<const double> table, double value) {
        std::size_t i = 0;
        for (std::size_t span = table.size() - 1; span > 1; span -= span / 2)
            i += table[i + span / 2] <= value ? span / 2 : 0;
        const double width = table[i + 1] - table[i];
        return {i, width > 0 ? std::clamp((value - table[i]) / width, 0.0, 1.0) : 0};
    }
    [[nodiscard]] double of(const Profile& table) const {
        return table[index] + share * (table[index + 1] - table[index]);
    }
};

/// The mass within each radius. Between radii, and within the first, the density is a power law.
inline Profile enclosed_mass(const Profile& radii, const Profile& density) {
    Profile mass(radii.size());
    const auto shell = [&](std::size_t i) {
        return 4 * std::numbers::pi * density[i] * square(radii[i]) * radii[i];
    };
    for (std::size_t i = 1; i < radii.size(); ++i) {
        const double step = std::log(radii[i] / radii[i - 1]);
        const double growth = shell(i) > 0 ? std::log(shell(i) / shell(i - 1)) : -1;
        if (i == 1) mass[0] = shell(0) * step / growth;
        mass[i] =
            mass[i - 1] + step * shell(i - 1) * (growth != 0 ? std::expm1(growth) / growth : 1);
    }
    return mass;
}

/// Minus the potential at each radius, for G = 1, of all the mass within the last.
inline Profile potential_depth(const Profile& radii, const Profile& mass) {
    Profile depth(radii.size(), mass.back() / radii.back());
    for (std::size_t i = radii.size() - 1; i-- > 0;)
        depth[i] = depth[i + 1] + std::sqrt(mass[i] * mass[i + 1] / (radii[i] * radii[i + 1])) *
                                      std::log(radii[i + 1] / radii[i]);
    return depth;
}

/// Eddington's formula: f(E) = 1 / (sqrt(8) pi^2) times the integral of rho''(psi) / sqrt(E - psi)
/// up to E, at each E in `depth`. The density must fade out by the last radius.
inline Profile distribution_function(const Profile& density, const Profile& depth) {
    const std::size_t count = depth.size();
    const auto slope = [&](std::size_t i) {
        return (density[i] - density[i + 1]) / (depth[i] - depth[i + 1]);
    };
    Profile curvature(count);
    for (std::size_t i = 1; i + 1 < count; ++i)
        curvature[i] = 2 * (slope(i - 1) - slope(i)) / (depth[i - 1] - depth[i + 1]);
    curvature[0] = curvature[1];
    // By parts, it is the sum of the roots, each times how much the curvature falls there.
    using simd::Doubles;
    Profile weight(count + Doubles::size);
    for (std::size_t j = 1; j < count; ++j)
        weight[j] = curvature[j - 1] + (j + 1 < count ? -curvature[j + 1] : curvature[j]);
    Profile padded = depth;
    padded.resize(weight.size(), depth.back());
    Profile f(count);
    for (std::size_t i = 0; i + 1 < count; ++i) {
        Doubles sum(0.0);
        for (std::size_t j = i + 1; j < count; j += Doubles::size)
            sum += Doubles::load_unaligned(&weight[j]) *
                   simd::root(Doubles(depth[i]) - Doubles::load_unaligned(&padded[j]));
        f[i] = (std::max)(0.0, simd::sum_lanes(sum)) / (std::sqrt(8.0) * square(std::numbers::pi));
    }
    return f;
}

/// Steps by the golden ratio, which covers 0 to 1 more evenly than chance does.
inline double next_evenly(double share) {
    share += std::numbers::phi - 1;
    return share < 1 ? share : share - 1;
}

/// Draws from tables over the radii, with `f` at the energies `depth`.
class IsotropicSampler {
public:
    IsotropicSampler(Profile radii, Profile mass, Profile depth, Profile f)
        : radii_(std::move(radii)), mass_(std::move(mass)), depth_(std::move(depth)),
          f_(std::move(f)), bounds_(radii_.size()) {
        for (std::size_t n = 1; n < bounds_.size(); ++n) {
            const std::size_t j = bounds_.size() - 1 - n;
            bounds_[n] = bounds_[n - 1] + bound(j) * (depth_[j] - depth_[j + 1]);
        }
    }

    /// Fills the bodies from `begin` to `end` from the inner `fraction` of the mass. They come in
    /// pairs at opposite points, with unrelated velocities, which keeps the centre at the origin.
    void draw(BodyColumns<3, double>& bodies, std::size_t begin, std::size_t end, double fraction,
              double length, double speed, Random& random) const {
        Between place{};
        double enclosed = random.uniform();
        Vector<3> position = Vector<3>::Zero();
        for (std::size_t i = begin; i < end; ++i) {
            if ((i - begin) % 2 == 0) {
                enclosed = next_evenly(enclosed);
                place = Between::find(mass_, fraction * mass_.back() * enclosed);
                position = length * place.of(radii_) * random.direction<3>();
            } else {
                position = -position;
            }
            const double size = speed * draw_speed(place, random);
            const Vector<3> velocity = size * random.direction<3>();
            for (int k = 0; k < 3; ++k) {
                bodies.position[k][i] = position[k];
                bodies.velocity[k][i] = velocity[k];
            }
        }
    }

private:
    /// Of f, in an interval of the table.
    [[nodiscard]] double bound(std::size_t j) const { return (std::max)(f_[j], f_[j + 1]); }

    /// Energies are distributed as f(E) sqrt(psi - E). They are drawn from the bound on f alone, so
    /// that one table serves all radii.
    double draw_speed(const Between& place, Random& random) const {
        const double depth = place.of(depth_);
        const std::span bounds = std::span{bounds_}.first(bounds_.size() - place.index);
        const double total =
            bounds.back() - place.share * (bounds.back() - bounds[bounds.size() - 2]);
        // Only at the very edge, where all are nearly at rest, can so many tries fail.
        for (int tries = 0; tries < 100'000; ++tries) {
            const Between outside_in = Between::find(bounds, total * random.uniform());
            const Between energy{bounds_.size() - 2 - outside_in.index, 1 - outside_in.share};
            const double kinetic = depth - energy.of(depth_);
            if (square(random.uniform() * bound(energy.index)) * (depth - depth_.back()) <
                square(energy.of(f_)) * kinetic)
                return std::sqrt(2 * kinetic);
        }
        return 0;
    }

    Profile radii_;
    Profile mass_;
    Profile depth_;
    Profile f_;
    Profile bounds_; ///< The integral of the bound, from the outermost energy inward.
};

} // namespace virial::detail::inline VIRIAL_ISA
