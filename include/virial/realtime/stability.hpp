#pragma once

#include <virial/core/number.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace virial {

/// How a total energy compares with its reference.
struct Stability {
    enum class State { stable, damping, divergent };

    double energy = 0;
    double reference = 0;

    /// (E - E0) / |E0|. Any change from a reference of zero is the largest number.
    [[nodiscard]] double drift() const {
        if (reference != 0) return (energy - reference) / std::abs(reference);
        return energy == 0 ? 0 : std::copysign((std::numeric_limits<double>::max)(), energy);
    }
    [[nodiscard]] State state() const {
        return is_within(drift(), 0.05) ? State::stable
               : drift() < 0            ? State::damping
                                        : State::divergent;
    }
    /// The share of the energy that is left, to be shown while damping.
    [[nodiscard]] double retained() const { return (std::max)(0.0, 1 + drift()); }
};

} // namespace virial
