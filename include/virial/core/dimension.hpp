#pragma once

#include <virial/core/bodies.hpp>
#include <virial/core/error.hpp>

#include <cstddef>
#include <utility>
#include <vector>

namespace virial {

/// The same bodies in another dimension. Going to 2D, it refuses any that leave the plane z = 0.
template <int To, int From, Precision Real>
Bodies<To, Real> with_dimension(Bodies<From, Real> bodies) {
    if constexpr (To == From) {
        return bodies;
    } else {
        Bodies<To, Real> result;
        result.reserve(bodies.size());
        std::vector<BodyId> ids(bodies.size());
        for (std::size_t i = 0; i < bodies.size(); ++i) {
            const Body<From, Real> from = bodies[i];
            if constexpr (From == 3)
                if (from.position[2] != 0 || from.velocity[2] != 0)
                    fail(bodies.label(i), " has z = ", from.position[2],
                         " and vz = ", from.velocity[2], ", so the system is not 2D");
            Body<To, Real> to{.mass = from.mass,
                              .radius = from.radius,
                              .softening = from.softening,
                              .name = from.name};
            for (int k = 0; k < 2; ++k) {
                to.position[k] = from.position[k];
                to.velocity[k] = from.velocity[k];
            }
            result.add(to);
            ids[i] = bodies.id(i);
        }
        result.set_ids(std::move(ids));
        return result;
    }
}

} // namespace virial
