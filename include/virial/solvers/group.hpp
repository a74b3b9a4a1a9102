#pragma once

#include <virial/core/box.hpp>
#include <virial/core/config.hpp>
#include <virial/physics/pair.hpp>
#include <virial/simd/pack.hpp>
#include <virial/solvers/scale.hpp>
#include <virial/tree/tree.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <span>

namespace virial::detail::inline VIRIAL_ISA {

/// The most targets that share one list of sources.
inline constexpr std::size_t group_size = 128;

/// Targets that lie close together.
template <int Dim>
struct Group {
    std::span<const Point<Dim, double>> targets;
    tree::Range own; ///< Their places among the sources; empty for probes.
    Box<Dim> box{};
    Interval sizes{};

    Group(std::span<const Point<Dim, double>> points, tree::Range places)
        : targets(points), own(places) {
        for (const Point<Dim, double>& target : targets) {
            box.include(target.position);
            sizes.include(target.size);
        }
    }
};

/// A group's targets and their sums, one a SIMD lane. In float, coordinates are taken from the
/// middle of the group, so that near sources keep their digits.
template <int Dim, Precision Work>
class GroupLanes {
public:
    using Pack = simd::Pack<Work>;
    using Sum = FieldSum<Dim, Pack>;
    static constexpr std::size_t width = simd::width<Work>;
    static constexpr bool in_float = std::same_as<Work, float>;

    explicit GroupLanes(const Scale& scale) : scale_(scale) {}

    VIRIAL_NOINLINE void start(const Group<Dim>& group) {
        count_ = group.targets.size();
        side_ = group.box.longest_side();
        nearest_ = simd::constant<Pack>(0x1p60);
        if constexpr (in_float) origin_ = group.box.middle();
        for (std::size_t i = 0; i < round_up(count_, width); ++i) {
            // Spare lanes repeat the last target.
            const Point<Dim, Work> point = local(group.targets[(std::min)(i, count_ - 1)]);
            for (int k = 0; k < Dim; ++k) position_[k][i] = point.position[k];
            size_[i] = point.size;
        }
        for (std::size_t p = 0; p * width < count_; ++p) sums_[p] = Sum::zero();
    }

    [[nodiscard]] std::size_t count() const { return count_; }

    [[nodiscard]] const PerAxis<Dim, double>& origin() const { return origin_; }
    [[nodiscard]] const Scale& scale() const { return scale_; }

    /// A point in the group's own coordinates.
    [[nodiscard]] VIRIAL_INLINE Point<Dim, Work> local(Point<Dim, double> point) const {
        if constexpr (in_float) {
            VIRIAL_UNROLL
            for (int k = 0; k < Dim; ++k) point.position[k] -= origin_[k];
            return scale_.template apply<Work>(point);
        } else {
            return point;
        }
    }

    /// Adds what `add(first target, targets, sum, note)` sums for each pack of targets. It passes
    /// every separation to `note`.
    VIRIAL_INLINE void add_to_each(const auto& add) {
        Pack nearest = nearest_;
        const auto note = [&]([[maybe_unused]] const Separation<Dim, Pack>& pair)
                              VIRIAL_INLINE_LAMBDA {
                                  if constexpr (in_float) nearest = simd::smaller(nearest, pair.r2);
                              };
        for (std::size_t i = 0; i < count_; i += width) {
            Point<Dim, Pack> targets{{}, {}, simd::load(&size_[i])};
            VIRIAL_UNROLL
            for (int k = 0; k < Dim; ++k) targets.position[k] = simd::load(&position_[k][i]);
            Sum sum = Sum::zero();
            add(i, targets, sum, note);
            sums_[i / width] += sum;
        }
        nearest_ = nearest;
    }

    /// Writes each target's sum in the caller's units. In float it may instead return false: some
    /// source was too close for float to give its force to `resolution`, or a sum overflowed.
    [[nodiscard]] VIRIAL_NOINLINE bool read(std::span<FieldSum<Dim, double>> results,
                                            double resolution) const {
        if (in_float && !is_resolved(resolution)) return false;
        for (std::size_t i = 0; i < count_; ++i) {
            const Sum& packs = sums_[i / width];
            FieldSum<Dim, Work> sum{{}, simd::lane(packs.depth, i % width)};
            for (int k = 0; k < Dim; ++k)
                sum.acceleration[k] = simd::lane(packs.acceleration[k], i % width);
            results[i] = scale_.restore(sum);
        }
        return true;
    }

private:
    /// Coordinates are good to 2^-26 of the group's side. A force is three times less accurate than
    /// its distance. Below 2^-26, the fourth power of a distance underflows.
    [[nodiscard]] bool is_resolved(double resolution) const {
        const double least = (std::max)(3 * 0x1p-26 / resolution * side_ * scale_.length, 0x1p-26);
        Pack total(Work{0});
        for (std::size_t p = 0; p * width < count_; ++p) {
            for (int k = 0; k < Dim; ++k) total += sums_[p].acceleration[k];
            total += sums_[p].depth;
        }
        return !simd::any(nearest_ < simd::constant<Pack>(square(least))) &&
               is_finite(simd::sum_lanes(total));
    }

    alignas(Pack) PerAxis<Dim, std::array<Work, group_size>> position_;
    alignas(Pack) std::array<Work, group_size> size_;
    std::array<Sum, group_size / width> sums_;
    Pack nearest_;
    Scale scale_;
    PerAxis<Dim, double> origin_{};
    std::size_t count_ = 0;
    double side_ = 0;
};

} // namespace virial::detail::inline VIRIAL_ISA
