#pragma once

#include <virial/core/box.hpp>
#include <virial/parallel/executor.hpp>
#include <virial/physics/pair.hpp>
#include <virial/solvers/acceptance.hpp>
#include <virial/solvers/source_tree.hpp>
#include <virial/solvers/tree_pass.hpp>
#include <virial/tree/pool.hpp>
#include <virial/tree/traverse.hpp>
#include <virial/tree/tree.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace virial::detail::inline VIRIAL_ISA {

/// A ball around some targets.
template <int Dim>
struct TargetCell {
    tree::Range points;
    std::uint32_t first_part = 0;
    std::uint32_t parts = 0;
    PerAxis<Dim, double> centre{};
    double radius = 0;
    Interval sizes{};
    Estimate estimate{};
    bool wanted = false; ///< One of its targets needs a result.
};

/// The cells of a tree of halves, regrouped so that each has up to eight parts.
template <int Dim>
class TargetTree {
public:
    using Cell = TargetCell<Dim>;
    static constexpr std::size_t max_parts = 8;

    void build(const TargetSet<Dim>& targets, std::size_t most_targets, const Executor& executor) {
        are_sources_ = targets.points.are_sources();
        const std::size_t capacity = cells_.capacity();
        cells_.clear();
        const Frontier top = gather(targets.points.tree.nodes(), 0, most_targets);
        const Stub whole = close(top);
        cells_.push_back({whole.points, whole.first_part, whole.parts});
        if (cells_.capacity() != capacity) tree::reserve_margin(cells_, cells_.size());

        executor.for_blocks(cells_.size(), 64, [&](std::size_t begin, std::size_t end) {
            for (std::size_t i = begin; i < end; ++i)
                if (cells_[i].parts == 0) measure_group(cells_[i], targets);
        });
        for (Cell& cell : cells_)
            if (cell.parts > 0) enclose_parts(cell);
    }

    [[nodiscard]] bool are_sources() const { return are_sources_; }

    /// Parts come before their cell, so the root is last.
    [[nodiscard]] std::span<Cell> cells() { return cells_; }
    [[nodiscard]] std::span<const Cell> cells() const { return cells_; }
    [[nodiscard]] std::span<const Cell> parts(const Cell& cell) const {
        return cells().subspan(cell.first_part, cell.parts);
    }

private:
    struct Stub {
        tree::Range points;
        std::uint32_t first_part;
        std::uint32_t parts;
    };

    /// Cells that have no parent yet. Their rank is the number of levels below the deepest.
    struct Frontier {
        std::array<Stub, max_parts> stubs;
        std::size_t count;
        int rank;
    };

    /// Works from the leaves up, so that the lowest cells, which are most of them, are the fullest.
    Frontier gather(std::span<const tree::Node> nodes, std::size_t i, std::size_t most_targets) {
        if (nodes[i].points.size() <= most_targets) return {{{{nodes[i].points, 0, 0}}}, 1, 0};
        Frontier a = gather(nodes, nodes[i].first_child, most_targets);
        Frontier b = gather(nodes, nodes[i].first_child + 1, most_targets);
        const auto promote = [&](Frontier& frontier, int rank) {
            if (frontier.rank < rank) frontier = {{{close(frontier)}}, 1, rank};
        };
        promote(a, b.rank);
        promote(b, a.rank);
        if (a.count + b.count > max_parts) {
            promote(a, a.rank + 1);
            promote(b, a.rank);
        }
        std::copy_n(b.stubs.begin(), b.count,
                    a.stubs.begin() + static_cast<std::ptrdiff_t>(a.count));
        a.count += b.count;
        return a;
    }

    Stub close(const Frontier& frontier) {
        if (frontier.count == 1) return frontier.stubs[0];
        const auto first = static_cast<std::uint32_t>(cells_.size());
        for (const Stub& stub : std::span{frontier.stubs}.first(frontier.count))
            cells_.push_back({stub.points, stub.first_part, stub.parts});
        return {{frontier.stubs[0].points.begin, cells_.back().points.end},
                first,
                static_cast<std::uint32_t>(frontier.count)};
    }

    static void measure_group(Cell& cell, const TargetSet<Dim>& targets) {
        const Group<Dim> group{targets.points, cell.points};
        cell.wanted = targets.wants(cell.points);
        cell.sizes = group.sizes;
        cell.centre = group.box.middle();
        std::array radius2{Doubles(0.0)};
        for (std::size_t p = 0; p < group.packs(); ++p)
            radius2[0] = simd::larger(
                radius2[0],
                Separation<Dim, Doubles>{spread_over<Doubles>(cell.centre), group.positions(p)}.r2);
        cell.radius = std::sqrt(simd::maxima_of(radius2)[0]);
    }

    void enclose_parts(Cell& cell) const {
        Box<Dim> box;
        for (const Cell& part : parts(cell)) {
            cell.wanted |= part.wanted;
            cell.sizes.include(part.sizes);
            for (int k = 0; k < Dim; ++k)
                box.axes[k].include({part.centre[k] - part.radius, part.centre[k] + part.radius});
        }
        cell.centre = box.middle();
        for (const Cell& part : parts(cell))
            cell.radius =
                (std::max)(cell.radius,
                           std::sqrt(Separation<Dim, double>{cell.centre, part.centre}.r2) +
                               part.radius);
    }

    std::vector<Cell> cells_;
    bool are_sources_ = false;
};

} // namespace virial::detail::inline VIRIAL_ISA
