#pragma once

#include <virial/core/number.hpp>
#include <virial/core/vector.hpp>

#include <cmath>
#include <cstdint>
#include <numbers>

namespace virial {

/// The SplitMix64 generator. Unlike the distributions of `<random>`, it gives the same numbers for
/// a seed on every standard library.
class Random {
public:
    explicit Random(std::uint64_t seed) : state_(seed) {}

    std::uint64_t bits() {
        std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
        z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
        z = (z ^ z >> 27) * 0x94d049bb133111eb;
        return z ^ z >> 31;
    }

    /// Uniform between 0 and 1, and never either.
    double uniform() { return (static_cast<double>(bits() >> 12) + 0.5) * 0x1p-52; }

    /// Of mean 0 and variance 1.
    double normal() {
        const double size = std::sqrt(-2 * std::log(uniform()));
        return size * std::cos(2 * std::numbers::pi * uniform());
    }

    /// A unit vector, uniform over the circle or the sphere.
    template <int Dim>
        requires Dimension<Dim>
    Vector<Dim> direction() {
        const double angle = 2 * std::numbers::pi * uniform();
        if constexpr (Dim == 2) {
            return {std::cos(angle), std::sin(angle)};
        } else {
            const double z = 2 * uniform() - 1;
            const double across = std::sqrt(1 - z * z);
            return {across * std::cos(angle), across * std::sin(angle), z};
        }
    }

private:
    std::uint64_t state_;
};

} // namespace virial
