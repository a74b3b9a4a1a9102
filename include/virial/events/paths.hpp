#pragma once

#include <virial/core/number.hpp>
#include <virial/core/vector.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

namespace virial::detail {

/// The nearest that a path comes to the origin, and after which share of it.
struct Approach {
    double distance;
    double share;
};

/// The cubic through the positions and velocities at both ends of a step, as Bezier's four points.
template <int Dim>
struct Path {
    std::array<Vector<Dim>, 4> points;

    static Path between(const Vector<Dim>& x0, const Vector<Dim>& v0, const Vector<Dim>& x1,
                        const Vector<Dim>& v1, double dt) {
        return {{x0, x0 + dt / 3 * v0, x1 - dt / 3 * v1, x1}};
    }

    Path operator-(Path other) const {
        for (std::size_t i = 0; i < points.size(); ++i)
            other.points[i] = points[i] - other.points[i];
        return other;
    }

    /// To a millionth of `limit`. If it comes no nearer than that, the distance is `limit`.
    [[nodiscard]] Approach nearest(double limit) const {
        Approach best{limit, 0};
        search(0, 1, 1e-6 * limit, best);
        return best;
    }

private:
    void search(double start, double length, double accuracy, Approach& best) const {
        const auto& [a, b, c, d] = points;
        const Vector<Dim> chord = d - a;
        const double share =
            chord.isZero(0) ? 0 : std::clamp(-a.dot(chord) / chord.squaredNorm(), 0.0, 1.0);
        const double distance = (a + share * chord).norm();
        const double bend = std::sqrt(
            (std::max)((b - a - chord / 3).squaredNorm(), (c - d + chord / 3).squaredNorm()));
        if (distance - bend >= best.distance) return;
        if (bend <= accuracy || length < 1e-6) {
            if (distance < best.distance) best = {distance, start + share * length};
            return;
        }
        const Vector<Dim> left = (a + 2 * b + c) / 4;
        const Vector<Dim> right = (b + 2 * c + d) / 4;
        const Vector<Dim> middle = (left + right) / 2;
        const Path early{{a, (a + b) / 2, left, middle}};
        const Path late{{middle, right, (c + d) / 2, d}};
        for (const bool is_late : {share > 0.5, share <= 0.5})
            (is_late ? late : early)
                .search(is_late ? start + length / 2 : start, length / 2, accuracy, best);
    }
};

} // namespace virial::detail
