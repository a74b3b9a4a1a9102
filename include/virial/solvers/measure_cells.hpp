#pragma once

#include <virial/parallel/executor.hpp>
#include <virial/physics/multipole.hpp>
#include <virial/simd/transpose.hpp>
#include <virial/solvers/source_tree.hpp>
#include <virial/tree/pool.hpp>

#include <algorithm>
#include <array>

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
    static constexpr std::size_t most_bodies = most_measured_bodies;
    static_assert(most_bodies <= tree::padding);

    using Part = Measures<Dim, Doubles>;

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
            PerAxis<Dim, Doubles> position;
            VIRIAL_UNROLL
            for (int k = 0; k < Dim; ++k) position[k] = x[k][j];
            return Part::of_body(position, mass[j]);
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
        const Part whole = Part::template of_parts<AreBodies>(
            count, part, each([](const tree::Node& n) { return n.side; }));
        sources_.cells.scatter(indices_.data(),
                               {whole.multipole.mass, whole.radius, whole.extent(),
                                each([](const tree::Node& n) { return n.points.begin; }),
                                each([](const tree::Node& n) { return n.points.end; }),
                                whole.multipole.centre});
        sources_.shapes.scatter(indices_.data(), {whole.multipole.spread, whole.mean_distance});
    }

    void measure_sizes(std::size_t i) {
        const tree::Node& cell = sources_.tree.nodes()[i];
        const double mass = sources_.cells[i].mass;
        sources_.cell_sizes[i] =
            cell.is_leaf()
                ? CellSizes::of_parts(
                      cell.points.begin, cell.points.end,
                      [&](std::size_t j) { return CellSizes::of_body(sources_.sizes[j]); },
                      [&](std::size_t j) { return sources_.masses[j] / mass; })
                : CellSizes::of_parts(
                      cell.first_child, cell.first_child + cell.children,
                      [&](std::size_t j) { return sources_.cell_sizes[j]; },
                      [&](std::size_t j) { return sources_.cells[j].mass / mass; });
    }

    SourceTree<Dim>& sources_;
    tree::NodeList indices_;
};

template <int Dim>
void measure_cells(SourceTree<Dim>& sources, std::uint32_t root, const Executor& executor) {
    const std::size_t count = sources.tree.nodes().size();
    tree::resize_pool(sources.cells, count);
    tree::resize_pool(sources.shapes, count);
    tree::resize_pool(sources.cell_sizes, sources.sizes.empty() ? 0 : count);
    sources.template upward<Doubles::size>(
        root, executor, [&](tree::NodeList some) { CellMeasure<Dim>{sources, some}.run(); });
}

} // namespace virial::detail::inline VIRIAL_ISA
