#pragma once

#include <virial/physics/pair.hpp>
#include <virial/simd/inverse_root.hpp>
#include <virial/simd/pack.hpp>
#include <virial/solvers/accuracy.hpp>
#include <virial/solvers/cell_moments.hpp>
#include <virial/solvers/far_field.hpp>
#include <virial/solvers/opening.hpp>
#include <virial/solvers/source_tree.hpp>
#include <virial/solvers/target_tree.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

namespace virial::detail::inline VIRIAL_ISA {

/// One level of the fast multipole method. The parts of a target cell fill the lanes of a pack and
/// meet each source that is near the cell. A source is expanded for the parts that it is far from,
/// and left to the others.
template <int Dim, int Order, Precision Work, SofteningPolicy Softening>
class CellWalk {
public:
    using Pack = simd::Pack<Work>;
    using Cell = TargetCell<Dim>;

    CellWalk(const SourceTree<Dim>& sources, const Softening& softening, const Accuracy& accuracy,
             const Cell& cell, std::span<const Cell> parts, tree::NodeList near)
        : sources_(sources), softening_(softening), centre_(cell.centre),
          all_lanes_((1U << parts.size()) - 1) {
        // The lanes must hold high powers of every distance, so the range of distances is bounded.
        // Sources that are nearer than that are left to the parts, which will have smaller units.
        double farthest2 = square(softening.pair_length(cell.sizes.high, cell.sizes.high));
        for (const std::uint32_t i : near) {
            const auto& source = sources.cells[i];
            farthest2 =
                (std::max)(farthest2, Separation<Dim, double>{centre_, source.multipole.centre}.r2 +
                                          square(source.radius));
        }
        units_.length = (std::max)({cell.radius, span_limit * std::sqrt(farthest2), 1e-100});

        units_.acceleration = cell.acceleration > 0 ? cell.acceleration : 1;
        per_length_ = 1 / units_.length;
        per_mass_ = square(per_length_) / units_.acceleration;

        const auto each = [&](const auto& quantity) {
            return simd::generate<Pack>([&](std::size_t lane) {
                return quantity(parts[(std::min)(lane, parts.size() - 1)]);
            });
        };
        for (int k = 0; k < Dim; ++k)
            offset_[k] =
                each([&](const Cell& part) { return (part.centre[k] - centre_[k]) * per_length_; });
        radius_ = each([&](const Cell& part) { return part.radius * per_length_; });
        allowed_ = each([&](const Cell& part) {
            return (std::min)(1e30, accuracy.expansion * part.acceleration / units_.acceleration);
        });
        least_size_ = each([](const Cell& part) { return part.sizes.low; });
        most_size_ = each([](const Cell& part) { return part.sizes.high; });
        // Offsets are rounded relative to the cell's radius.
        const double resolved =
            (std::max)(span_limit, 4 * std::numeric_limits<Work>::epsilon() / accuracy.tolerance);
        least_distance2_ = simd::constant<Pack>(square(
            (std::max)(resolved * cell.radius, rounding_distance(centre_, accuracy.tolerance)) *
            per_length_));
        // Sources are opened until they are about twice the size of the parts.
        for (const Cell& part : parts)
            open_above_ += 2.2 * part.radius / static_cast<double>(parts.size());
    }

    /// Returns the number of pairs of cells that it expanded.
    std::uint64_t run(const CellMoments<Dim, Order, Work>& moments,
                      const Inheritance<Dim, Order, Work>& inherited,
                      FarField<Dim, Order, Work>& field) const {
        field.start(inherited, units_, offset_);
        const auto nodes = sources_.tree.nodes();
        std::uint64_t expanded = 0;
        std::size_t near_count = 0;

        // A queue, so that the test of one source does not wait for that of the last.
        std::array<std::uint32_t, 2048> queue;
        static_assert(max_near_cells < std::tuple_size_v<decltype(queue)>);
        std::copy_n(inherited.nodes.begin(), inherited.node_count, queue.begin());
        for (std::size_t head = 0, tail = inherited.node_count; head < tail;) {
            // All tests of a round come first, so that none waits for the outcome of another.
            const std::size_t count = (std::min)(round_size, tail - head);
            Round round;
            for (std::size_t r = 0; r < count; ++r)
                meet(round, r, queue[(head + r) % queue.size()]);

            std::array<std::size_t, orders.size()> far_counts{};
            for (std::size_t r = 0; r < count; ++r, ++head) {
                const std::uint32_t i = round.nodes[r];
                const unsigned near_lanes = all_lanes_ & ~round.far_lanes[r];
                // Opening is a choice, so a full list only means that sources stay whole.
                const bool open = all_hold(near_lanes != 0, !nodes[i].is_leaf(),
                                           sources_.cells[i].radius > open_above_,
                                           near_count + (tail - head) + 2 < max_near_cells);
                queue[tail % queue.size()] = nodes[i].first_child;
                queue[(tail + 1) % queue.size()] = nodes[i].first_child + 1;
                tail += 2 * static_cast<std::size_t>(open);
                field.nodes[near_count] = i;
                field.near_lanes[near_count] = static_cast<std::uint16_t>(near_lanes);
                near_count += all_hold(!open, near_lanes != 0);
                const bool is_far = all_hold(!open, near_lanes != all_lanes_);
                VIRIAL_UNROLL
                for (std::size_t tier = 0; tier < far_counts.size(); ++tier) {
                    round.far[tier][far_counts[tier]] = static_cast<std::uint8_t>(r);
                    far_counts[tier] += all_hold(is_far, round.tiers[r] == tier);
                }
                expanded +=
                    static_cast<std::uint64_t>(!open * std::popcount(all_lanes_ ^ near_lanes));
            }
            translate<0>(round, far_counts, moments, field.local);
        }
        field.node_count = near_count;
        return expanded;
    }

private:
    /// Each source is expanded to the lowest of these orders that meets the tolerance.
    static constexpr auto orders = [] {
        if constexpr (Order > 5) return std::array{Order};
        else return std::array{3, Order};
    }();
    /// Distances lie within this factor of the unit of length, either way.
    static constexpr double span_limit = 0x1p-9;
    /// The series converge only while the two balls are apart.
    static constexpr double widest_angle = 0.92;
    static constexpr std::size_t round_size = 64;

    /// The outcomes of some sources' tests.
    struct Round {
        /// 1 / (softened distance) in the far lanes, and 0 in the others.
        std::array<Pack, round_size> g;
        std::array<std::uint32_t, round_size> nodes;
        std::array<unsigned, round_size> far_lanes;
        std::array<unsigned, round_size> tiers; ///< In `orders`.
        /// For each tier, the sources to expand.
        std::array<std::array<std::uint8_t, round_size>, orders.size()> far;
    };

    [[nodiscard]] VIRIAL_INLINE Separation<Dim, Pack> separation(std::uint32_t i) const {
        PerAxis<Dim, Pack> position;
        VIRIAL_UNROLL
        for (int k = 0; k < Dim; ++k)
            position[k] = simd::constant<Pack>(
                (sources_.cells[i].multipole.centre[k] - centre_[k]) * per_length_);
        return {position, offset_};
    }

    template <std::size_t Tier>
    void translate(const Round& round, const std::array<std::size_t, orders.size()>& counts,
                   const CellMoments<Dim, Order, Work>& all_moments, auto& local) const {
        for (const std::size_t r : std::span{round.far[Tier]}.first(counts[Tier])) {
            const std::uint32_t i = round.nodes[r];
            const auto& source = sources_.cells[i];
            Expansion<Dim, orders[Tier]>::translate(
                local.data(), all_moments[i].data(), source.multipole.mass * per_mass_,
                source.radius * per_length_, separation(i).d, round.g[r]);
        }
        if constexpr (Tier + 1 < orders.size())
            translate<Tier + 1>(round, counts, all_moments, local);
    }

    /// The first neglected term is about mass / R^2 ((extent + radius) / R)^Order (Dehnen 2014).
    VIRIAL_INLINE void meet(Round& __restrict round, std::size_t r, std::uint32_t i) const {
        using simd::constant;
        const auto& source = sources_.cells[i];
        const Separation<Dim, Pack> pair = separation(i);
        const Pack span = radius_ + constant<Pack>(source.radius * per_length_);
        auto far = (square(span) < constant<Pack>(square(widest_angle)) * pair.r2) &
                   (pair.r2 > least_distance2_);

        const Interval sizes = PairLaw<Softening>::reads_size && !sources_.sizes.empty()
                                   ? sources_.cell_sizes[i].range
                                   : Interval{0, 0};
        const Pack scale = constant<Pack>(per_length_);
        const Pack longest = softening_.pair_length(most_size_, constant<Pack>(sizes.high)) * scale;
        Pack softened2 = pair.r2;
        Pack mismatch2 = constant<Pack>(0);
        if constexpr (requires { requires Softening::adds_length_squared; }) {
            const Pack shortest =
                softening_.pair_length(least_size_, constant<Pack>(sizes.low)) * scale;
            if constexpr (PairLaw<Softening>::reads_size)
                mismatch2 = constant<Pack>(0.5) * (square(longest) - square(shortest));
            softened2 += square(shortest) + mismatch2;
        } else if constexpr (requires { Softening::reach; }) {
            far = far & (square(simd::multiply_add(constant<Pack>(Softening::reach), longest,
                                                   span)) <= pair.r2);
        } else {
            far = far & (longest == constant<Pack>(0));
        }
        far = far & (softened2 > constant<Pack>(square(span_limit)));

        const Pack g =
            simd::QuickRoot{}(simd::larger(softened2, constant<Pack>(square(span_limit)))).first;
        const Pack angle = (radius_ + constant<Pack>(sources_.extent(i) * per_length_)) * g;
        const Pack g2 = g * g;
        const Pack pull = constant<Pack>(source.multipole.mass * per_mass_) * g2;
        const Pack allowed =
            PairLaw<Softening>::reads_size
                ? allowed_ - constant<Pack>(mismatch_weight) * pull * mismatch2 * g2
                : allowed_;
        std::array<unsigned, orders.size()> enough;
        Pack error = pull;
        int power = 0;
        VIRIAL_UNROLL
        for (std::size_t tier = 0; tier < orders.size(); ++tier) {
            for (; power < orders[tier]; ++power) error *= angle;
            // The later terms weigh more at a lower order.
            const auto fits = far & ((tier + 1 < orders.size() ? error + error : error) <= allowed);
            enough[tier] = simd::lane_bits<Work>(fits);
            if (tier + 1 == orders.size()) far = fits;
        }
        unsigned tier = 0;
        for (std::size_t lower = 0; lower + 1 < orders.size(); ++lower)
            tier += enough[lower] != enough.back();
        round.g[r] = simd::select(far, g, constant<Pack>(0));
        round.nodes[r] = i;
        round.far_lanes[r] = enough.back();
        round.tiers[r] = tier;
    }

    PerAxis<Dim, Pack> offset_;
    Pack radius_;
    Pack allowed_;
    Pack least_size_;
    Pack most_size_;
    Pack least_distance2_;
    const SourceTree<Dim>& sources_;
    Softening softening_;
    PerAxis<Dim, double> centre_;
    LocalUnits units_;
    double per_length_;
    double per_mass_;
    double open_above_ = 0;
    unsigned all_lanes_;
};

} // namespace virial::detail::inline VIRIAL_ISA
