#pragma once

#include <virial/core/archive.hpp>
#include <virial/core/bodies.hpp>
#include <virial/core/number.hpp>
#include <virial/forces/extra_force.hpp>

#include <cmath>
#include <cstddef>
#include <string_view>

namespace virial {

/// The first post-Newtonian term of one dominant body, in harmonic coordinates:
/// mu / (c^2 r^3) ((4 mu / r - v^2) r + 4 (r . v) v). The primary takes the reaction.
struct Relativity {
    double light_speed = 0; ///< Required, as `Units::light_speed()` gives it.
    BodyId primary = 0;

    static constexpr std::string_view name = "relativity";
    static constexpr bool velocity_dependent = true;

    void validate() const { require_valid(light_speed, Sign::positive, "the speed of light"); }
    void archive(Archive& archive) {
        archive("light_speed", light_speed);
        archive("primary", primary);
    }

    template <int Dim, Precision Real>
    void accelerate(const State<Dim, Real>& state, VectorView<Dim, Real> acceleration) const {
        const std::size_t centre = centre_in(state.bodies);
        const auto mass = state.bodies.masses();
        const double mu = state.G * mass[centre];
        Vector<Dim> reaction = Vector<Dim>::Zero();
        for_others(state.bodies, centre,
                   [&](std::size_t i, const Vector<Dim>& r, const Vector<Dim>& v, double per_r) {
                       const Vector<Dim> a =
                           mu / square(light_speed) * per_r * square(per_r) *
                           ((4 * mu * per_r - v.squaredNorm()) * r + 4 * r.dot(v) * v);
                       acceleration.add(i, a.template cast<Real>());
                       reaction -= mass[i] * a;
                   });
        acceleration.add(centre, (reaction / mass[centre]).template cast<Real>());
    }

    /// The term of the same order in each body's energy.
    template <int Dim, Precision Real>
    [[nodiscard]] double potential_energy(const State<Dim, Real>& state) const {
        const std::size_t centre = centre_in(state.bodies);
        const auto mass = state.bodies.masses();
        double energy = 0;
        for_others(
            state.bodies, centre,
            [&](std::size_t i, const Vector<Dim>& /*r*/, const Vector<Dim>& v, double per_r) {
                const double depth = state.G * mass[centre] * per_r;
                const double v2 = v.squaredNorm();
                energy += mass[i] * (0.375 * square(v2) + 1.5 * depth * v2 + 0.5 * square(depth));
            });
        return energy / square(light_speed);
    }

private:
    template <int Dim, Precision Real>
    [[nodiscard]] std::size_t centre_in(const Bodies<Dim, Real>& bodies) const {
        if (!bodies.contains(primary) || bodies.masses()[bodies.index_of(primary)] == 0)
            fail("the relativistic term's primary, body ", primary,
                 ", does not exist or has no mass");
        return bodies.index_of(primary);
    }

    template <int Dim, Precision Real>
    static void for_others(const Bodies<Dim, Real>& bodies, std::size_t centre, const auto& visit) {
        const auto x = bodies.positions();
        const auto v = bodies.velocities();
        for (std::size_t i = 0; i < bodies.size(); ++i) {
            if (i == centre) continue;
            const Vector<Dim> r = (x[i] - x[centre]).template cast<double>();
            visit(i, r, Vector<Dim>{(v[i] - v[centre]).template cast<double>()}, 1 / r.norm());
        }
    }
};

} // namespace virial
