#pragma once

// Points in the order of their tree, one array an axis.

#include <virial/core/box.hpp>
#include <virial/core/config.hpp>
#include <virial/core/vector.hpp>
#include <virial/simd/pack.hpp>
#include <virial/simd/transpose.hpp>
#include <virial/tree/node.hpp>

#include <array>
#include <cstddef>
#include <vector>

namespace virial::detail::tree::inline VIRIAL_ISA {

/// Arrays in the tree's order go on for this many entries, so that they can be read in whole packs.
inline constexpr std::size_t padding = 32;

template <int Dim>
using Coordinates = PerAxis<Dim, std::vector<double>>;

/// A pack of the values from `first` on. Lanes from `end` on repeat the first.
VIRIAL_INLINE simd::Pack<double> load_until(const double* values, std::size_t first,
                                            std::size_t end) {
    using Pack = simd::Pack<double>;
    return simd::select(simd::first_lanes<double>(end - first),
                        Pack::load_unaligned(values + first), Pack(values[first]));
}

/// The range of each of some arrays, over some places.
template <int Count>
VIRIAL_INLINE Box<Count> bounds(const PerAxis<Count, const double*>& arrays, Range places) {
    using Pack = simd::Pack<double>;
    constexpr auto count = static_cast<std::size_t>(Count);
    std::array<Pack, 2 * count> highest; // Of each value, and of its negative.
    VIRIAL_UNROLL
    for (Pack& pack : highest) pack = Pack(Interval{}.high);
    for (std::size_t i = places.begin; i < places.end; i += Pack::size) {
        VIRIAL_UNROLL
        for (std::size_t k = 0; k < count; ++k) {
            const Pack x = load_until(arrays.values[k], i, places.end);
            highest[2 * k] = simd::larger(highest[2 * k], -x);
            highest[2 * k + 1] = simd::larger(highest[2 * k + 1], x);
        }
    }
    const auto ends = simd::maxima_of(highest);
    Box<Count> box;
    VIRIAL_UNROLL
    for (std::size_t k = 0; k < count; ++k) box.axes.values[k] = {-ends[2 * k], ends[2 * k + 1]};
    return box;
}

template <int Dim>
Box<Dim> bounds(const Coordinates<Dim>& coordinates, Range places) {
    PerAxis<Dim, const double*> arrays;
    for (int k = 0; k < Dim; ++k) arrays[k] = coordinates[k].data();
    return bounds(arrays, places);
}

} // namespace virial::detail::tree::inline VIRIAL_ISA
