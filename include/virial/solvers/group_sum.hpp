#pragma once

#include <virial/core/config.hpp>
#include <virial/physics/multipole.hpp>
#include <virial/physics/pair.hpp>
#include <virial/simd/pack.hpp>
#include <virial/solvers/group.hpp>
#include <virial/solvers/scale.hpp>
#include <virial/tree/traverse.hpp>

#include <array>
#include <cstddef>
#include <span>
#include <utility>

namespace virial::detail::inline VIRIAL_ISA {

/// Collects bodies and cells into lists that stay in the first-level cache, and sums each list at
/// a group of targets.
template <int Dim, Precision Work, SofteningPolicy Softening>
class GroupSum {
public:
    GroupSum(const Group<Dim>& group, const Softening& softening, const Scale& scale,
             bool with_potential)
        : lanes_(group, scale), law_{softening, scale.length}, with_potential_(with_potential) {}

    /// Adds `point(i)` for i in a range of at most `group_size`.
    VIRIAL_INLINE void add_points(std::size_t begin, std::size_t end, const auto& point) {
        if (listed_ + (end - begin) > points_.size()) flush();
        for (std::size_t i = begin; i < end; ++i) points_[listed_++] = lanes_.local(point(i));
    }

    /// Adds the pull of the targets on one another. It must come before any other source.
    void add_own(const Group<Dim>& group) {
        add_points(0, lanes_.count(), [&](std::size_t i) { return group.targets[i]; });
        const std::span own{points_.data(), std::exchange(listed_, 0)};
        with_potential_ ? sum_own<true>(own) : sum_own<false>(own);
    }

    /// Adds cells with their quadrupoles.
    void add_cells(tree::NodeList indices, const auto& sources) {
        std::array<Cell, tree::batch_size> list;
        const std::span cells{list.data(), indices.size()};
        for (std::size_t i = 0; i < cells.size(); ++i) {
            cells[i].point = lanes_.local(sources.monopole(indices[i]));
            cells[i].quadrupole = Quadrupole<Dim, Work>::of(
                sources.cells[indices[i]].multipole.spread, law_.length_scale);
        }
        with_potential_ ? sum_cells<true>(cells) : sum_cells<false>(cells);
    }

    /// As `GroupLanes::read`.
    bool finish(std::span<FieldSum<Dim, double>> results) {
        flush();
        return lanes_.read(results);
    }

private:
    using Pack = simd::Pack<Work>;
    using Packs = Point<Dim, Pack>;
    using Sum = FieldSum<Dim, Pack>;

    struct Cell {
        Point<Dim, Work> point;
        Quadrupole<Dim, Work> quadrupole;
    };

    void flush() {
        const std::span points{points_.data(), std::exchange(listed_, 0)};
        with_potential_ ? sum_points<true>(points) : sum_points<false>(points);
    }

    template <bool WithPotential>
    VIRIAL_NOINLINE void sum_own(std::span<const Point<Dim, Work>> points) {
        const Pack last(static_cast<Work>(points.size() - 1));
        lanes_.add_to_each([&](std::size_t first, const Packs& targets, Sum& sum,
                               const auto& note) VIRIAL_INLINE_LAMBDA {
            const Pack index =
                simd::smaller(simd::lane_numbers<Work>() + Pack(static_cast<Work>(first)), last);
            Pack own(Work{0});
            for (const Point<Dim, Work>& point : points) {
                note(attract_where<WithPotential>(index != own, sum, targets, broadcast(point),
                                                  law_));
                own += Pack(Work{1});
            }
        });
    }

    template <bool WithPotential>
    VIRIAL_NOINLINE void sum_points(std::span<const Point<Dim, Work>> points) {
        lanes_.add_to_each([&](std::size_t /*first*/, const Packs& targets, Sum& sum,
                               const auto& note) VIRIAL_INLINE_LAMBDA {
            for (const Point<Dim, Work>& point : points) {
                const Packs source = broadcast(point);
                const Separation<Dim, Pack> pair{targets.position, source.position};
                attract<WithPotential>(sum, pair, law_(pair.r2, targets.size, source.size),
                                       source.mass);
                note(pair);
            }
        });
    }

    template <bool WithPotential>
    VIRIAL_NOINLINE void sum_cells(std::span<const Cell> cells) {
        lanes_.add_to_each([&](std::size_t /*first*/, const Packs& targets, Sum& sum,
                               const auto& note) VIRIAL_INLINE_LAMBDA {
            for (const Cell& cell : cells) {
                const Packs source = broadcast(cell.point);
                const Separation<Dim, Pack> pair{targets.position, source.position};
                attract<WithPotential>(sum, pair, law_(pair.r2, targets.size, source.size),
                                       source.mass, broadcast(cell.quadrupole));
                note(pair);
            }
        });
    }

    GroupLanes<Dim, Work> lanes_;
    std::array<Point<Dim, Work>, 2 * group_size> points_;
    std::size_t listed_ = 0;
    PairLaw<Softening, simd::QuickRoot> law_;
    bool with_potential_;
};

} // namespace virial::detail::inline VIRIAL_ISA
