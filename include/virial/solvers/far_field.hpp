#pragma once

#include <virial/physics/expansion.hpp>
#include <virial/simd/inverse_root.hpp>
#include <virial/simd/pack.hpp>
#include <virial/solvers/target_tree.hpp>
#include <virial/solvers/tree_pass.hpp>
#include <virial/tree/traverse.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace virial::detail::inline VIRIAL_ISA {

/// The most source cells that a target cell passes on to its parts.
inline constexpr std::size_t max_near_cells = 1536;

/// Units in which the local terms of a cell are near 1, whatever the caller's.
struct LocalUnits {
    double length = 1;
    double acceleration = 1;
};

/// What a target cell inherits: the field of the sources that are far from it, as a series about
/// its centre, and the list of all other sources.
template <int Dim, int Order, Precision Work>
struct Inheritance {
    using Series = Expansion<Dim, Order>;

    LocalUnits units{};
    typename Series::template Local<Work> local{};
    std::array<std::uint32_t, max_near_cells> nodes;
    std::size_t node_count = 0;

    [[nodiscard]] tree::NodeList near() const { return {nodes.data(), node_count}; }

    /// Adds the series' field to the sums of a group.
    template <bool WithPotential>
    VIRIAL_NOINLINE void add_to(const Group<Dim>& group, const PerAxis<Dim, double>& centre,
                                GroupSums<Dim>& sums) const {
        using Pack = simd::Pack<Work>;
        const std::size_t count = group.targets.size();
        const double per_length = 1 / units.length;
        for (std::size_t first = 0; first < count; first += Pack::size) {
            PerAxis<Dim, Pack> offset;
            for (int k = 0; k < Dim; ++k)
                offset[k] = simd::generate<Pack>([&](std::size_t lane) {
                    return (group.targets[(std::min)(first + lane, count - 1)].position[k] -
                            centre[k]) *
                           per_length;
                });
            const FieldSum<Dim, Pack> field =
                Series::template evaluate<WithPotential>(local, offset);
            const std::size_t lanes = (std::min)(Pack::size, count - first);
            for (int k = 0; k < Dim; ++k) {
                const auto values = simd::lanes(field.acceleration[k]);
                for (std::size_t i = 0; i < lanes; ++i)
                    sums[first + i].acceleration[k] += values[i] * units.acceleration;
            }
            const auto depths = simd::lanes(field.depth);
            for (std::size_t i = 0; WithPotential && i < lanes; ++i)
                sums[first + i].depth += depths[i] * (units.acceleration * units.length);
        }
    }
};

/// The inheritances of all the parts of a cell, one part a lane.
template <int Dim, int Order, Precision Work>
struct FarField {
    using Series = Expansion<Dim, Order>;
    using Pack = simd::Pack<Work>;

    typename Series::template Local<Pack> local;
    LocalUnits units;
    std::array<std::uint32_t, max_near_cells> nodes;
    std::array<std::uint16_t, max_near_cells>
        near_lanes; ///< A bit for each part to which the node is near.
    std::size_t node_count;

    /// Starts the parts, at these offsets from the cell's centre, with the cell's own series.
    VIRIAL_NOINLINE void start(const Inheritance<Dim, Order, Work>& from, LocalUnits own,
                               const PerAxis<Dim, Pack>& offsets) {
        units = own;
        const double ratio = own.length / from.units.length;
        typename Series::template Local<Work> terms;
        Series::rescale(terms, from.local, from.units.acceleration / own.acceleration / ratio,
                        ratio);
        for (std::size_t n = 0; n < terms.size(); ++n) local[n] = Pack(terms[n]);
        Series::template shift<false>(local, offsets);
    }

    void bequeath(std::size_t lane, Inheritance<Dim, Order, Work>& to) const {
        to.units = units;
        for (std::size_t n = 0; n < local.size(); ++n) to.local[n] = simd::lane(local[n], lane);
        std::size_t count = 0;
        for (std::size_t i = 0; i < node_count; ++i) {
            to.nodes[count] = nodes[i];
            count += std::size_t{near_lanes[i]} >> lane & 1U;
        }
        to.node_count = count;
    }
};

} // namespace virial::detail::inline VIRIAL_ISA
