#pragma once

#include <virial/physics/expansion.hpp>
#include <virial/simd/transpose.hpp>
#include <virial/solvers/group.hpp>

#include <virial/solvers/target_tree.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>

namespace virial::detail::inline VIRIAL_ISA {

/// The field of the sources that are far from a target cell, as a series about its centre. The
/// unit of length is the cell's radius, so that every term is an acceleration.
template <int Dim>
struct FarField {
    using Terms = Expansion<Dim>;

    /// The terms of an order, in whole packs of either precision.
    static constexpr std::size_t room(int order) { return round_up(term_count(Dim, order), 16); }

    std::array<double, round_up(term_count(Dim, max_order), 16)> terms;

    static double unit(const TargetCell<Dim>& cell) { return (std::max)(cell.radius, 1e-100); }

    /// Sets the same field about the centres of some parts of the cell, a pack's worth at most.
    VIRIAL_NOINLINE void pass_on(int order, const TargetCell<Dim>& cell,
                                 std::span<const TargetCell<Dim>> parts, FarField* fields) const {
        const auto each = [&](const auto& quantity) {
            return simd::generate<Doubles>([&](std::size_t lane) {
                       return quantity(parts[(std::min)(lane, parts.size() - 1)]);
                   }) /
                   Doubles(unit(cell));
        };
        PerAxis<Dim, Doubles> offset;
        for (int k = 0; k < Dim; ++k)
            offset[k] = each([&](const auto& part) { return part.centre[k] - cell.centre[k]; });
        const Doubles ratio = each(unit);

        const std::size_t count = room(order);
        std::array<Doubles, room(max_order)> lanes;
        for (std::size_t n = 0; n < count; ++n) lanes[n] = Doubles(terms[n]);
        Terms::template shift<false>(order, lanes.data(), offset);
        Terms::rescale(order, lanes.data(), Doubles(1.0) / ratio, ratio);
        for (std::size_t first = 0; first < count; first += Doubles::size) {
            std::array<Doubles, Doubles::size> rows;
            std::copy_n(&lanes[first], rows.size(), rows.begin());
            simd::transpose(rows);
            for (std::size_t i = 0; i < parts.size(); ++i)
                rows[i].store_unaligned(&fields[i].terms[first]);
        }
    }

    /// Adds the field at a group of the cell's targets.
    template <bool WithPotential>
    VIRIAL_NOINLINE void add_to(int order, const TargetCell<Dim>& cell, const Group<Dim>& group,
                                GroupSums<Dim>& sums) const {
        const Doubles per_length(1 / unit(cell));
        for (std::size_t p = 0; p < group.packs(); ++p) {
            auto offset =
                Separation<Dim, Doubles>{spread_over<Doubles>(cell.centre), group.positions(p)}.d;
            for (Doubles& x : offset.values) x *= per_length;
            auto field = Terms::template evaluate<WithPotential>(order, terms.data(), offset);
            field.depth *= Doubles(unit(cell));
            sums.packs[p] += field;
        }
    }
};

} // namespace virial::detail::inline VIRIAL_ISA
