#pragma once

#include <virial/core/box.hpp>
#include <virial/parallel/executor.hpp>
#include <virial/parallel/reduce.hpp>
#include <virial/physics/pair.hpp>
#include <virial/solvers/problem.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace virial::detail::inline VIRIAL_ISA {

/// The ranges of the positions, masses and sizes of some points.
template <int Dim>
struct Survey {
    Box<Dim> box;
    Interval mass;
    Interval size;
    double total_mass = 0;

    VIRIAL_PORTABLE void include(const Point<Dim, double>& point) {
        box.include(point.position);
        mass.include(point.mass);
        total_mass += point.mass;
        size.include(point.size);
    }

    VIRIAL_PORTABLE void include(const Survey& part) {
        box.include(part.box);
        mass.include(part.mass);
        total_mass += part.total_mass;
        size.include(part.size);
    }

    template <Precision Real>
    static Survey of(const Points<Dim, Real>& points, const Executor& executor) {
        return reduce_blocks(
            executor, points.count, light_block,
            [&](std::size_t begin, std::size_t end) {
                Survey part;
                for (std::size_t i = begin; i < end; ++i) part.include(points[i]);
                return part;
            },
            [](Survey& whole, const Survey& part) { whole.include(part); });
    }
};

/// Powers of two that bring any units into the range of float. Distances come to about 2^24 and
/// the total mass to at most 2^40, so that m / r^5 does not underflow. Overflow shows in the
/// result.
struct Scale {
    static constexpr int length_exponent = 24;
    static constexpr int mass_exponent = 40;
    /// The length scale itself is used in float.
    static constexpr int max_shift = 120;

    double length = 1;
    double mass = 1;

    template <int Dim>
    static Scale for_float(const Survey<Dim>& sources, const Survey<Dim>& probes,
                           const SofteningPolicy auto& softening) {
        Box<Dim> box = sources.box;
        box.include(probes.box);
        const double size = (std::max)(sources.size.high, probes.size.high);
        const double extent = (std::max)(box.longest_side(), softening.pair_length(size, size));
        return {factor(extent, length_exponent, max_shift),
                factor(sources.total_mass, mass_exponent, 500)};
    }

    /// Whether float keeps the lengths and the lightest mass in these units.
    [[nodiscard]] bool fits(const Interval& masses) const {
        return std::abs(std::ilogb(length)) < max_shift && masses.low * mass > 0x1p-10;
    }

    template <Precision Work, int Dim>
    [[nodiscard]] VIRIAL_PORTABLE Point<Dim, Work> apply(const Point<Dim, double>& point) const {
        Point<Dim, Work> scaled{
            {}, static_cast<Work>(point.mass * mass), static_cast<Work>(point.size)};
        VIRIAL_UNROLL
        for (int k = 0; k < Dim; ++k)
            scaled.position[k] = static_cast<Work>(point.position[k] * length);
        return scaled;
    }

    /// What turns a scaled depth, and a scaled acceleration, into the caller's units.
    [[nodiscard]] VIRIAL_PORTABLE double depth_unit() const { return length / mass; }
    [[nodiscard]] VIRIAL_PORTABLE double acceleration_unit() const { return depth_unit() * length; }

    /// A sum over scaled points, in the caller's units.
    template <int Dim, simd::Number T>
    [[nodiscard]] VIRIAL_PORTABLE auto restore(const FieldSum<Dim, T>& sum) const {
        using Wide = simd::InDouble<T>;

        FieldSum<Dim, Wide> restored{{}, sum.depth * Wide(depth_unit())};
        VIRIAL_UNROLL
        for (int k = 0; k < Dim; ++k)
            restored.acceleration[k] = sum.acceleration[k] * Wide(acceleration_unit());
        return restored;
    }

private:
    static double factor(double magnitude, int exponent, int limit) {
        if (magnitude == 0) return 1;
        return std::ldexp(1.0, std::clamp(exponent - 1 - std::ilogb(magnitude), -limit, limit));
    }
};

} // namespace virial::detail::inline VIRIAL_ISA
