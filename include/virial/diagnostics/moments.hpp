#pragma once

// The diagnostics that take one pass over the bodies. All are summed in double.

#include <virial/core/bodies.hpp>
#include <virial/core/summation.hpp>
#include <virial/core/vector.hpp>
#include <virial/diagnostics/total.hpp>
#include <virial/simd/pack.hpp>

#include <array>
#include <cstddef>
#include <type_traits>

namespace virial {

/// A number in 2D, and a vector in 3D.
template <int Dim>
using AngularMomentum = std::conditional_t<Dim == 2, double, Vector<3>>;

/// With no mass at all, the centre of mass and its velocity are zero.
template <int Dim>
struct Moments {
    double total_mass = 0;
    Vector<Dim> centre_of_mass = Vector<Dim>::Zero();
    Vector<Dim> centre_of_mass_velocity = Vector<Dim>::Zero();
    double kinetic_energy = 0;
    Vector<Dim> momentum = Vector<Dim>::Zero();
    AngularMomentum<Dim> angular_momentum{}; ///< About the origin.
};

inline namespace VIRIAL_ISA {

/// All of them in one pass. The functions below give one each.
template <SummationPolicy Summation = Neumaier, int Dim, Precision Real>
Moments<Dim> moments(const Bodies<Dim, Real>& bodies) {
    using Pack = simd::Pack<double>;
    using Sum = detail::PackSum<Summation>;
    constexpr int first_plane = Dim == 2 ? 2 : 0;
    Sum mass;
    Sum twice_kinetic;
    PerAxis<3, Sum> weighted;
    PerAxis<3, Sum> momentum;
    PerAxis<3, Sum> angular;

    const auto positions = bodies.positions();
    const auto velocities = bodies.velocities();
    for (std::size_t i = 0; i < bodies.size(); i += Pack::size) {
        const Pack m = simd::load_as_double(bodies.masses().data() + i);
        const auto x = [&](int k) { return simd::load_as_double(positions.axis(k).data() + i); };
        const auto v = [&](int k) { return simd::load_as_double(velocities.axis(k).data() + i); };
        mass.add(m);
        VIRIAL_UNROLL
        for (int k = 0; k < Dim; ++k) {
            weighted[k].add(m * x(k));
            momentum[k].add(m * v(k));
            twice_kinetic.add(m * v(k) * v(k));
        }
        VIRIAL_UNROLL
        for (int k = first_plane; k < 3; ++k) {
            const int a = (k + 1) % 3;
            const int b = (k + 2) % 3;
            angular[k].add(m * (x(a) * v(b) - x(b) * v(a)));
        }
    }

    const auto [all_mass, all_kinetic, wx, wy, wz, px, py, pz, lx, ly, lz] =
        detail::Total<Summation>::of_each(
            std::array{mass, twice_kinetic, weighted[0], weighted[1], weighted[2], momentum[0],
                       momentum[1], momentum[2], angular[0], angular[1], angular[2]});
    Moments<Dim> result{.total_mass = all_mass,
                        .kinetic_energy = all_kinetic / 2,
                        .momentum = Vector<3>{px, py, pz}.head<Dim>()};
    if (all_mass > 0) {
        result.centre_of_mass = Vector<3>{wx, wy, wz}.head<Dim>() / all_mass;
        result.centre_of_mass_velocity = result.momentum / all_mass;
    }
    if constexpr (Dim == 2) result.angular_momentum = lz;
    else result.angular_momentum = {lx, ly, lz};
    return result;
}

template <SummationPolicy Summation = Neumaier, int Dim, Precision Real>
double total_mass(const Bodies<Dim, Real>& bodies) {
    return moments<Summation>(bodies).total_mass;
}

template <SummationPolicy Summation = Neumaier, int Dim, Precision Real>
Vector<Dim> centre_of_mass(const Bodies<Dim, Real>& bodies) {
    return moments<Summation>(bodies).centre_of_mass;
}

template <SummationPolicy Summation = Neumaier, int Dim, Precision Real>
Vector<Dim> centre_of_mass_velocity(const Bodies<Dim, Real>& bodies) {
    return moments<Summation>(bodies).centre_of_mass_velocity;
}

template <SummationPolicy Summation = Neumaier, int Dim, Precision Real>
double kinetic_energy(const Bodies<Dim, Real>& bodies) {
    return moments<Summation>(bodies).kinetic_energy;
}

template <SummationPolicy Summation = Neumaier, int Dim, Precision Real>
Vector<Dim> momentum(const Bodies<Dim, Real>& bodies) {
    return moments<Summation>(bodies).momentum;
}

template <SummationPolicy Summation = Neumaier, int Dim, Precision Real>
AngularMomentum<Dim> angular_momentum(const Bodies<Dim, Real>& bodies) {
    return moments<Summation>(bodies).angular_momentum;
}

} // namespace VIRIAL_ISA
} // namespace virial
