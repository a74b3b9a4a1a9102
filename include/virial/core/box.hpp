#pragma once

#include <virial/core/config.hpp>
#include <virial/core/number.hpp>
#include <virial/core/vector.hpp>

#include <algorithm>
#include <limits>

namespace virial {

/// The range of some numbers. It starts empty.
struct Interval {
    double low = (std::numeric_limits<double>::max)();
    double high = std::numeric_limits<double>::lowest();

    VIRIAL_PORTABLE void include(double value) { include({value, value}); }
    VIRIAL_PORTABLE void include(const Interval& other) {
        low = (std::min)(low, other.low);
        high = (std::max)(high, other.high);
    }
    [[nodiscard]] constexpr double width() const { return high > low ? high - low : 0; }
    [[nodiscard]] double middle() const { return low + width() / 2; }
};

/// The bounding box of some points. It starts empty.
template <int Dim>
struct Box {
    PerAxis<Dim, Interval> axes{};

    VIRIAL_PORTABLE void include(const PerAxis<Dim, double>& point) {
        VIRIAL_UNROLL
        for (int k = 0; k < Dim; ++k) axes[k].include(point[k]);
    }
    VIRIAL_PORTABLE void include(const Box& other) {
        for (int k = 0; k < Dim; ++k) axes[k].include(other.axes[k]);
    }

    [[nodiscard]] PerAxis<Dim, double> middle() const {
        PerAxis<Dim, double> point{};
        for (int k = 0; k < Dim; ++k) point[k] = axes[k].middle();
        return point;
    }

    [[nodiscard]] constexpr double longest_side() const {
        double side = 0;
        for (int k = 0; k < Dim; ++k) side = (std::max)(side, axes[k].width());
        return side;
    }
};

} // namespace virial
