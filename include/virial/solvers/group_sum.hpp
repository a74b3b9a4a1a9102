#pragma once

#include <virial/core/config.hpp>
#include <virial/physics/multipole.hpp>
#include <virial/physics/pair.hpp>
#include <virial/simd/convert.hpp>
#include <virial/simd/pack.hpp>
#include <virial/solvers/group_lanes.hpp>
#include <virial/solvers/scale.hpp>
#include <virial/solvers/source_tree.hpp>
#include <virial/tree/traverse.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>

namespace virial::detail::inline VIRIAL_ISA {

/// Sums bodies and cells at a group of targets, in one precision.
template <int Dim, Precision Work, SofteningPolicy Softening>
class GroupSum {
public:
    /// If `rough`, 1/r is the processor's bare estimate.
    GroupSum(const Group<Dim>& group, const Softening& softening, const Scale& scale,
             bool with_potential, bool rough = false)
        : lanes_(group, scale), softening_(softening), with_potential_(with_potential),
          rough_(rough) {}

    void add_point(const Point<Dim, double>& point) {
        if (listed_ >= flush_size) flush();
        const Point<Dim, Work> local = lanes_.local(point);
        for (int k = 0; k < Dim; ++k) position_[k][listed_] = local.position[k];
        mass_[listed_] = local.mass;
        size_[listed_++] = local.size;
    }

    /// Adds the sources at some places, at most `group_size`. It copies whole packs, past their
    /// end.
    VIRIAL_INLINE void add_sources(tree::Range places, const SourceTree<Dim>& sources) {
        if (listed_ >= flush_size) flush();
        // Copies, which the compiler need not read again after each store.
        const std::size_t listed = listed_;
        const auto origin = lanes_.origin();
        const Scale scale = lanes_.scale();
        for (std::size_t i = 0; i < places.size(); i += Pack::size) {
            const std::size_t from = places.begin + i;
            Packs point{
                {}, simd::load_scaled<Pack>(&sources.masses[from], 0, scale.mass), Pack(Work{0})};
            VIRIAL_UNROLL
            for (int k = 0; k < Dim; ++k)
                point.position[k] =
                    simd::load_scaled<Pack>(sources.axis(k) + from, origin[k], scale.length);
            VIRIAL_UNROLL
            for (int k = 0; k < Dim; ++k)
                point.position[k].store_unaligned(&position_[k][listed + i]);
            point.mass.store_unaligned(&mass_[listed + i]);
            if constexpr (PairLaw<Softening>::reads_size) {
                if (!sources.sizes.empty())
                    point.size = simd::load_scaled<Pack>(&sources.sizes[from], 0, 1);
                point.size.store_unaligned(&size_[listed + i]);
            }
        }
        listed_ = listed + places.size();
    }

    /// Adds the pull of the targets, which are at these places, on one another. It must come first.
    void add_own(tree::Range places, const SourceTree<Dim>& sources) {
        add_sources(places, sources);
        dispatch([&]<bool WithPotential>(const auto& law) { sum_own<WithPotential>(law); });
        listed_ = 0;
    }

    /// Adds cells with their quadrupoles. It reads the indices in whole packs.
    void add_cells(tree::NodeList indices, const SourceTree<Dim>& sources) {
        for (std::size_t first = 0; first < indices.size(); first += Pack::size) {
            const Cells cells = gather(&indices[first], sources);
            dispatch([&]<bool WithPotential>(const auto& law) {
                sum_cells<WithPotential>(law, cells,
                                         (std::min)(Pack::size, indices.size() - first));
            });
        }
    }

    /// As `GroupLanes::add_to`.
    bool finish(GroupSums<Dim>& results, double resolution) {
        flush();
        // Typical errors, which are well below the bounds.
        const double of_root = rough_ && !with_potential_ ? simd::RoughRoot::error<Pack> / 4 : 0;
        return lanes_.add_to(results, resolution, of_root + 0x1p-23);
    }

private:
    using Pack = simd::Pack<Work>;
    using Packs = Point<Dim, Pack>;
    using Sum = FieldSum<Dim, Pack>;

    /// Short lists let the next leaves arrive from memory while these are summed.
    static constexpr std::size_t flush_size = 32;
    using List = std::array<Work, flush_size + group_size + Pack::size>;

    /// One cell a lane, in the group's own coordinates.
    struct Cells {
        Packs points;
        Quadrupole<Dim, Pack> quadrupoles;
    };

    VIRIAL_INLINE Cells gather(const std::uint32_t* indices, const SourceTree<Dim>& sources) const {
        std::array<Multipole<Dim, Doubles>, simd::doubles_in<Pack>> parts;
        VIRIAL_UNROLL
        for (std::size_t p = 0; p < parts.size(); ++p) {
            const std::uint32_t* const some = indices + p * Doubles::size;
            const auto cell = sources.cells.gather(some);
            parts[p] = {cell.centre, cell.mass, sources.shapes.gather(some).spread};
        }
        const auto narrow = [&](double origin, double scale,
                                const auto& field) VIRIAL_INLINE_LAMBDA {
            return simd::narrow<Pack>([&](std::size_t p) VIRIAL_INLINE_LAMBDA {
                return (field(parts[p]) - Doubles(origin)) * Doubles(scale);
            });
        };
        const Scale scale = lanes_.scale();
        Packs points{
            {}, narrow(0, scale.mass, [](const auto& cell) { return cell.mass; }), Pack(Work{0})};
        VIRIAL_UNROLL
        for (int k = 0; k < Dim; ++k)
            points.position[k] = narrow(lanes_.origin()[k], scale.length,
                                        [k](const auto& cell) { return cell.centre[k]; });
        if (PairLaw<Softening>::reads_size && !sources.sizes.empty())
            points.size = simd::generate<Pack>(
                [&](std::size_t lane) { return sources.cell_sizes[indices[lane]].mean; });
        Symmetric<Dim, Pack> spread;
        VIRIAL_UNROLL
        for (int e = 0; e < spread.count; ++e)
            spread.entries[e] = narrow(0, square(scale.length),
                                       [e](const auto& cell) { return cell.spread.entries[e]; });
        return {points, Quadrupole<Dim, Pack>::of(spread)};
    }

    VIRIAL_INLINE void dispatch(const auto& kernel) const {
        const double scale = lanes_.scale().length;
        const PairLaw<Softening, simd::QuickRoot> law{softening_, scale};
        if (with_potential_) return kernel.template operator()<true>(law);
        if constexpr (std::same_as<Work, float>)
            if (rough_)
                return kernel.template operator()<false>(
                    PairLaw<Softening, simd::RoughRoot>{softening_, scale});
        kernel.template operator()<false>(law);
    }

    void flush() {
        if (listed_ == 0) return;
        dispatch([&]<bool WithPotential>(const auto& law) { sum_points<WithPotential>(law); });
        listed_ = 0;
    }

    [[nodiscard]] VIRIAL_INLINE Packs listed(std::size_t i) const {
        Packs point{{}, Pack(mass_[i]), Pack(PairLaw<Softening>::reads_size ? size_[i] : 0)};
        VIRIAL_UNROLL
        for (int k = 0; k < Dim; ++k) point.position[k] = Pack(position_[k][i]);
        return point;
    }

    template <bool WithPotential>
    VIRIAL_NOINLINE void sum_own(const auto law) {
        lanes_.add_to_each([&](std::size_t first, const Packs& targets, Sum& sum,
                               const auto& note) VIRIAL_INLINE_LAMBDA {
            const Pack index = Pack(static_cast<Work>(first)) +
                               simd::select(simd::first_lanes<Work>(listed_ - first),
                                            simd::lane_numbers<Work>(), Pack(Work{0}));
            Pack own(Work{0});
            for (std::size_t i = 0; i < listed_; ++i) {
                note(attract_where<WithPotential>(index != own, sum, targets, listed(i), law));
                own += Pack(Work{1});
            }
        });
    }

    template <bool WithPotential>
    VIRIAL_NOINLINE void sum_points(const auto law) {
        lanes_.add_to_each([&](std::size_t /*first*/, const Packs& targets, Sum& sum,
                               const auto& note) VIRIAL_INLINE_LAMBDA {
            for (std::size_t i = 0; i < listed_; ++i) {
                const Packs source = listed(i);
                const Separation<Dim, Pack> pair{targets.position, source.position};
                const Kernel<Pack> kernel = law(pair.r2, targets.size, source.size);
                attract<WithPotential>(sum, pair, kernel, source.mass);
                note({pair.r2, source.mass * kernel.force});
            }
        });
    }

    template <bool WithPotential>
    VIRIAL_NOINLINE void sum_cells(const auto law, const Cells& cells, std::size_t count) {
        lanes_.add_to_each([&](std::size_t /*first*/, const Packs& targets, Sum& sum,
                               const auto& note) VIRIAL_INLINE_LAMBDA {
            for (std::size_t i = 0; i < count; ++i) {
                const auto one = [i](const Pack& lanes)
                                     VIRIAL_INLINE_LAMBDA { return Pack(simd::lane(lanes, i)); };
                Packs source{{}, one(cells.points.mass), one(cells.points.size)};
                VIRIAL_UNROLL
                for (int k = 0; k < Dim; ++k) source.position[k] = one(cells.points.position[k]);
                Quadrupole<Dim, Pack> quadrupole{{}, one(cells.quadrupoles.half_trace)};
                VIRIAL_UNROLL
                for (int e = 0; e < quadrupole.tensor.count; ++e)
                    quadrupole.tensor.entries[e] = one(cells.quadrupoles.tensor.entries[e]);
                const Separation<Dim, Pack> pair{targets.position, source.position};
                const Kernel<Pack> kernel = law(pair.r2, targets.size, source.size);
                attract<WithPotential>(sum, pair, kernel, source.mass, quadrupole);
                note({pair.r2, source.mass * kernel.force});
            }
        });
    }

    GroupLanes<Dim, Work> lanes_;
    PerAxis<Dim, List> position_;
    List mass_;
    List size_;
    std::size_t listed_ = 0;
    Softening softening_;
    bool with_potential_;
    bool rough_;
};

} // namespace virial::detail::inline VIRIAL_ISA
