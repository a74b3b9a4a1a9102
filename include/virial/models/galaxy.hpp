#pragma once

#include <virial/core/bodies.hpp>
#include <virial/core/number.hpp>
#include <virial/core/random.hpp>
#include <virial/models/disc_field.hpp>
#include <virial/models/equilibrium.hpp>
#include <virial/models/frame.hpp>
#include <virial/models/hernquist_king.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <numeric>
#include <span>
#include <utility>

namespace virial {

/// A warm exponential disc, with a bulge and a halo that are Hernquist spheres.
struct Galaxy {
    std::size_t count = 20'000;
    std::uint64_t seed = 1;
    double mass = 1;   ///< Of the disc.
    double radius = 1; ///< The disc's scale length.

    // These are in units of the two above.
    double height = 0.2; ///< The density goes as sech^2(z / height).
    double bulge_mass = 0.25;
    double bulge_radius = 0.25;
    double halo_mass = 20;
    double halo_radius = 8;
    double edge = 60; ///< Both spheres fade as exp(-(r / edge)^2).

    double toomre_q = 1.5;
    double softening = 0;    ///< The Plummer length of the run, which weakens the disc's own pull.
    double halo_share = 0.5; ///< Of the bodies. The disc and the bulge divide the rest by mass.
    double G = 1;

    void validate() const {
        detail::validate_model(*this);
        require_valid(mass, Sign::positive, "the disc's mass");
        require_valid(bulge_mass, Sign::non_negative, "the bulge's mass");
        require_valid(halo_mass, Sign::non_negative, "the halo's mass");
        require_valid(toomre_q, Sign::non_negative, "Toomre's Q");
        require_valid(softening, Sign::non_negative, "the softening length");
        detail::require_fraction(halo_share, "the halo's share of the bodies");
        for (const auto& [length, name] : {std::pair{height, "the disc's height"},
                                           {bulge_radius, "the bulge's radius"},
                                           {halo_radius, "the halo's radius"},
                                           {edge, "the edge"}})
            if (!is_valid(length) || length < 1e-3 || length > 1e3)
                fail(name, " must be from 0.001 to 1000 scale lengths, but is ", length);
        if (count < 3) fail("a galaxy needs at least 3 bodies, but has ", count);
    }
};

namespace detail::inline VIRIAL_ISA {

/// A galaxy in units of its disc, with G = 1.
class GalaxyBuilder {
public:
    explicit GalaxyBuilder(const Galaxy& model)
        : model_(model), disc_{model.height},
          speed_(std::sqrt(model.G * model.mass / model.radius)),
          radii_(log_grid(1e-3 * (std::min)({1.0, model.bulge_radius, model.halo_radius}),
                          5 * (std::max)(model.edge, 4.0), 900)),
          bulge_(sphere(model.bulge_radius)), halo_(sphere(model.halo_radius)),
          random_(model.seed) {
        Profile mass(radii_.size());
        for (std::size_t i = 0; i < mass.size(); ++i)
            mass[i] = model.bulge_mass * bulge_.mass[i] + model.halo_mass * halo_.mass[i];
        sphere_mass_ = mass;
        for (std::size_t i = 0; i < mass.size(); ++i)
            mass[i] += ExponentialDisc::enclosed(radii_[i]);
        depth_ = potential_depth(radii_, mass);
    }

    BodyColumns<3, double> build() {
        const auto part = [](std::size_t of, double share, std::size_t spare) {
            return share > 0 ? std::clamp(static_cast<std::size_t>(
                                              std::llround(static_cast<double>(of) * share)),
                                          std::size_t{1}, of - spare)
                             : 0;
        };
        const std::size_t halo =
            part(model_.count, model_.halo_mass > 0 ? model_.halo_share : 0, 2);
        const std::size_t disc_end =
            model_.count -
            part(model_.count - halo, model_.bulge_mass / (1 + model_.bulge_mass), 1);
        bodies_.resize(model_.count);
        add_sphere(0, halo, Component::halo, model_.halo_mass, halo_);
        add_disc(halo, disc_end);
        add_sphere(disc_end, model_.count, Component::bulge, model_.bulge_mass, bulge_);
        return std::move(bodies_);
    }

private:
    struct Sphere {
        Profile density;
        Profile mass; ///< As a share.
    };

    [[nodiscard]] Sphere sphere(double radius) const {
        Sphere result{tabulate(radii_,
                               [&](double r) {
                                   return hernquist_density(r / radius) *
                                          std::exp(-square(r / model_.edge));
                               }),
                      {}};
        result.mass = enclosed_mass(radii_, result.density);
        for (const double total = result.mass.back(); double& mass : result.mass) mass /= total;
        return result;
    }

    /// Each component is set at rest by itself, so that none drifts through the others.
    void finish(std::size_t begin, std::size_t end, Component component, double mass) {
        const auto count = static_cast<double>(end - begin);
        bodies_.label(begin, end, component);
        std::fill(&bodies_.mass[begin], bodies_.mass.data() + end, model_.mass * mass / count);
        for (int k = 0; k < 3; ++k) {
            const std::span v{&bodies_.velocity[k][begin], end - begin};
            for (const double mean = std::accumulate(v.begin(), v.end(), 0.0) / count;
                 double& part : v)
                part -= mean;
        }
    }

    /// In the potential of all components, with the disc's mass spread over spheres.
    void add_sphere(std::size_t begin, std::size_t end, Component component, double mass,
                    const Sphere& own) {
        if (begin == end) return;
        IsotropicSampler{radii_, own.mass, depth_, distribution_function(own.density, depth_)}.draw(
            bodies_, begin, end, 1, model_.radius, speed_, random_);
        finish(begin, end, component, mass);
    }

    /// The moments of the disc's velocities, by the Jeans equations and the epicycle approximation.
    struct Moments {
        Profile radii = log_grid(0.02, 25, 40);
        Profile rotation;
        Profile radial;
        Profile azimuthal;
        Profile vertical;
    };

    [[nodiscard]] Moments disc_moments() const {
        Moments disc;
        const Profile& radii = disc.radii;
        const std::size_t count = radii.size();
        Profile circular2;
        for (const double radius : radii) {
            const Gradient own =
                disc_.gradient(radius, model_.softening / model_.radius,
                               [&](double r) { return Between::find(radii_, r).of(sphere_mass_); });
            circular2.push_back(own.radial);
            disc.vertical.push_back(std::sqrt(own.vertical));
        }
        const auto slope = [&](const Profile& values, std::size_t i) {
            const std::size_t low = i > 0 ? i - 1 : i;
            const std::size_t high = (std::min)(i + 1, count - 1);
            return values[low] > 0
                       ? std::log(values[high] / values[low]) / std::log(radii[high] / radii[low])
                       : 0;
        };
        Profile flattening; // kappa^2 / (4 Omega^2)
        for (std::size_t i = 0; i < count; ++i) {
            flattening.push_back(std::clamp(0.5 + slope(circular2, i) / 4, 0.25, 1.0));
            const double kappa = 2 * std::sqrt(flattening[i] * circular2[i]) / radii[i];
            // Near the centre, Q alone could ask for more motion than the potential holds.
            disc.radial.push_back((std::min)(model_.toomre_q * 3.36 *
                                                 ExponentialDisc::surface_density(radii[i]) / kappa,
                                             1.5 * disc.vertical[i] + std::sqrt(circular2[i]) / 2));
        }
        for (std::size_t i = 0; i < count; ++i) {
            const double radial2 = square(disc.radial[i]);
            const double mean2 =
                (std::max)(0.0,
                           circular2[i] + radial2 * (1 - radii[i] + 2 * slope(disc.radial, i)));
            const double spread2 = (std::min)(mean2, flattening[i] * radial2);
            disc.azimuthal.push_back(std::sqrt(spread2));
            disc.rotation.push_back(std::sqrt(mean2 - spread2));
        }
        return disc;
    }

    void add_disc(std::size_t begin, std::size_t end) {
        const Moments disc = disc_moments();
        double radius = 0;
        double z = 0;
        Vector<2> outward = Vector<2>::Zero();
        for (std::size_t i = begin; i < end; ++i) {
            // In opposite pairs, as the spheres are.
            if ((i - begin) % 2 == 0) {
                radius = -std::log(random_.uniform());
                radius -= std::log(random_.uniform());
                z = model_.height * std::atanh(2 * random_.uniform() - 1);
                outward = random_.direction<2>();
            } else {
                z = -z;
                outward = -outward;
            }
            const Between place = Between::find(disc.radii, radius);
            const double radial = place.of(disc.radial) * random_.normal();
            const double around =
                place.of(disc.rotation) + place.of(disc.azimuthal) * random_.normal();
            const Vector<3> x{radius * outward.x(), radius * outward.y(), z};
            const Vector<3> v{radial * outward.x() - around * outward.y(),
                              radial * outward.y() + around * outward.x(),
                              place.of(disc.vertical) * random_.normal()};
            for (int k = 0; k < 3; ++k) {
                bodies_.position[k][i] = model_.radius * x[k];
                bodies_.velocity[k][i] = speed_ * v[k];
            }
        }
        finish(begin, end, Component::disc, 1);
    }

    Galaxy model_;
    ExponentialDisc disc_;
    double speed_;
    Profile radii_;
    Sphere bulge_;
    Sphere halo_;
    Profile sphere_mass_;
    Profile depth_;
    Random random_;
    BodyColumns<3, double> bodies_;
};

} // namespace detail::inline VIRIAL_ISA

inline namespace VIRIAL_ISA {

/// A galaxy near equilibrium, in its centre-of-mass frame: the halo's bodies, the disc's and the
/// bulge's. The disc turns anticlockwise about z.
inline Bodies<3> galaxy(const Galaxy& model = {}) {
    model.validate();
    Bodies<3> bodies{detail::GalaxyBuilder{model}.build()};
    move_to_centre_of_mass(bodies);
    return bodies;
}

} // namespace VIRIAL_ISA
} // namespace virial
