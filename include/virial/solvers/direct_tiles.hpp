#pragma once

// The loops of the direct sum, over tiles that fit in the first-level cache.

#include <virial/core/config.hpp>
#include <virial/core/vector.hpp>
#include <virial/physics/pair.hpp>
#include <virial/simd/pack.hpp>
#include <virial/simd/transpose.hpp>
#include <virial/solvers/direct_columns.hpp>
#include <virial/solvers/tournament.hpp>

#include <algorithm>
#include <array>
#include <cstddef>

namespace virial::detail::inline VIRIAL_ISA {

/// Sums pairs of the matrix of bodies. Each pair below the diagonal is computed once, for both.
template <int Dim, Precision Real, SofteningPolicy Softening, bool WithPotential>
struct Tiles {
    using Pack = simd::Pack<Real>;
    using Sum = FieldSum<Dim, Pack>;
    using Data = Columns<Dim, Real, PairLaw<Softening>::reads_size, WithPotential>;
    static constexpr std::size_t width = simd::width<Real>;
    static constexpr std::size_t together = 4;
    static constexpr std::size_t corner_size = 16;

    Data bodies;
    PairLaw<Softening> law;

    /// Starts the sums of a tile's bodies with the pairs among them.
    VIRIAL_INLINE void triangle(Span tile) const {
        for (std::size_t i = tile.begin; i < tile.end; i += corner_size) {
            const Span strip{i, (std::min)(tile.end, i + corner_size)};
            corner(strip);
            if (i > tile.begin) rectangle(strip, {tile.begin, i});
        }
    }

    /// As `rectangle`, but the columns' new terms are summed apart and then added, so that rounding
    /// grows with the number of tiles and not of bodies.
    void tile_pair(Span rows, Span columns) const {
        std::array<Sum, max_tile / width> earlier;
        for (std::size_t j = columns.begin, p = 0; j < columns.end; j += width, ++p) {
            earlier[p] = bodies.load_sums(j);
            bodies.store_sums(j, Sum::zero());
        }
        rectangle(rows, columns);
        for (std::size_t j = columns.begin, p = 0; j < columns.end; j += width, ++p)
            bodies.store_sums(j, earlier[p] += bodies.load_sums(j));
    }

    /// Adds the pairs of a row and a column. The columns are whole packs.
    VIRIAL_NOINLINE void rectangle(Span rows, Span columns) const {
        if constexpr (simd::registers >= 8 * together)
            for (; rows.begin + together <= rows.end; rows.begin += together)
                add_rows_together(rows.begin, columns);
        if (rows.begin < rows.end) add_rows_in_turn(rows, columns);
    }

    /// Adds the pull of some of the bodies to probes, in whole packs.
    void probe(const Data& probes, Span targets, Span sources) const {
        const Tiles self = *this;
        for (std::size_t i = targets.begin; i < targets.end; i += width) {
            const Point<Dim, Pack> target = probes.targets(i);
            Sum sum = Sum::zero();
            for (std::size_t j = sources.begin; j < sources.end; ++j) {
                const Point<Dim, Pack> source = self.bodies.one(j);
                const Separation<Dim, Pack> pair{target.position, source.position};
                attract<WithPotential>(sum, pair, self.law(pair, target.size, source.size),
                                       source.mass);
            }
            probes.for_sums(sum, [i](Real* column, const Pack& part) {
                simd::store(column + i, simd::load(column + i) + part);
            });
        }
    }

    /// The field at one of the first `count` bodies, from all the others.
    [[nodiscard]] FieldSum<Dim, Real> single(std::size_t i, std::size_t count) const {
        const Tiles self = *this;
        const Point<Dim, Pack> target = self.bodies.one(i);
        Sum total = Sum::zero();
        for (std::size_t first = 0; first < count; first += width * max_tile) {
            Sum sum = Sum::zero();
            for (std::size_t j = first; j < (std::min)(count, first + width * max_tile);
                 j += width) {
                const Point<Dim, Pack> source = self.bodies.pack(j);
                if (i - j < width || j + width > count) [[unlikely]] {
                    const Pack own(static_cast<Real>((std::min)(i - j, width)));
                    attract_where<WithPotential>(simd::first_lanes<Real>(count - j) &
                                                     (simd::lane_numbers<Real>() != own),
                                                 sum, target, source, self.law);
                    continue;
                }
                const Separation<Dim, Pack> pair{target.position, source.position};
                attract<WithPotential>(sum, pair, self.law(pair, target.size, source.size),
                                       source.mass);
            }
            total += sum;
        }
        FieldSum<Dim, Real> field{{}, simd::sum_lanes(total.depth)};
        for (int k = 0; k < Dim; ++k)
            field.acceleration[k] = simd::sum_lanes(total.acceleration[k]);
        return field;
    }

private:
    /// Starts the sums of up to `corner_size` bodies with the pairs among them. This is the whole
    /// of a few-body problem, so it is laid out for latency: each sum is stored once, as a pack.
    VIRIAL_INLINE void corner(Span block) const {
        const Tiles self = *this;
        std::array<Sum, corner_size> from_earlier;
        const std::size_t count = (std::min)(block.end - block.begin, corner_size);
        VIRIAL_UNROLL
        for (std::size_t first = 0; first < corner_size; first += width) {
            if (first >= count) break;
            const std::size_t end = (std::min)(count, first + width);
            const Point<Dim, Pack> own = self.bodies.pack(block.begin + first);
            Sum sum = Sum::zero();
            for (std::size_t i = first + width; i < count; ++i) {
                if (first == 0) from_earlier[i] = Sum::zero();
                self.interact(self.bodies.one(block.begin + i), from_earlier[i], own, sum);
            }
            self.within_pack(own, sum, {block.begin + first, block.begin + end});
            if (first > 0) {
                VIRIAL_UNROLL
                for (int k = 0; k < Dim; ++k)
                    sum.acceleration[k] += simd::sum_each<Pack>(end - first, [&](std::size_t i) {
                        return from_earlier[first + i].acceleration[k];
                    });
                if constexpr (WithPotential)
                    sum.depth += simd::sum_each<Pack>(
                        end - first, [&](std::size_t i) { return from_earlier[first + i].depth; });
            }
            self.bodies.store_sums(block.begin + first, sum);
        }
    }

    /// Within a pack, both directions of a pair cost no more than one. Each lane takes the other
    /// bodies in order: in turn t, that is body t + 1 from its own lane on, and body t before.
    VIRIAL_INLINE void within_pack(const Point<Dim, Pack>& own, Sum& sum, Span span) const {
        const Pack lane = simd::lane_numbers<Real>();
        const typename Pack::batch_bool_type is_body =
            lane < Pack(static_cast<Real>(static_cast<int>(span.end - span.begin)));
        Pack turn(Real{0});
        for (std::size_t j = span.begin; j + 1 < span.end; ++j, turn += Pack(Real{1})) {
            const Point<Dim, Pack> other =
                bodies.read([&](const Real* column) VIRIAL_INLINE_LAMBDA {
                    return simd::select(lane <= turn, Pack(column[j + 1]), Pack(column[j]));
                });
            attract_where<WithPotential>(is_body, sum, own, other, law);
        }
    }

    VIRIAL_INLINE void interact(const Point<Dim, Pack>& a, Sum& a_sum, const Point<Dim, Pack>& b,
                                Sum& b_sum) const {
        const Separation<Dim, Pack> pair{a.position, b.position};
        const Kernel<Pack> kernel = law(pair, a.size, b.size);
        attract<WithPotential>(a_sum, pair, kernel, b.mass);
        react<WithPotential>(b_sum, pair, kernel, a.mass);
    }

    /// Several rows share each load and store of a column, where there are registers for it.
    VIRIAL_INLINE void add_rows_together(std::size_t first, Span columns) const {
        // Packs may alias anything, so a store would reload members that are not in a local copy.
        const Tiles self = *this;
        std::array<Point<Dim, Pack>, together> rows;
        std::array<Sum, together> sums;
        VIRIAL_UNROLL
        for (std::size_t r = 0; r < together; ++r) {
            rows[r] = self.bodies.one(first + r);
            sums[r] = Sum::zero();
        }
        for (std::size_t j = columns.begin; j < columns.end; j += width) {
            const Point<Dim, Pack> column = self.bodies.pack(j);
            Sum column_sum = self.bodies.load_sums(j);
            VIRIAL_UNROLL
            for (std::size_t r = 0; r < together; ++r)
                self.interact(rows[r], sums[r], column, column_sum);
            self.bodies.store_sums(j, column_sum);
        }
        VIRIAL_UNROLL
        for (std::size_t r = 0; r < together; ++r) self.bodies.add_lanes(first + r, sums[r]);
    }

    /// The kernels of the next row are computed while those of this one are applied. Otherwise the
    /// sums, waiting for their square root, would fill the processor's queue.
    VIRIAL_INLINE void add_rows_in_turn(Span rows, Span columns) const {
        const Tiles self = *this;
        std::array<Pack, max_tile / width> force;
        std::array<Pack, max_tile / width> potential;
        const std::size_t packs = (columns.end - columns.begin) / width;
        const auto prepare = [&](const Point<Dim, Pack>& row, const Point<Dim, Pack>& column,
                                 std::size_t p) VIRIAL_INLINE_LAMBDA {
            const Kernel<Pack> kernel = self.law(
                Separation<Dim, Pack>{row.position, column.position}, row.size, column.size);
            force[p] = kernel.force;
            if constexpr (WithPotential) potential[p] = kernel.potential;
        };
        const auto add_row = [&](std::size_t i, bool is_last) VIRIAL_INLINE_LAMBDA {
            const Point<Dim, Pack> row = self.bodies.one(i);
            const Point<Dim, Pack> next_row = self.bodies.one(is_last ? i : i + 1);
            Sum sum = Sum::zero();
            for (std::size_t p = 0, j = columns.begin; p < packs; ++p, j += width) {
                const Point<Dim, Pack> column = self.bodies.pack(j);
                const Separation<Dim, Pack> pair{row.position, column.position};
                const Kernel<Pack> kernel{WithPotential ? potential[p] : Pack{}, force[p], {}, {}};
                Sum column_sum = self.bodies.load_sums(j);
                attract<WithPotential>(sum, pair, kernel, column.mass);
                react<WithPotential>(column_sum, pair, kernel, row.mass);
                self.bodies.store_sums(j, column_sum);
                if (!is_last) prepare(next_row, column, p);
            }
            self.bodies.add_lanes(i, sum);
        };
        const Point<Dim, Pack> first = self.bodies.one(rows.begin);
        for (std::size_t p = 0; p < packs; ++p)
            prepare(first, self.bodies.pack(columns.begin + p * width), p);
        for (std::size_t i = rows.begin; i + 1 < rows.end; ++i) add_row(i, false);
        add_row(rows.end - 1, true);
    }
};

} // namespace virial::detail::inline VIRIAL_ISA
