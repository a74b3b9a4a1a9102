#pragma once

#include <virial/physics/translation.hpp>
#include <virial/simd/convert.hpp>
#include <virial/simd/inverse_root.hpp>
#include <virial/simd/transpose.hpp>
#include <virial/solvers/cell_moments.hpp>
#include <virial/solvers/far_field.hpp>
#include <virial/solvers/target_tree.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace virial::detail::inline VIRIAL_ISA {

/// A pack's worth of source cells as a target cell sees them.
template <int Dim>
struct Sight {
    PerAxis<Dim, Doubles> offset; ///< From each source to the target.
    Doubles softened2;            ///< The distance squared, with the softening.
    Doubles mass;                 ///< Zero in a spare lane.
    Doubles radius;
};

/// Sums the local terms of source cells about the centre of a target cell, with one source a lane.
template <int Dim, Precision Work>
class FarSum {
public:
    using Pack = simd::Pack<Work>;
    using Sights = std::array<Sight<Dim>, simd::doubles_in<Pack>>;

    FarSum(const CellMoments<Dim, Work>& moments, const TargetCell<Dim>& cell, bool with_potential)
        : moments_(moments), length_(FarField<Dim>::unit(cell)),
          acceleration_(cell.estimate.acceleration > 0 ? cell.estimate.acceleration : 1),
          with_potential_(with_potential) {}

    VIRIAL_NOINLINE void add(int order, const std::uint32_t* indices, const Sights& sights) {
        for (const std::size_t end = round_up(term_count(Dim, order), Pack::size); count_ < end;
             ++count_)
            local_[count_] = Pack(Work{0});

        std::array<Doubles, simd::doubles_in<Pack>> g;
        VIRIAL_UNROLL
        for (std::size_t p = 0; p < g.size(); ++p)
            g[p] = simd::ExactRoot{}(sights[p].softened2).first;
        const auto per_distance = [&](const auto& quantity) VIRIAL_INLINE_LAMBDA {
            return simd::narrow<Pack>([&](std::size_t p)
                                          VIRIAL_INLINE_LAMBDA { return quantity(p) * g[p]; });
        };
        PerAxis<Dim, Pack> direction;
        VIRIAL_UNROLL
        for (int k = 0; k < Dim; ++k)
            direction[k] = per_distance([&](std::size_t p) { return sights[p].offset[k]; });
        const Pack pull = per_distance(
            [&](std::size_t p) { return sights[p].mass * g[p] * Doubles(1 / acceleration_); });

        typename CellMoments<Dim, Work>::Lanes moments;
        if (moment_degree(order) > 1)
            moments_.gather(moments, indices, moment_degree(order),
                            per_distance([&](std::size_t p) { return sights[p].radius; }));
        const Translation<Dim, Pack> translation{order, moments.data(), direction};
        translation.add_to(local_.data(), pull,
                           per_distance([&](std::size_t /*part*/) { return Doubles(length_); }));
        if (!with_potential_) return;
        const Pack shares = translation.depth();
        for (std::size_t p = 0; p < g.size(); ++p)
            depth_ += sights[p].mass * g[p] * simd::widen(shares, p);
    }

    VIRIAL_NOINLINE void add_to(FarField<Dim>& field) const {
        for (std::size_t first = 0; first < count_; first += Pack::size) {
            const Pack totals = simd::sum_each<Pack>(
                Pack::size, [&](std::size_t n) VIRIAL_INLINE_LAMBDA { return local_[first + n]; });
            VIRIAL_UNROLL
            for (std::size_t p = 0; p < simd::doubles_in<Pack>; ++p) {
                double* const terms = &field.terms[first + p * Doubles::size];
                simd::multiply_add(simd::widen(totals, p), Doubles(acceleration_),
                                   Doubles::load_unaligned(terms))
                    .store_unaligned(terms);
            }
        }
        field.terms[0] += simd::sum_lanes(depth_) / length_;
    }

private:
    /// From degree 1 on. That of degree 0 would leave the range of float, and is in `depth_`.
    std::array<Pack, FarField<Dim>::room(max_order)> local_;
    Doubles depth_ = Doubles(0.0);
    const CellMoments<Dim, Work>& moments_;
    double length_; ///< The units of the local terms.
    double acceleration_;
    std::size_t count_ = 0; ///< The terms in use.
    bool with_potential_;
};

} // namespace virial::detail::inline VIRIAL_ISA
