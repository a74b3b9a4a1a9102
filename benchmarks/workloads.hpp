#pragma once

// Distributions of total mass 1, in random order and at rest.

#include <virial/core/bodies.hpp>
#include <virial/core/error.hpp>
#include <virial/core/random.hpp>

#include <cmath>
#include <cstddef>
#include <string_view>

namespace bench {

inline constexpr double softening = 1e-4;

inline virial::Vector<3> draw(std::string_view workload, virial::Random& random) {
    if (workload == "plummer") { // The inner 99.9% of the mass.
        const double r = 1 / std::sqrt(std::pow(0.999 * random.uniform(), -2.0 / 3) - 1);
        return r * random.direction<3>();
    }
    if (workload == "hernquist") { // The inner 98%.
        const double root = std::sqrt(0.98 * random.uniform());
        return root / (1 - root) * random.direction<3>();
    }
    if (workload == "disc" || workload == "plane") { // Exponential, with a logistic height or none.
        const double r = -std::log(random.uniform() * random.uniform());
        const virial::Vector<2> at = r * random.direction<2>();
        const double u = random.uniform();
        return {at.x(), at.y(), workload == "disc" ? 0.05 * std::log(u / (1 - u)) : 0};
    }
    if (workload != "cube") virial::fail("there is no workload ", workload);
    virial::Vector<3> at;
    for (double& x : at) x = random.uniform();
    return at;
}

/// In 2D, z is dropped.
template <int Dim>
virial::Bodies<Dim> workload(std::string_view name, std::size_t count) {
    virial::Random random{1};
    virial::Bodies<Dim> bodies;
    bodies.reserve(count);
    for (std::size_t i = 0; i < count; ++i)
        bodies.add(
            {.mass = 1 / static_cast<double>(count), .position = draw(name, random).head<Dim>()});
    return bodies;
}

} // namespace bench
