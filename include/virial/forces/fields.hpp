#pragma once

// Fixed fields, as extra forces. They take no reaction, so momentum is not kept. In 2D they act as
// in their plane z = 0.

#include <virial/core/archive.hpp>
#include <virial/core/number.hpp>
#include <virial/core/summation.hpp>
#include <virial/core/vector.hpp>
#include <virial/forces/extra_force.hpp>

#include <cmath>
#include <cstddef>
#include <string_view>

namespace virial {
namespace detail {

/// For G = 1. The acceleration is -(across x, across y, along z).
struct FieldValue {
    double potential;
    double across;
    double along;
};

/// Calls `visit(index, offset from the centre, value)` for each body.
template <int Dim, Precision Real>
void for_field(const auto field, const Bodies<Dim, Real>& bodies, const auto& visit) {
    const auto x = bodies.positions();
    for (std::size_t i = 0; i < bodies.size(); ++i) {
        const Vector<3> d =
            Vector<3>{x(i, 0), x(i, 1), Dim == 3 ? x(i, Dim - 1) : 0} - field.centre;
        visit(i, d, field.at(square(d.x()) + square(d.y()), d.z()));
    }
}

template <int Dim, Precision Real>
void add_field(const auto& field, const State<Dim, Real>& state,
               VectorView<Dim, Real> acceleration) {
    for_field(
        field, state.bodies,
        [acceleration, G = state.G](std::size_t i, const Vector<3>& d, const FieldValue& value) {
            for (int k = 0; k < Dim; ++k)
                acceleration(i, k) -=
                    static_cast<Real>(G * (k < 2 ? value.across : value.along) * d[k]);
        });
}

template <int Dim, Precision Real>
double field_energy(const auto& field, const State<Dim, Real>& state) {
    Neumaier::Sum<double> sum;
    for_field(field, state.bodies,
              [&](std::size_t i, const Vector<3>& /*d*/, const FieldValue& value) {
                  if (const double mass = state.bodies.masses()[i]; mass > 0)
                      sum.add(mass * value.potential);
              });
    return state.G * (sum.leading() + sum.remainder());
}

inline void validate_field(double mass, const Vector<3>& centre) {
    require_valid(mass, Sign::non_negative, "the field's mass");
    for (int k = 0; k < 3; ++k) require_valid(centre[k], Sign::any, "the field's centre");
}

inline void archive_centre(Archive& archive, Vector<3>& centre) {
    for (int k = 0; k < 3; ++k) archive(axis_name[k], centre[k]);
}

} // namespace detail

/// The potential -G mass / sqrt(r^2 + softening^2).
struct PointMass {
    double mass = 1;
    double softening = 0;
    Vector<3> centre = Vector<3>::Zero();

    static constexpr std::string_view name = "point-mass";
    static constexpr bool velocity_dependent = false;

    void validate() const {
        detail::validate_field(mass, centre);
        require_valid(softening, Sign::non_negative, "the field's softening");
    }
    void archive(Archive& archive) {
        archive("mass", mass);
        archive("softening", softening);
        detail::archive_centre(archive, centre);
    }

    [[nodiscard]] detail::FieldValue at(double across2, double z) const {
        const double per_r = 1 / std::sqrt(across2 + square(z) + square(softening));
        const double pull = mass * per_r * square(per_r);
        return {-mass * per_r, pull, pull};
    }
    void accelerate(const auto& state, auto out) const { detail::add_field(*this, state, out); }
    [[nodiscard]] double potential_energy(const auto& state) const {
        return detail::field_energy(*this, state);
    }
};

/// The halo of Navarro, Frenk and White, with the potential -G mass ln(1 + r / radius) / r.
struct Nfw {
    double mass = 1; ///< 4 pi rho_0 radius^3, which is the mass within 5.3 radii.
    double radius = 1;
    Vector<3> centre = Vector<3>::Zero();

    static constexpr std::string_view name = "nfw";
    static constexpr bool velocity_dependent = false;

    /// The halo with `virial_mass` within `virial_radius`.
    static Nfw of(double virial_mass, double virial_radius, double concentration) {
        require_valid(concentration, Sign::positive, "the concentration");
        return {virial_mass / enclosed(concentration), virial_radius / concentration};
    }

    void validate() const {
        detail::validate_field(mass, centre);
        require_valid(radius, Sign::positive, "the field's radius");
    }
    void archive(Archive& archive) {
        archive("mass", mass);
        archive("radius", radius);
        detail::archive_centre(archive, centre);
    }

    [[nodiscard]] detail::FieldValue at(double across2, double z) const {
        const double r = std::sqrt(across2 + square(z));
        if (r <= 1e-100 * radius) return {-mass / radius, 0, 0};
        const double pull = mass * enclosed(r / radius) / r / square(r);
        return {-mass * std::log1p(r / radius) / r, pull, pull};
    }
    void accelerate(const auto& state, auto out) const { detail::add_field(*this, state, out); }
    [[nodiscard]] double potential_energy(const auto& state) const {
        return detail::field_energy(*this, state);
    }

private:
    /// ln(1 + x) - x / (1 + x). Where those cancel, it is the sum of u^n / n from n = 2 on.
    static double enclosed(double x) {
        const double u = x / (1 + x);
        if (u > 0.05) return std::log1p(x) - u;
        double sum = 0;
        VIRIAL_UNROLL_ALL
        for (int n = 14; n >= 2; --n) sum = sum * u + 1.0 / n;
        return sum * u * u;
    }
};

/// The disc of Miyamoto and Nagai, with the potential
/// -G mass / sqrt(R^2 + (radius + sqrt(z^2 + height^2))^2).
struct MiyamotoNagai {
    double mass = 1;
    double radius = 1;
    double height = 0.1;
    Vector<3> centre = Vector<3>::Zero();

    static constexpr std::string_view name = "miyamoto-nagai";
    static constexpr bool velocity_dependent = false;

    void validate() const {
        detail::validate_field(mass, centre);
        require_valid(radius, Sign::non_negative, "the field's radius");
        require_valid(height, Sign::positive, "the field's height");
    }
    void archive(Archive& archive) {
        archive("mass", mass);
        archive("radius", radius);
        archive("height", height);
        detail::archive_centre(archive, centre);
    }

    [[nodiscard]] detail::FieldValue at(double across2, double z) const {
        const double up = std::sqrt(square(z) + square(height));
        detail::FieldValue value = PointMass{mass}.at(across2, radius + up);
        value.along *= 1 + radius / up;
        return value;
    }
    void accelerate(const auto& state, auto out) const { detail::add_field(*this, state, out); }
    [[nodiscard]] double potential_energy(const auto& state) const {
        return detail::field_energy(*this, state);
    }
};

} // namespace virial
