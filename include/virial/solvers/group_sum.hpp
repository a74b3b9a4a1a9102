#pragma once

#include <virial/core/config.hpp>
#include <virial/physics/multipole.hpp>
#include <virial/physics/pair.hpp>
#include <virial/simd/pack.hpp>
#include <virial/solvers/group.hpp>
#include <virial/solvers/scale.hpp>
#include <virial/solvers/source_tree.hpp>
#include <virial/tree/traverse.hpp>

#include <array>
#include <cstddef>
#include <span>
#include <vector>

namespace virial::detail::inline VIRIAL_ISA {

/// Collects bodies and cells into lists that stay in the first-level cache, and sums each list at
/// a group of targets.
template <int Dim, Precision Work, SofteningPolicy Softening>
class GroupSum {
public:
    GroupSum(const Softening& softening, const Scale& scale, bool with_potential)
        : lanes_(scale), law_{softening, scale.length}, with_potential_(with_potential) {}

    void start(const Group<Dim>& group) { lanes_.start(group); }

    void add_point(const Point<Dim, double>& point) {
        if (listed_ >= list_size) flush();
        const Point<Dim, Work> local = lanes_.local(point);
        for (int k = 0; k < Dim; ++k) position_[k][listed_] = local.position[k];
        mass_[listed_] = local.mass;
        size_[listed_++] = local.size;
    }

    /// Adds the sources at some places, at most `group_size`. It copies whole packs, past their
    /// end.
    VIRIAL_INLINE void add_sources(tree::Range places, const SourceTree<Dim>& sources) {
        if (listed_ + places.size() > list_size) flush();
        const auto copy = [&](std::size_t i, List& to, const std::vector<double>& from,
                              double origin, double scale) VIRIAL_INLINE_LAMBDA {
            simd::load_scaled<Pack>(&from[places.begin + i], origin, scale)
                .store_unaligned(&to[listed_ + i]);
        };
        for (std::size_t i = 0; i < places.size(); i += Pack::size) {
            VIRIAL_UNROLL
            for (int k = 0; k < Dim; ++k)
                copy(i, position_[k], sources.positions[k], lanes_.origin()[k],
                     lanes_.scale().length);
            copy(i, mass_, sources.masses, 0, lanes_.scale().mass);
            if constexpr (Law::reads_size) {
                if (sources.sizes.empty()) Pack(Work{0}).store_unaligned(&size_[listed_ + i]);
                else copy(i, size_, sources.sizes, 0, 1);
            }
        }
        listed_ += places.size();
    }

    /// Adds the pull of the targets, which are at these places, on one another. It must come first.
    void add_own(tree::Range places, const SourceTree<Dim>& sources) {
        add_sources(places, sources);
        with_potential_ ? sum_own<true>() : sum_own<false>();
        listed_ = 0;
    }

    /// Adds cells with their quadrupoles.
    void add_cells(tree::NodeList indices, const SourceTree<Dim>& sources) {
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
    bool finish(std::span<FieldSum<Dim, double>> results, double resolution) {
        flush();
        return lanes_.read(results, resolution);
    }

private:
    using Pack = simd::Pack<Work>;
    using Packs = Point<Dim, Pack>;
    using Sum = FieldSum<Dim, Pack>;

    struct Cell {
        Point<Dim, Work> point;
        Quadrupole<Dim, Work> quadrupole;
    };

    using Law = PairLaw<Softening, simd::QuickRoot>;
    static constexpr std::size_t list_size = 3 * group_size;
    using List = std::array<Work, list_size + Pack::size>;

    void flush() {
        with_potential_ ? sum_points<true>() : sum_points<false>();
        listed_ = 0;
    }

    [[nodiscard]] VIRIAL_INLINE Packs listed(std::size_t i) const {
        Packs point{{}, Pack(mass_[i]), Pack(Law::reads_size ? size_[i] : 0)};
        VIRIAL_UNROLL
        for (int k = 0; k < Dim; ++k) point.position[k] = Pack(position_[k][i]);
        return point;
    };

    template <bool WithPotential>
    VIRIAL_NOINLINE void sum_own() {
        const Pack last(static_cast<Work>(listed_ - 1));
        lanes_.add_to_each([&](std::size_t first, const Packs& targets, Sum& sum,
                               const auto& note) VIRIAL_INLINE_LAMBDA {
            const Pack index =
                simd::smaller(simd::lane_numbers<Work>() + Pack(static_cast<Work>(first)), last);
            Pack own(Work{0});
            for (std::size_t i = 0; i < listed_; ++i) {
                note(attract_where<WithPotential>(index != own, sum, targets, listed(i), law_));
                own += Pack(Work{1});
            }
        });
    }

    template <bool WithPotential>
    VIRIAL_NOINLINE void sum_points() {
        lanes_.add_to_each([&](std::size_t /*first*/, const Packs& targets, Sum& sum,
                               const auto& note) VIRIAL_INLINE_LAMBDA {
            for (std::size_t i = 0; i < listed_; ++i) {
                const Packs source = listed(i);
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
    PerAxis<Dim, List> position_;
    List mass_;
    List size_;
    std::size_t listed_ = 0;
    Law law_;
    bool with_potential_;
};

} // namespace virial::detail::inline VIRIAL_ISA
