#pragma once

#include <virial/core/bodies.hpp>
#include <virial/core/error.hpp>

#include <cstddef>
#include <utility>

namespace virial {

/// The same bodies in another dimension. Going to 2D, it refuses any that leave the plane z = 0.
template <int To, int From, Precision Real>
Bodies<To, Real> with_dimension(Bodies<From, Real> bodies) {
    if constexpr (To == From) {
        return bodies;
    } else {
        auto& from = detail::Motion::columns(bodies);
        if constexpr (From == 3)
            for (std::size_t i = 0; i < bodies.size(); ++i)
                if (from.position[2][i] != 0 || from.velocity[2][i] != 0)
                    fail(bodies.label(i), " has z = ", from.position[2][i],
                         " and vz = ", from.velocity[2][i], ", so the system is not 2D");
        detail::BodyColumns<To, Real> to{std::move(from.ids),
                                         std::move(from.mass),
                                         {},
                                         {},
                                         std::move(from.radius),
                                         std::move(from.softening),
                                         std::move(from.name),
                                         std::move(from.component)};
        for (int k = 0; k < 2; ++k) {
            to.position[k] = std::move(from.position[k]);
            to.velocity[k] = std::move(from.velocity[k]);
        }
        to.resize(to.size());
        return Bodies<To, Real>{std::move(to)};
    }
}

} // namespace virial
