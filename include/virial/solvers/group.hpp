#pragma once

#include <virial/core/box.hpp>
#include <virial/core/config.hpp>
#include <virial/physics/pair.hpp>
#include <virial/simd/pack.hpp>

#include <virial/solvers/sorted_points.hpp>

#include <array>

#include <cstddef>

namespace virial::detail::inline VIRIAL_ISA {

/// The most targets that share one list of sources.
inline constexpr std::size_t group_size = 128;

/// Targets that lie close together.
template <int Dim>
struct Group {
    const SortedPoints<Dim>& points;
    tree::Range places;
    Box<Dim> box = tree::bounds(points.tree.coordinates(), places);
    Interval sizes = points.size_range(places);

    /// Their places among the sources; empty for probes.
    [[nodiscard]] tree::Range own() const { return points.are_sources() ? places : tree::Range{}; }
    /// How many packs of doubles they fill.
    [[nodiscard]] std::size_t packs() const {
        return divide_up(places.size(), simd::width<double>);
    }
    /// Spare lanes repeat the pack's first target.
    [[nodiscard]] VIRIAL_INLINE PerAxis<Dim, simd::Doubles> positions(std::size_t pack) const {
        PerAxis<Dim, simd::Doubles> x;
        VIRIAL_UNROLL
        for (int k = 0; k < Dim; ++k)
            x[k] = tree::load_until(points.axis(k), places.begin + pack * simd::Doubles::size,
                                    places.end);
        return x;
    }
};

/// The field at each target of a group.
template <int Dim>
struct GroupSums {
    static constexpr std::size_t width = simd::width<double>;

    std::array<FieldSum<Dim, simd::Doubles>, group_size / width> packs;
    /// About how far rounding to float may have moved each acceleration.
    std::array<simd::Doubles, group_size / width> noise;

    VIRIAL_INLINE FieldSum<Dim, double> operator[](std::size_t i) const {
        FieldSum<Dim, double> sum{{}, simd::lane(packs[i / width].depth, i % width)};
        VIRIAL_UNROLL
        for (int k = 0; k < Dim; ++k)
            sum.acceleration[k] = simd::lane(packs[i / width].acceleration[k], i % width);
        return sum;
    }

    /// Packs of floats reach up to one pack further.
    void clear(const Group<Dim>& group) {
        for (std::size_t p = 0; p < round_up(group.packs(), 2); ++p) {
            packs[p] = packs[p].zero();
            noise[p] = simd::Doubles(0.0);
        }
    }
};

} // namespace virial::detail::inline VIRIAL_ISA
