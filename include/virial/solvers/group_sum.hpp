#pragma once

#include <virial/core/box.hpp>
#include <virial/core/config.hpp>
#include <virial/physics/multipole.hpp>
#include <virial/physics/pair.hpp>
#include <virial/simd/pack.hpp>
#include <virial/solvers/scale.hpp>
#include <virial/tree/traverse.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <span>

namespace virial::detail::inline VIRIAL_ISA {

/// The most targets that share one walk of the tree.
inline constexpr std::size_t group_size = 128;

/// Targets that lie close together.
template <int Dim>
struct Group {
    std::span<const Point<Dim, double>> targets;
    Box<Dim> box{};
    Interval sizes{};

    explicit Group(std::span<const Point<Dim, double>> points) : targets(points) {
        for (const Point<Dim, double>& target : targets) {
            box.include(target.position);
            sizes.include(target.size);
        }
    }
};

/// Sums lists of bodies and cells at a group of targets, which fill the SIMD lanes. In float,
/// coordinates are taken from the middle of the group, so that near sources keep their digits.
template <int Dim, Precision Work, SofteningPolicy Softening, bool WithPotential>
class GroupSum {
public:
    // NOLINTNEXTLINE(*-member-init): the lists are written before they are read
    GroupSum(const Group<Dim>& group, const Softening& softening, const Scale& scale)
        : law_{softening, scale.length}, scale_(scale), count_(group.targets.size()),
          side_(group.box.longest_side()) {
        if constexpr (in_float)
            for (int k = 0; k < Dim; ++k) origin_[k] = group.box.axes[k].middle();
        for (std::size_t i = 0; i < count_; ++i) own_[i] = local(group.targets[i]);
        for (std::size_t p = 0; p < packs(); ++p) {
            // Spare lanes repeat the last target.
            const auto gather = [&](auto quantity) {
                std::array<Work, width> lanes; // NOLINT(*-member-init)
                for (std::size_t lane = 0; lane < width; ++lane)
                    lanes[lane] = quantity(own_[(std::min)(p * width + lane, count_ - 1)]);
                return Pack::load_unaligned(lanes.data());
            };
            for (int k = 0; k < Dim; ++k)
                targets_[p].position[k] =
                    gather([k](const Local& point) { return point.position[k]; });
            targets_[p].size = gather([](const Local& point) { return point.size; });
            sums_[p] = Sum::zero();
        }
    }

    /// Adds the pull of the targets on one another.
    VIRIAL_NOINLINE void add_own() {
        const Pack last(static_cast<Work>(count_ - 1));
        for_packs(
            [&](std::size_t p, Sum& sum, const Target& target, Pack& nearest) VIRIAL_INLINE_LAMBDA {
                const Pack index = simd::smaller(
                    simd::lane_numbers<Work>() + Pack(static_cast<Work>(p * width)), last);
                Pack own(Work{0});
                for (std::size_t j = 0; j < count_; ++j, own += Pack(Work{1}))
                    note(nearest, attract_where<WithPotential>(index != own, sum, target,
                                                               broadcast(own_[j]), law_));
            });
    }

    /// Adds `point(i)` for i in a range of at most `group_size`.
    VIRIAL_INLINE void add_points(std::size_t begin, std::size_t end, const auto& point) {
        if (listed_ + (end - begin) > points_.size()) flush();
        Local* next = points_.data() + listed_;
        for (std::size_t i = begin; i < end; ++i) *next++ = local(point(i));
        listed_ += end - begin;
    }

    /// Adds cells with their quadrupoles.
    VIRIAL_NOINLINE void add_cells(tree::NodeList indices, const auto& sources) {
        struct Cell {
            Local point;
            Quadrupole<Dim, Work> quadrupole;
        };
        std::array<Cell, tree::batch_size> list; // NOLINT(*-member-init): filled below
        const std::span cells{list.data(), indices.size()};
        for (std::size_t i = 0; i < cells.size(); ++i) {
            cells[i].point = local(sources.monopole(indices[i]));
            cells[i].quadrupole = Quadrupole<Dim, Work>::of(
                sources.cells[indices[i]].multipole.spread, scale_.length);
        }
        for_packs([&](std::size_t /*p*/, Sum& sum, const Target& target,
                      Pack& nearest) VIRIAL_INLINE_LAMBDA {
            for (const Cell& cell : cells) {
                const Target source = broadcast(cell.point);

                const Separation<Dim, Pack> pair{target.position, source.position};
                attract<WithPotential>(sum, pair, law_(pair.r2, target.size, source.size),
                                       source.mass, broadcast(cell.quadrupole));
                note(nearest, pair);
            }
        });
    }

    /// Writes each target's sum in the caller's units. In float it may instead
    /// return false: some source was too close for float to place, or a sum overflowed.
    bool finish(std::span<FieldSum<Dim, double>> results) {
        flush();
        if (in_float && !is_resolved()) return false;
        for (std::size_t p = 0; p < packs(); ++p) {
            PerAxis<Dim, std::array<Work, width>> acceleration; // NOLINT(*-member-init)
            for (int k = 0; k < Dim; ++k) acceleration[k] = simd::lanes(sums_[p].acceleration[k]);
            const auto depth = simd::lanes(sums_[p].depth);
            for (std::size_t lane = 0; lane < (std::min)(width, count_ - p * width); ++lane) {
                FieldSum<Dim, Work> sum{{}, depth[lane]};
                for (int k = 0; k < Dim; ++k) sum.acceleration[k] = acceleration[k][lane];
                results[p * width + lane] = scale_.restore(sum);
            }
        }
        return true;
    }

private:
    using Pack = simd::Pack<Work>;
    using Local = Point<Dim, Work>;
    using Target = Point<Dim, Pack>;
    using Sum = FieldSum<Dim, Pack>;
    static constexpr std::size_t width = simd::width<Work>;
    static constexpr bool in_float = std::same_as<Work, float>;

    [[nodiscard]] std::size_t packs() const { return divide_up(count_, width); }

    [[nodiscard]] VIRIAL_INLINE Local local(Point<Dim, double> point) const {
        if constexpr (in_float) {
            VIRIAL_UNROLL
            for (int k = 0; k < Dim; ++k) point.position[k] -= origin_[k];
            return scale_.template apply<Work>(point);
        } else {
            return point;
        }
    }

    VIRIAL_INLINE static void note(Pack& nearest, const Separation<Dim, Pack>& pair) {
        if constexpr (in_float) nearest = simd::smaller(nearest, pair.r2);
    }

    VIRIAL_INLINE void for_packs(const auto& add) {
        Pack nearest = nearest_;
        for (std::size_t p = 0; p < packs(); ++p) {
            Sum sum = Sum::zero();
            add(p, sum, targets_[p], nearest);
            sums_[p] += sum;
        }
        nearest_ = nearest;
    }

    VIRIAL_NOINLINE void flush() {
        const std::span points{points_.data(), std::exchange(listed_, 0)};
        for_packs([&](std::size_t /*p*/, Sum& sum, const Target& target, Pack& nearest)
                      VIRIAL_INLINE_LAMBDA {
                          for (const Local& point : points) {
                              const Target source = broadcast(point);
                              const Separation<Dim, Pack> pair{target.position, source.position};
                              attract<WithPotential>(
                                  sum, pair, law_(pair.r2, target.size, source.size), source.mass);
                              note(nearest, pair);
                          }
                      });
    }

    /// Coordinates are good to 2^-26 of the group's side. At 2^-11 of it, the force of the nearest
    /// source is therefore good to 1e-4. Below 2^-26, the fourth power of a distance underflows.
    [[nodiscard]] bool is_resolved() const {
        const double least = (std::max)(0x1p-11 * side_ * scale_.length, 0x1p-26);
        Pack total(Work{0});
        for (std::size_t p = 0; p < packs(); ++p) {
            for (int k = 0; k < Dim; ++k) total += sums_[p].acceleration[k];
            total += sums_[p].depth;
        }
        return !simd::any(nearest_ < simd::constant<Pack>(square(least))) &&
               is_finite(simd::sum_lanes(total));
    }

    std::array<Target, group_size / width> targets_;
    std::array<Sum, group_size / width> sums_;
    Pack nearest_ = simd::constant<Pack>(0x1p60);
    std::array<Local, group_size> own_;
    std::array<Local, 2 * group_size> points_;
    std::size_t listed_ = 0;
    PairLaw<Softening, simd::QuickRoot> law_;
    Scale scale_;
    PerAxis<Dim, double> origin_{};
    std::size_t count_;
    double side_;
};

} // namespace virial::detail::inline VIRIAL_ISA
