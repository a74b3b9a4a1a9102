#pragma once

#include <virial/parallel/executor.hpp>
#include <virial/physics/multipole.hpp>
#include <virial/simd/transpose.hpp>
#include <virial/solvers/source_tree.hpp>
#include <virial/tree/pool.hpp>
#include <virial/tree/upward.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>

namespace virial::detail::inline VIRIAL_ISA {

/// Works out the records of a pack's worth of cells, one a lane.
template <int Dim>
class CellMeasure {
public:
    CellMeasure(SourceTree<Dim>& sources, tree::NodeList indices)
        : sources_(sources), indices_(indices) {}

    void run() {
        const Doubles counts = each([](const tree::Node& node) { return node.points.size(); });
        simd::any(counts > Doubles(double{most_bodies})) ? from_children() : from_bodies(counts);
        if (!sources_.sizes.empty())
            for (const std::uint32_t i : indices_) measure_sizes(i);
    }

private:
    /// Up to here, a tighter radius is worth going back to the bodies.
    static constexpr std::size_t most_bodies = 32;
    static_assert(most_bodies <= tree::padding);

    /// A body or a cell within the cell. One without mass is not there.
    struct Part {
        Multipole<Dim, Doubles> multipole;
        Doubles radius;
        Doubles mean_distance;
    };

    [[nodiscard]] VIRIAL_INLINE const tree::Node& node(std::size_t lane) const {
        return sources_.tree.nodes()[indices_[lane]];
    }
    [[nodiscard]] VIRIAL_INLINE Doubles each(const auto& quantity) const {
        return simd::generate<Doubles>([&](std::size_t lane) { return quantity(node(lane)); });
    }

    /// No count is zero, but the compiler cannot know that.
    VIRIAL_INLINE static std::uint32_t most(const Doubles& counts) {
        return (std::max)(1U, static_cast<std::uint32_t>(simd::maxima_of(std::array{counts})[0]));
    }

    VIRIAL_NOINLINE void from_bodies(const Doubles& counts) {
        using Values = std::array<Doubles, most_bodies>;
        const std::size_t count = most(counts);
        std::array<std::size_t, Doubles::size> begins;
        for (std::size_t lane = 0; lane < begins.size(); ++lane)
            begins[lane] = node(lane).points.begin;
        const auto load = [&](Values& bodies, const double* values) {
            for (std::size_t first = 0; first < count; first += Doubles::size)
                simd::gather<Doubles::size>(&bodies[first],
                                            [&](std::size_t lane) VIRIAL_INLINE_LAMBDA {
                                                return values + begins[lane] + first;
                                            });
        };
        PerAxis<Dim, Values> x;
        Values mass;
        for (int k = 0; k < Dim; ++k) load(x[k], sources_.axis(k));
        load(mass, sources_.masses.data());
        Doubles number(0.0);
        for (std::size_t j = 0; j < count; ++j, number += Doubles(1.0))
            mass[j] = simd::select(number < counts, mass[j], Doubles(0.0));
        combine<true>(count, [&](std::size_t j) VIRIAL_INLINE_LAMBDA {
            Part part{{{}, mass[j], {}}, Doubles(0.0), Doubles(0.0)};
            VIRIAL_UNROLL
            for (int k = 0; k < Dim; ++k) part.multipole.centre[k] = x[k][j];
            part.multipole.spread.entries.values.fill(Doubles(0.0));
            return part;
        });
    }

    VIRIAL_NOINLINE void from_children() {
        const Doubles counts = each([](const tree::Node& parent) { return parent.children; });
        const std::uint32_t count = most(counts);
        std::array<Part, std::size_t{1} << Dim> parts;
        for (std::uint32_t j = 0; j < count; ++j) {
            std::array<std::uint32_t, Doubles::size> children;
            for (std::size_t lane = 0; lane < children.size(); ++lane)
                children[lane] = node(lane).first_child + (j < node(lane).children ? j : 0);
            const auto cell = sources_.cells.gather(children.data());
            const auto shape = sources_.shapes.gather(children.data());
            const Doubles mass =
                simd::select(simd::constant<Doubles>(j) < counts, cell.mass, Doubles(0.0));
            parts[j] = {{cell.centre, mass, shape.spread}, cell.radius, shape.mean_distance};
        }
        combine<false>(count, [&](std::size_t j) VIRIAL_INLINE_LAMBDA { return parts[j]; });
    }

    template <bool AreBodies>
    VIRIAL_INLINE void combine(std::size_t count, const auto& part) {
        const auto whole = merge<Dim, Doubles>(
            count, [&](std::size_t j) VIRIAL_INLINE_LAMBDA { return part(j).multipole; });
        const Doubles area = whole.spread.trace() + Doubles(1e-300);
        const Doubles per_area = Doubles(1.0) / area;
        Doubles farthest(0.0);
        Doubles fourth(0.0);
        for (std::size_t j = 0; j < count; ++j) {
            const Part piece = part(j);
            const Doubles r2 = simd::select(
                piece.multipole.mass > Doubles(0.0),
                Separation<Dim, Doubles>{whole.centre, piece.multipole.centre}.r2, Doubles(0.0));
            farthest = simd::larger(farthest, AreBodies ? r2 : simd::root(r2) + piece.radius);
            const Doubles share = (r2 + square(piece.mean_distance)) * per_area;
            fourth += piece.multipole.mass * share * share;
        }
        const Doubles diagonal =
            each([](const tree::Node& n) { return n.side * std::sqrt(double{Dim}); });
        const Doubles radius = simd::smaller(AreBodies ? simd::root(farthest) : farthest, diagonal);
        const Doubles mean =
            simd::smaller(simd::root(area * simd::root(fourth / whole.mass)), radius);
        // The neglected terms of a round cell mostly cancel. Those of a flat one do not, nor those
        // of one with stragglers, whose mean distance is far above the root mean square.
        const Doubles straggle =
            simd::smaller(square(mean) * per_area - Doubles(1.4), Doubles(1.0));
        const Doubles extent =
            mean *
            simd::polynomial(simd::larger(flatness(whole.spread, per_area), straggle), 1.0, 0.8);
        sources_.cells.scatter(
            indices_.data(),
            {whole.mass, radius, extent, each([](const tree::Node& n) { return n.points.begin; }),
             each([](const tree::Node& n) { return n.points.end; }), whole.centre});
        sources_.shapes.scatter(indices_.data(), {whole.spread, mean});
    }

    /// 1 for bodies in a plane, falling to 0 as the cell fills out.
    VIRIAL_INLINE static Doubles flatness(Symmetric<Dim, Doubles> s, const Doubles& per_trace) {
        if constexpr (Dim == 3) {
            for (Doubles& entry : s.entries.values) entry *= per_trace;
            const Doubles determinant = s(0, 0) * (s(1, 1) * s(2, 2) - square(s(1, 2))) -
                                        s(0, 1) * (s(0, 1) * s(2, 2) - s(1, 2) * s(0, 2)) +
                                        s(0, 2) * (s(0, 1) * s(1, 2) - s(1, 1) * s(0, 2));
            return simd::larger(simd::polynomial(determinant, 1.0, -750.0), Doubles(0.0));
        }
        return Doubles(1.0);
    }

    void measure_sizes(std::size_t i) {
        const tree::Node& cell = sources_.tree.nodes()[i];
        CellSizes merged;
        const auto add = [&](const CellSizes& part, double mass) {
            merged.range.include(part.range);
            merged.mean += mass / sources_.cells[i].mass * part.mean;
        };
        for (std::size_t j = cell.points.begin; cell.is_leaf() && j < cell.points.end; ++j)
            add({{sources_.sizes[j], sources_.sizes[j]}, sources_.sizes[j]}, sources_.masses[j]);
        for (std::size_t j = cell.first_child; j < cell.first_child + cell.children; ++j)
            add(sources_.cell_sizes[j], sources_.cells[j].mass);
        merged.mean = std::clamp(merged.mean, merged.range.low, merged.range.high);
        sources_.cell_sizes[i] = merged;
    }

    SourceTree<Dim>& sources_;
    tree::NodeList indices_;
};

template <int Dim>
void measure_cells(SourceTree<Dim>& sources, const Executor& executor) {
    const std::size_t count = sources.tree.nodes().size();
    tree::resize_pool(sources.cells, count);
    tree::resize_pool(sources.shapes, count);
    tree::resize_pool(sources.cell_sizes, sources.sizes.empty() ? 0 : count);
    tree::upward<Doubles::size>(sources.tree, executor, [&](tree::NodeList some) {
        CellMeasure<Dim>{sources, some}.run();
    });
}

} // namespace virial::detail::inline VIRIAL_ISA
