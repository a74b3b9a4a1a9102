#pragma once

#include <virial/core/box.hpp>
#include <virial/physics/multipole.hpp>
#include <virial/physics/pair.hpp>
#include <virial/simd/transpose.hpp>
#include <virial/solvers/cell.hpp>
#include <virial/solvers/sorted_points.hpp>
#include <virial/tree/pool.hpp>
#include <virial/tree/upward.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

namespace virial::detail::inline VIRIAL_ISA {

using simd::Doubles;

/// What the walks read of a cell, or of one cell a lane. `Measures` explains the fields.
template <int Dim, simd::Number T>
struct alignas(64) SourceCell {
    T mass;
    T radius;
    T extent;
    T begin; ///< The places of its bodies.
    T end;
    PerAxis<Dim, T> centre;
};

template <int Dim, simd::Number T>
struct alignas(64) CellShape {
    Symmetric<Dim, T> spread;
    T mean_distance;
};

/// One record a cell. Each is a cache line of doubles, so a pack's worth turns quickly into lanes.
template <template <int, simd::Number> class Record, int Dim>
struct CellRecords : std::vector<Record<Dim, double>> {
    using Lanes = Record<Dim, Doubles>;

    [[nodiscard]] VIRIAL_INLINE Lanes gather(const std::uint32_t* indices) const {
        Columns columns;
        simd::gather<fields>(columns.data(), [&](std::size_t lane) VIRIAL_INLINE_LAMBDA {
            return reinterpret_cast<const double*>(&(*this)[indices[lane]]);
        });
        Lanes lanes;
        std::memcpy(static_cast<void*>(&lanes), &columns, (std::min)(sizeof lanes, sizeof columns));
        return lanes;
    }

    VIRIAL_INLINE void scatter(const std::uint32_t* indices, const Lanes& lanes) {
        Columns columns;
        columns.fill(Doubles(0.0));
        std::memcpy(static_cast<void*>(&columns), &lanes, (std::min)(sizeof lanes, sizeof columns));
        simd::scatter(columns.data(), fields, [&](std::size_t lane) VIRIAL_INLINE_LAMBDA {
            return reinterpret_cast<double*>(&(*this)[indices[lane]]);
        });
    }

private:
    static constexpr std::size_t fields = sizeof(Record<Dim, double>) / sizeof(double);
    using Columns = std::array<Doubles, fields>;
};

/// The tree of the sources, with the mass and shape of its cells.
template <int Dim>
struct SourceTree : SortedPoints<Dim> {
    using SortedPoints<Dim>::masses, SortedPoints<Dim>::sizes, SortedPoints<Dim>::axis;

    CellRecords<SourceCell, Dim> cells;
    CellRecords<CellShape, Dim> shapes;
    std::vector<CellSizes> cell_sizes; ///< Empty if the sources have no sizes.

    /// Sources that are no targets, in a tree of their own that follows this one in all arrays.
    SortedPoints<Dim> halo;
    std::array<std::uint32_t, 2> root_nodes{}; ///< The second is 0 without a halo.

    [[nodiscard]] tree::NodeList roots() const {
        return {root_nodes.data(), root_nodes[1] == 0 ? 1U : 2U};
    }

    void graft_halo() {
        root_nodes[1] = static_cast<std::uint32_t>(this->tree.nodes().size());
        this->tree.graft(halo.tree);
        tree::append_to_pool(masses, this->tree.size(), halo.masses);
        if (!sizes.empty()) tree::append_to_pool(sizes, this->tree.size(), halo.sizes);
    }

    /// As `tree::upward`, for the cells under one of the roots.
    template <std::size_t Width>
    void upward(std::uint32_t root, const Executor& executor, const auto& visit) const {
        tree::upward<Width>(root == 0 ? this->tree : halo.tree, executor, [&](tree::NodeList some) {
            std::array<std::uint32_t, Width> indices;
            for (std::size_t i = 0; i < Width; ++i) indices[i] = root + some[i];
            visit(tree::NodeList{indices});
        });
    }

    [[nodiscard]] VIRIAL_INLINE tree::Range places(std::size_t i) const {
        return {static_cast<std::uint32_t>(cells[i].begin),
                static_cast<std::uint32_t>(cells[i].end)};
    }

    [[nodiscard]] VIRIAL_INLINE Point<Dim, double> source(std::size_t place) const {
        Point<Dim, double> point{{}, masses[place], sizes.empty() ? 0 : sizes[place]};
        VIRIAL_UNROLL
        for (int k = 0; k < Dim; ++k) point.position[k] = axis(k)[place];
        return point;
    }

    /// A cell as one point, at its centre of mass.
    [[nodiscard]] VIRIAL_INLINE Point<Dim, double> monopole(std::size_t i) const {
        return {cells[i].centre, cells[i].mass, sizes.empty() ? 0 : cell_sizes[i].mean};
    }

    VIRIAL_INLINE void prefetch_leaf(std::size_t i) const {
        VIRIAL_UNROLL
        for (const std::size_t step : {0U, 8U, 15U}) {
            VIRIAL_UNROLL
            for (int k = 0; k < Dim; ++k) VIRIAL_PREFETCH(axis(k) + places(i).begin + step);
            VIRIAL_PREFETCH(masses.data() + places(i).begin + step);
        }
    }
};

} // namespace virial::detail::inline VIRIAL_ISA
