#pragma once

#include <virial/core/bodies.hpp>
#include <virial/core/random.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>

namespace test {

/// A centrally concentrated cloud of unequal masses, each changed by `change(body, index, random)`.
virial::Bodies<3> cloud(std::size_t count, const auto& change, std::uint64_t seed = 1) {
    virial::Random random{seed};
    virial::Bodies<3> bodies;
    for (std::size_t i = 0; i < count; ++i) {
        virial::Body<3> body{.mass = (0.5 + random.uniform()) / static_cast<double>(count)};
        const double r = std::tan(1.4 * random.uniform());
        body.position = r * random.direction<3>();
        body.velocity = 0.4 * random.direction<3>();
        change(body, i, random);
        bodies.add(body);
    }
    return bodies;
}

inline virial::Bodies<3> cloud(std::size_t count) {
    return cloud(count, [](auto&&... /*unused*/) {});
}

/// The same between two radii, with a seed of its own for each count.
inline virial::Bodies<3> shell(double inner, double outer, std::size_t count) {
    return cloud(
        count,
        [=](virial::Body<3>& body, std::size_t /*index*/, virial::Random& random) {
            body.position = (inner + (outer - inner) * random.uniform()) * random.direction<3>();
        },
        count);
}

inline void give_sizes(virial::Body<3>& body, std::size_t /*index*/, virial::Random& random) {
    body.radius = 0.02 * random.uniform();
    body.softening = 0.1 * random.uniform();
}

} // namespace test
