#pragma once

#include <virial/core/archive.hpp>
#include <virial/core/bodies.hpp>
#include <virial/core/number.hpp>
#include <virial/forces/extra_force.hpp>
#include <virial/forces/in_lanes.hpp>

#include <cmath>
#include <cstddef>
#include <string_view>

namespace virial::inline VIRIAL_ISA {

/// The first post-Newtonian term of one dominant body, in harmonic coordinates:
/// mu / (c^2 r^3) ((4 mu / r - v^2) r + 4 (r . v) v). The primary takes the reaction.
struct Relativity {
    double light_speed = 0; ///< Required, as `Units::light_speed()` gives it.
    BodyId primary = 0;

    static constexpr std::string_view name = "relativity";
    static constexpr bool velocity_dependent = true;
    static constexpr bool takes_stages = true;

    void validate() const { require_valid(light_speed, Sign::positive, "the speed of light"); }
    void archive(Archive& archive) {
        archive("light_speed", light_speed);
        archive("primary", primary);
    }

    template <int Dim, Precision Real>
    void accelerate(const State<Dim, Real>& state, auto&& out) const {
        using simd::Doubles;
        const std::size_t centre = centre_in(state.bodies);
        const double mu = state.G * state.bodies.masses()[centre];
        const Doubles four_mu(4 * mu);
        const Doubles strength(mu / square(light_speed));
        detail::add_pulls(
            state.bodies, out, centre,
            [=](detail::Lanes<Dim> r, const detail::Lanes<Dim>& v) VIRIAL_INLINE_LAMBDA {
                const auto per_r = simd::ExactRoot{}(dot(r, r));
                const Doubles outward =
                    strength * per_r.third * (four_mu * per_r.first - dot(v, v));
                const Doubles forward = strength * per_r.third * Doubles(4.0) * dot(r, v);
                VIRIAL_UNROLL
                for (int k = 0; k < Dim; ++k)
                    r[k] = simd::multiply_add(outward, r[k], forward * v[k]);
                return r;
            });
    }

    /// The term of the same order in each body's energy.
    template <int Dim, Precision Real>
    [[nodiscard]] double potential_energy(const State<Dim, Real>& state) const {
        const std::size_t centre = centre_in(state.bodies);
        const auto mass = state.bodies.masses();
        double energy = 0;
        const auto from_centre = [&](const auto& vectors, std::size_t i) {
            return (vectors[i] - vectors[centre]).template cast<double>().squaredNorm();
        };
        for (std::size_t i = 0; i < mass.size(); ++i) {
            if (i == centre) continue;
            const double depth =
                state.G * mass[centre] / std::sqrt(from_centre(state.bodies.positions(), i));
            const double v2 = from_centre(state.bodies.velocities(), i);
            energy += mass[i] * (0.375 * square(v2) + 1.5 * depth * v2 + 0.5 * square(depth));
        }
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
};

} // namespace virial::inline VIRIAL_ISA
