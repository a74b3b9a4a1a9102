#pragma once

#include <virial/parallel/executor.hpp>
#include <virial/physics/expansion.hpp>
#include <virial/simd/convert.hpp>
#include <virial/simd/transpose.hpp>
#include <virial/solvers/source_tree.hpp>
#include <virial/tree/pool.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace virial::detail::inline VIRIAL_ISA {

/// The moments of every cell from degree 2 on, in units of its own mass and radius, where float can
/// hold them. They are worked out for one cell a lane.
template <int Dim, Precision Work>
class CellMoments {
public:
    using Terms = Expansion<Dim>;
    using Pack = simd::Pack<Work>;
    /// With room for the last pack's worth of terms.
    using Lanes = std::array<Pack, term_count(Dim, max_moment_degree) + Pack::size>;

    void build(const SourceTree<Dim>& sources, int order, const Executor& executor) {
        degree_ = moment_degree(order);
        stride_ = round_up(count(degree_), Pack::size);
        tree::resize_pool(moments_, sources.cells.size() * stride_);
        for (const std::uint32_t root : sources.roots())
            sources.template upward<Pack::size>(root, executor, [&](tree::NodeList some) {
                if (sources.tree.nodes()[some[0]].is_leaf()) from_bodies(sources, some);
                else from_children(sources, some);
            });
    }

    VIRIAL_INLINE void prefetch(std::size_t cell) const {
        VIRIAL_PREFETCH(&moments_[cell * stride_]);
    }

    /// The moments of a pack's worth of cells, up to a degree, for these radii.
    VIRIAL_NOINLINE void gather(Lanes& __restrict lanes, const std::uint32_t* indices, int degree,
                                const Pack radius) const {
        const std::size_t needed = count(degree);
        for (std::size_t first = 0; first < needed; first += Pack::size) {
            const auto row = [&](std::size_t lane) VIRIAL_INLINE_LAMBDA {
                return &moments_[indices[lane] * stride_ + first];
            };
            Pack* const columns = &lanes[Terms::first_moment + first];
            if (needed - first <= Pack::size / 2) simd::gather<Pack::size / 2>(columns, row);
            else simd::gather<Pack::size>(columns, row);
        }
        Pack power = radius;
        Terms::template for_terms<2, max_moment_degree>(
            degree, [&](std::size_t i) VIRIAL_INLINE_LAMBDA {
                if (Terms::term[i].degree > Terms::term[i - 1].degree) power *= radius;
                lanes[i] *= power;
            });
    }

private:
    static std::size_t count(int degree) { return term_count(Dim, degree) - Terms::first_moment; }

    using CellLanes = std::array<SourceCell<Dim, Doubles>, simd::doubles_in<Pack>>;

    static CellLanes gather_cells(const SourceTree<Dim>& sources, const std::uint32_t* indices) {
        CellLanes lanes;
        for (std::size_t part = 0; part < lanes.size(); ++part)
            lanes[part] = sources.cells.gather(indices + part * Doubles::size);
        return lanes;
    }

    template <simd::Number T>
    VIRIAL_INLINE static T per_length(const T& radius) {
        return simd::select(radius > T(1e-300), T(1.0) / simd::larger(radius, T(1e-300)), T(0.0));
    }

    void clear(Lanes& sums) const {
        std::fill_n(&sums[Terms::first_moment], stride_, Pack(Work{0}));
    }

    VIRIAL_NOINLINE void from_bodies(const SourceTree<Dim>& sources, tree::NodeList leaves) {
        using Bodies = std::array<Pack, tree::full_leaf>;
        std::array<std::array<std::array<Work, tree::full_leaf>, Pack::size>, Dim + 1> rows;
        for (std::size_t lane = 0; lane < Pack::size; ++lane) {
            const auto& cell = sources.cells[leaves[lane]];
            const tree::Range points = sources.tree.nodes()[leaves[lane]].points;
            const auto load = [&](std::size_t field, const double* values, double origin,
                                  double factor) VIRIAL_INLINE_LAMBDA {
                VIRIAL_UNROLL
                for (std::size_t j = 0; j < tree::full_leaf; j += Pack::size)
                    simd::load_scaled<Pack>(values + points.begin + j, origin, factor,
                                            points.size() - j, 0)
                        .store_unaligned(&rows[field][lane][j]);
            };
            const double scale = -per_length(cell.radius);
            VIRIAL_UNROLL
            for (int k = 0; k < Dim; ++k)
                load(static_cast<std::size_t>(k), sources.axis(k), cell.centre[k], scale);
            load(Dim, sources.masses.data(), 0, 1 / cell.mass);
        }
        std::array<Bodies, Dim + 1> bodies;
        for (std::size_t field = 0; field <= Dim; ++field)
            simd::gather<tree::full_leaf>(
                bodies[field].data(),
                [&](std::size_t lane) VIRIAL_INLINE_LAMBDA { return rows[field][lane].data(); });

        Lanes sums;
        clear(sums);
        for (std::size_t j = 0; j < tree::full_leaf; ++j) {
            PerAxis<Dim, Pack> offset;
            VIRIAL_UNROLL
            for (std::size_t k = 0; k < Dim; ++k) offset.values[k] = bodies[k][j];
            Terms::add_powers(degree_, sums.data(), offset, bodies[Dim][j]);
        }
        for (std::size_t n = Terms::first_moment; n < term_count(Dim, degree_); ++n)
            sums[n] *= simd::constant<Pack>(Terms::term[n].inverse_factorial);
        store(leaves, sums);
    }

    VIRIAL_NOINLINE void from_children(const SourceTree<Dim>& sources, tree::NodeList parents) {
        const CellLanes cells = gather_cells(sources, parents.data());
        Lanes sums;
        clear(sums);
        for (std::uint32_t half = 0; half < 2; ++half) {
            std::array<std::uint32_t, Pack::size> indices;
            for (std::size_t lane = 0; lane < Pack::size; ++lane)
                indices[lane] = sources.tree.nodes()[parents[lane]].first_child + half;
            const CellLanes children = gather_cells(sources, indices.data());
            const auto in_radii = [&](const auto& length) VIRIAL_INLINE_LAMBDA {
                return simd::narrow<Pack>([&](std::size_t p) VIRIAL_INLINE_LAMBDA {
                    return length(p) * per_length(cells[p].radius);
                });
            };
            PerAxis<Dim, Pack> delta;
            for (int k = 0; k < Dim; ++k)
                delta[k] = in_radii(
                    [&](std::size_t p) { return cells[p].centre[k] - children[p].centre[k]; });
            Lanes part;
            std::fill_n(part.begin(), Terms::first_moment, Pack(Work{0}));
            part[0] = Pack(Work{1});
            gather(part, indices.data(), degree_,
                   in_radii([&](std::size_t p) { return children[p].radius; }));
            Terms::template shift<true>(degree_, part.data(), delta);
            const Pack share =
                simd::narrow<Pack>([&](std::size_t p) { return children[p].mass / cells[p].mass; });
            for (std::size_t n = Terms::first_moment; n < term_count(Dim, degree_); ++n)
                sums[n] = simd::multiply_add(share, part[n], sums[n]);
        }
        store(parents, sums);
    }

    VIRIAL_NOINLINE void store(tree::NodeList indices, const Lanes& lanes) {
        simd::scatter(&lanes[Terms::first_moment], stride_,
                      [&](std::size_t lane)
                          VIRIAL_INLINE_LAMBDA { return &moments_[indices[lane] * stride_]; });
    }

    std::vector<Work> moments_;
    std::size_t stride_ = 0;
    int degree_ = 0;
};

} // namespace virial::detail::inline VIRIAL_ISA
