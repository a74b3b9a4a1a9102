#pragma once

#include <virial/core/config.hpp>
#include <virial/physics/pair.hpp>
#include <virial/simd/convert.hpp>
#include <virial/simd/pack.hpp>
#include <virial/solvers/group.hpp>
#include <virial/solvers/scale.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>

namespace virial::detail::inline VIRIAL_ISA {

/// A group's targets and their sums, one a SIMD lane. In float, coordinates are taken from the
/// middle of the group, so that near sources keep their digits.
template <int Dim, Precision Work>
class GroupLanes {
public:
    using Pack = simd::Pack<Work>;
    using Sum = FieldSum<Dim, Pack>;
    using Total = FieldSum<Dim, simd::Doubles>;
    static constexpr std::size_t parts = simd::doubles_in<Pack>;
    static constexpr bool in_float = std::same_as<Work, float>;

    VIRIAL_NOINLINE GroupLanes(const Group<Dim>& group, const Scale& scale)
        : scale_(scale), packs_(divide_up(group.places.size(), Pack::size)),
          side_(group.box.longest_side()) {
        if constexpr (in_float) origin_ = group.box.middle();
        for (std::size_t p = 0; p < packs_; ++p) {
            const std::size_t first = group.places.begin + p * Pack::size;
            // Spare lanes repeat the pack's first target.
            const auto load = [&](const double* values, double origin,
                                  double factor) VIRIAL_INLINE_LAMBDA {
                return simd::load_scaled<Pack>(values + first, origin, factor,
                                               group.places.end - first,
                                               (values[first] - origin) * factor);
            };
            VIRIAL_UNROLL
            for (int k = 0; k < Dim; ++k)
                targets_[p].position[k] = load(group.points.axis(k), origin_[k], scale.length);
            targets_[p].size =
                group.points.sizes.empty() ? Pack(Work{0}) : load(group.points.sizes.data(), 0, 1);
            strengths_[p] = {simd::constant<Pack>(0x1p60), Pack(Work{0})};
            for (std::size_t part = 0; part < parts; ++part)
                sums_[p * parts + part] = Total::zero();
        }
    }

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
    /// the strength of every pair to `note`.
    VIRIAL_INLINE void add_to_each(const auto& add) {
        for (std::size_t p = 0; p < packs_; ++p) {
            Strength<Pack> all = strengths_[p];
            const auto note =
                [&]([[maybe_unused]] const Strength<Pack>& pair) VIRIAL_INLINE_LAMBDA {
                    if constexpr (in_float)
                        all = {simd::smaller(all.r2, pair.r2), all.weight + pair.weight};
                };
            Sum sum = Sum::zero();
            add(p * Pack::size, Point<Dim, Pack>{targets_[p]}, sum, note);
            strengths_[p] = all;
            VIRIAL_UNROLL
            for (std::size_t part = 0; part < parts; ++part) {
                Total wide{{}, simd::widen(sum.depth, part)};
                VIRIAL_UNROLL
                for (int k = 0; k < Dim; ++k)
                    wide.acceleration[k] = simd::widen(sum.acceleration[k], part);
                sums_[p * parts + part] += wide;
            }
        }
    }

    /// Adds the sums, in the caller's units. In float it may instead return false: some source was
    /// too close for float to give its force to `resolution`, or a sum overflowed.
    /// `of_pull` is the relative error of one pair's force.
    [[nodiscard]] VIRIAL_NOINLINE bool add_to(GroupSums<Dim>& results, double resolution,
                                              double of_pull) const {
        if (in_float && !is_resolved(resolution)) return false;
        for (std::size_t p = 0; p < packs_ * parts; ++p)
            results.packs[p] += scale_.restore(sums_[p]);
        const double unit = scale_.acceleration_unit();
        for (std::size_t p = 0; in_float && p < packs_; ++p) {
            const Pack blur = simd::polynomial(simd::root(strengths_[p].r2), rounding(), of_pull);
            for (std::size_t part = 0; part < parts; ++part)
                results.noise[p * parts + part] = simd::widen(strengths_[p].weight, part) *
                                                  simd::widen(blur, part) * simd::Doubles(unit);
        }
        return true;
    }

private:
    /// Coordinates are good to 2^-26 of the group's side. A force is three times less accurate than
    /// its distance.
    [[nodiscard]] double rounding() const { return 3 * 0x1p-26 * side_ * scale_.length; }

    [[nodiscard]] bool is_resolved(double resolution) const {
        // Below 2^-26, the fourth power of a distance underflows.
        const double least = (std::max)(rounding() / resolution, 0x1p-26);
        Pack nearest = strengths_[0].r2;
        for (std::size_t p = 1; p < packs_; ++p) nearest = simd::smaller(nearest, strengths_[p].r2);
        simd::Doubles total(0.0);
        for (std::size_t p = 0; p < packs_ * parts; ++p) {
            for (int k = 0; k < Dim; ++k) total += sums_[p].acceleration[k];
            total += sums_[p].depth;
        }
        return !simd::any(nearest < simd::constant<Pack>(square(least))) &&
               is_finite(simd::sum_lanes(total));
    }

    std::array<Point<Dim, Pack>, group_size / Pack::size> targets_;
    std::array<Total, group_size / simd::Doubles::size> sums_;
    /// The least distance and the sum of the weights.
    std::array<Strength<Pack>, group_size / Pack::size> strengths_;
    Scale scale_;
    PerAxis<Dim, double> origin_{};
    std::size_t packs_;
    double side_;
};

} // namespace virial::detail::inline VIRIAL_ISA
