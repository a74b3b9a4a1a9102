#pragma once

// Fixed fields, as extra forces. They take no reaction, so momentum is not kept. In 2D they act as
// in their plane z = 0.

#include <virial/core/archive.hpp>
#include <virial/core/number.hpp>
#include <virial/core/summation.hpp>
#include <virial/core/vector.hpp>
#include <virial/forces/extra_force.hpp>
#include <virial/forces/in_lanes.hpp>
#include <virial/simd/inverse_root.hpp>

#include <cmath>
#include <cstddef>
#include <string_view>

namespace virial::detail::inline VIRIAL_ISA {

/// For G = 1. The acceleration is -(across x, across y, along z).
template <simd::Number T>
struct FieldValue {
    T potential;
    T across;
    T along;
};

template <int Dim, simd::Number T>
VIRIAL_INLINE FieldValue<T> value_at(const auto& field, const PerAxis<Dim, T>& offset) {
    return field.at(square(offset[0]) + square(offset[1]),
                    Dim == 3 ? offset[Dim - 1] : T(-field.centre.z()));
}

template <int Dim, Precision Real>
void add_field(const auto field, const State<Dim, Real>& state, auto& out) {
    const simd::Doubles weight(-state.G);
    add_pulls(state.bodies, out, field.centre.data(),
              [&](Lanes<Dim> offset, const Lanes<Dim>& /*velocity*/) VIRIAL_INLINE_LAMBDA {
                  const auto value = value_at(field, offset);
                  VIRIAL_UNROLL
                  for (int k = 0; k < Dim; ++k)
                      offset[k] *= weight * (k < 2 ? value.across : value.along);
                  return offset;
              });
}

template <int Dim, Precision Real>
double field_energy(const auto& field, const State<Dim, Real>& state) {
    Neumaier::Sum<double> sum;
    for (std::size_t i = 0; i < state.bodies.size(); ++i) {
        PerAxis<Dim, double> offset;
        for (int k = 0; k < Dim; ++k) offset[k] = state.bodies.positions()(i, k) - field.centre[k];
        if (const double mass = state.bodies.masses()[i]; mass > 0)
            sum.add(mass * value_at(field, offset).potential);
    }
    return state.G * (sum.leading() + sum.remainder());
}

inline void validate_field(double mass, const Vector<3>& centre) {
    require_valid(mass, Sign::non_negative, "the field's mass");
    for (int k = 0; k < 3; ++k) require_valid(centre[k], Sign::any, "the field's centre");
}

inline void archive_centre(Archive& archive, Vector<3>& centre) {
    for (int k = 0; k < 3; ++k) archive(axis_name[k], centre[k]);
}

} // namespace virial::detail::inline VIRIAL_ISA

namespace virial::inline VIRIAL_ISA {

/// The potential -G mass / sqrt(r^2 + softening^2).
struct PointMass {
    double mass = 1;
    double softening = 0;
    Vector<3> centre = Vector<3>::Zero();

    static constexpr std::string_view name = "point-mass";
    static constexpr bool velocity_dependent = false;
    static constexpr bool takes_stages = true;

    void validate() const {
        detail::validate_field(mass, centre);
        require_valid(softening, Sign::non_negative, "the field's softening");
    }
    void archive(Archive& archive) {
        archive("mass", mass);
        archive("softening", softening);
        detail::archive_centre(archive, centre);
    }

    template <simd::Number T>
    [[nodiscard]] VIRIAL_INLINE detail::FieldValue<T> at(const T& across2, const T& z) const {
        const auto per_r = simd::ExactRoot{}(across2 + square(z) + T(square(softening)));
        return {T(-mass) * per_r.first, T(mass) * per_r.third, T(mass) * per_r.third};
    }
    void accelerate(const auto& state, auto&& out) const { detail::add_field(*this, state, out); }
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
    static constexpr bool takes_stages = true;

    /// The halo with `virial_mass` within `virial_radius`.
    static Nfw of(double virial_mass, double virial_radius, double concentration) {
        require_valid(concentration, Sign::positive, "the concentration");
        return {virial_mass / enclosed(concentration, std::log1p(concentration)),
                virial_radius / concentration};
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

    template <simd::Number T>
    [[nodiscard]] VIRIAL_INLINE detail::FieldValue<T> at(const T& across2, const T& z) const {
        const T r2 = simd::larger(across2 + square(z), T(1e-200));
        const auto per_r = simd::ExactRoot{}(r2);
        const T x = r2 * per_r.first * T(1 / radius);
        const T log = simd::log_one_plus(x);
        const T pull = T(mass) * (enclosed(x, log) * per_r.third);
        return {simd::select(x < T(1e-17), T(-mass / radius), T(-mass) * log * per_r.first), pull,
                pull};
    }
    void accelerate(const auto& state, auto&& out) const { detail::add_field(*this, state, out); }
    [[nodiscard]] double potential_energy(const auto& state) const {
        return detail::field_energy(*this, state);
    }

private:
    /// ln(1 + x) - x / (1 + x). Where those cancel, it is the sum of u^n / n from n = 2 on.
    template <simd::Number T>
    VIRIAL_INLINE static T enclosed(const T& x, const T& log) {
        const T u = x / (T(1.0) + x);
        const auto cancels = u <= T(0.05);
        if (!simd::any(cancels)) return log - u;
        T sum(0.0);
        VIRIAL_UNROLL_ALL
        for (int n = 14; n >= 2; --n) sum = simd::multiply_add(sum, u, T(1.0 / n));
        return simd::select(cancels, sum * u * u, log - u);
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
    static constexpr bool takes_stages = true;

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

    template <simd::Number T>
    [[nodiscard]] VIRIAL_INLINE detail::FieldValue<T> at(const T& across2, const T& z) const {
        const T up2 = square(z) + T(square(height));
        const T per_up = simd::ExactRoot{}(up2).first;
        detail::FieldValue<T> value = PointMass{mass}.at(across2, T(radius) + up2 * per_up);
        value.along *= T(1.0) + T(radius) * per_up;
        return value;
    }
    void accelerate(const auto& state, auto&& out) const { detail::add_field(*this, state, out); }
    [[nodiscard]] double potential_energy(const auto& state) const {
        return detail::field_energy(*this, state);
    }
};

} // namespace virial::inline VIRIAL_ISA
