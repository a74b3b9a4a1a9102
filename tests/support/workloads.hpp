#pragma once

// Distributions of about unit mass and size, at rest and in random order, for tests and benchmarks.

#include <virial/core/bodies.hpp>
#include <virial/core/error.hpp>
#include <virial/core/random.hpp>

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace test {

/// The usual cases of the literature.
inline constexpr std::array smooth_workloads{"plummer", "hernquist", "disc", "cube", "plane"};
inline constexpr std::array rough_workloads{"clumps",    "fractal",  "cusp",         "shells",
                                            "filaments", "far-pair", "mass-function"};

/// The inner 99.9% of the mass of a Plummer sphere.
inline virial::Vector<3> plummer_point(virial::Random& random) {
    const double r = 1 / std::sqrt(std::pow(0.999 * random.uniform(), -2.0 / 3) - 1);
    return r * random.direction<3>();
}

inline virial::Vector<3> draw(std::string_view workload, virial::Random& random) {
    using virial::Random, virial::Vector;
    if (workload == "plummer" || workload == "mass-function") return plummer_point(random);
    if (workload == "hernquist") { // The inner 98%.
        const double root = std::sqrt(0.98 * random.uniform());
        return root / (1 - root) * random.direction<3>();
    }
    if (workload == "disc" || workload == "plane") { // Exponential, with a logistic height or none.
        const double r = -std::log(random.uniform() * random.uniform());
        const Vector<2> at = r * random.direction<2>();
        const double u = random.uniform();
        return {at.x(), at.y(), workload == "disc" ? 0.05 * std::log(u / (1 - u)) : 0};
    }
    if (workload == "cube") return {random.uniform(), random.uniform(), random.uniform()};
    if (workload == "cusp") { // The density falls as r^-2.5.
        const double r = virial::square(random.uniform());
        return r * random.direction<3>();
    }
    if (workload == "shells") {
        const double r = random.uniform() < 0.8 ? 1 : 0.5;
        return r * random.direction<3>();
    }
    if (workload == "far-pair") {
        const double x = random.uniform() < 0.7 ? 0 : 1e3;
        return Vector<3>{x, 0.3 * x, 0} + plummer_point(random);
    }
    if (workload == "fractal") { // Of dimension 1.6: four branches a level, each 0.42 of the size.
        Vector<3> at = Vector<3>::Zero();
        std::uint64_t branch = 1;
        for (int level = 0; level < 24; ++level) {
            branch = 4 * branch + random.bits() % 4;
            at += std::pow(0.42, level) * Random{branch}.direction<3>();
        }
        return at;
    }
    Random shape{random.bits() % 20}; // One of twenty clumps or filaments.
    const Vector<3> start = plummer_point(shape);
    if (workload == "clumps")
        return start + std::pow(10, -1 - 2 * shape.uniform()) * plummer_point(random);
    if (workload != "filaments") virial::fail("there is no workload ", workload);
    const double along = random.uniform();
    return start + 2 * along * shape.direction<3>() + 1e-3 * plummer_point(random);
}

/// In 2D, z is dropped.
template <int Dim = 3>
virial::Bodies<Dim> workload(std::string_view name, std::size_t count) {
    virial::Random random{1};
    virial::Bodies<Dim> bodies;
    bodies.reserve(count);
    if (name == "cusp") bodies.add({.mass = 1});
    while (bodies.size() < count) {
        const double weight =
            name == "mass-function" ? 14 * std::pow(10, -6 * random.uniform()) : 1;
        bodies.add({.mass = weight / static_cast<double>(count),
                    .position = draw(name, random).head<Dim>()});
    }
    return bodies;
}

} // namespace test
