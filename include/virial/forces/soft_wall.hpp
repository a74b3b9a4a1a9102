#pragma once

#include <virial/core/bodies.hpp>
#include <virial/core/number.hpp>
#include <virial/forces/extra_force.hpp>

#include <cmath>
#include <cstddef>
#include <string_view>

namespace virial {

/// A spherical wall around one body. Beyond it a spring pulls each body back, and the body at the
/// centre takes the reaction.
struct SoftWall {
    double radius = 25;
    double stiffness = 5; ///< Acceleration for each unit of length beyond the wall.
    BodyId centre = 0;

    static constexpr std::string_view name = "soft-wall";
    static constexpr bool velocity_dependent = false;

    void validate() const {
        require_valid(radius, Sign::positive, "the wall's radius");
        require_valid(stiffness, Sign::non_negative, "the wall's stiffness");
    }
    void archive(Archive& archive) {
        archive("radius", radius);
        archive("stiffness", stiffness);
        archive("centre", centre);
    }

    /// The index of the body at the centre.
    template <int Dim, Precision Real>
    [[nodiscard]] std::size_t centre_in(const Bodies<Dim, Real>& bodies) const {
        if (!bodies.contains(centre))
            fail("the wall is centred on body ", centre, ", which does not exist");
        const std::size_t index = bodies.index_of(centre);
        if (bodies.masses()[index] == 0)
            fail("the wall is centred on ", bodies.label(index), ", which has no mass");
        return index;
    }

    /// Calls `visit(index, outward direction, distance beyond the wall)` for each body outside.
    template <int Dim, Precision Real>
    void for_each_outside(const Bodies<Dim, Real>& bodies, const auto& visit) const {
        const auto x = bodies.positions();
        const Vector<Dim> middle = x[centre_in(bodies)].template cast<double>();
        for (std::size_t i = 0; i < bodies.size(); ++i) {
            const Vector<Dim> offset = x[i].template cast<double>() - middle;
            if (offset.squaredNorm() <= square(radius)) continue;
            const double distance = offset.norm();
            visit(i, Vector<Dim>{offset / distance}, distance - radius);
        }
    }

    template <int Dim, Precision Real>
    void accelerate(const State<Dim, Real>& state, VectorView<Dim, Real> acceleration) const {
        const auto mass = state.bodies.masses();
        Vector<Dim> reaction = Vector<Dim>::Zero();
        for_each_outside(
            state.bodies, [&](std::size_t i, const Vector<Dim>& outward, double depth) {
                acceleration.add(i, (-stiffness * depth * outward).template cast<Real>());
                reaction += mass[i] * stiffness * depth * outward;
            });
        const std::size_t middle = centre_in(state.bodies);
        acceleration.add(middle, (reaction / mass[middle]).template cast<Real>());
    }

    template <int Dim, Precision Real>
    [[nodiscard]] double potential_energy(const State<Dim, Real>& state) const {
        double energy = 0;
        for_each_outside(state.bodies,
                         [&](std::size_t i, const Vector<Dim>& /*outward*/, double depth) {
                             energy += state.bodies.masses()[i] * stiffness * square(depth) / 2;
                         });
        return energy;
    }
};

} // namespace virial
