#pragma once

// Domains: stretches of the Morton curve, one a rank.

#include <virial/core/box.hpp>
#include <virial/core/random.hpp>
#include <virial/mpi/team.hpp>
#include <virial/simd/isa.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace virial::detail::inline VIRIAL_ISA {

/// A place on the curve, to the last digit of a double. Points at one place are told apart by a
/// number of their own.
template <int Dim>
struct Place {
    static constexpr int bits = 52;

    PerAxis<Dim, std::uint64_t> cell{};
    std::uint64_t number = 0;

    /// The axis that differs in the highest bit decides, and the first of those.
    VIRIAL_INLINE bool operator<(const Place& other) const {
        std::uint64_t mine = cell[0];
        std::uint64_t theirs = other.cell[0];
        VIRIAL_UNROLL
        for (int k = 1; k < Dim; ++k) {
            const std::uint64_t so_far = mine ^ theirs;
            const std::uint64_t here = cell[k] ^ other.cell[k];
            const std::uint64_t wins =
                -static_cast<std::uint64_t>((so_far < here) & (so_far < (so_far ^ here)));
            mine ^= (mine ^ cell[k]) & wins;
            theirs ^= (theirs ^ other.cell[k]) & wins;
        }
        return mine != theirs ? mine < theirs : number < other.number;
    }

    static constexpr int digits = Dim * bits + 48;

    /// With one more binary digit of its place set, counted from the highest.
    [[nodiscard]] Place with_digit(int digit) const {
        Place place = *this;
        if (digit < Dim * bits)
            place.cell[digit % Dim] |= std::uint64_t{1} << (bits - 1 - digit / Dim);
        else place.number |= std::uint64_t{1} << (digits - 1 - digit);
        return place;
    }
};

/// The share of all points that lies before each rank but the first. It follows the work.
struct Balance {
    std::vector<double> marks;

    [[nodiscard]] double before(std::size_t rank, std::size_t ranks) const {
        return marks.size() + 1 == ranks ? marks[rank - 1]
                                         : static_cast<double>(rank) / static_cast<double>(ranks);
    }

    struct Load {
        double points;
        double work;
    };

    /// Takes the work of each rank as spread evenly over its points. The work of one evaluation is
    /// noisy, so after the first it goes only part of the way.
    void follow(const std::vector<Load>& loads) {
        Load all{};
        for (const Load& load : loads) all = {all.points + load.points, all.work + load.work};
        const std::vector<double> old = std::exchange(marks, {});
        Load passed{};
        for (std::size_t rank = 0; all.work > 0 && marks.size() + 1 < loads.size();) {
            const double missing = all.work * static_cast<double>(marks.size() + 1) /
                                       static_cast<double>(loads.size()) -
                                   passed.work;
            if (missing <= loads[rank].work)
                marks.push_back((passed.points + loads[rank].points * missing / loads[rank].work) /
                                all.points);
            else
                passed = {passed.points + loads[rank].points, passed.work + loads[rank].work},
                ++rank;
        }
        for (std::size_t j = 0; old.size() == marks.size() && j < old.size(); ++j)
            marks[j] = std::lerp(old[j], marks[j], 0.4);
    }
};

template <int Dim>
class Domains {
public:
    Box<Dim> box; ///< Around the points of all ranks.
    std::uint64_t total = 0;

    /// Cuts the curve through the `count` points of each rank, which are in `own_box`.
    Domains(const Team& team, const Balance& balance, std::size_t count, const Box<Dim>& own_box,
            const std::invocable<std::size_t> auto& position)
        : rank_(team.rank()) {
        struct Part {
            Box<Dim> box;
            std::uint64_t count;
        };
        const std::vector<Part> parts = team.gather(Part{own_box, count});
        for (std::size_t rank = 0; rank < parts.size(); ++rank) {
            if (rank == rank_) first_number_ = total;
            box.include(parts[rank].box);
            total += parts[rank].count;
        }
        scale_ = box.longest_side() > 1e-250 ? 0x1p52 / box.longest_side() : 0;
        if (team.size() == 1) return;

        const std::size_t stride = 1 + total / (team.size() * samples_a_rank);
        std::vector<Place<Dim>> samples;
        Random random{rank_};
        for (std::size_t first = 0; first < count; first += stride)
            if (const std::size_t i = first + random.bits() % stride; i < count)
                samples.push_back(place(position(i), first_number_ + i));
        std::sort(samples.begin(), samples.end());
        cut(team, balance, samples);
    }

    /// Of the point with this index here.
    [[nodiscard]] VIRIAL_INLINE std::size_t owner(const PerAxis<Dim, double>& position,
                                                  std::size_t index) const {
        const Place<Dim> at = place(position, first_number_ + index);
        if (is_own(at)) [[likely]]
            return rank_;
        return static_cast<std::size_t>(std::upper_bound(cuts_.begin(), cuts_.end(), at) -
                                        cuts_.begin());
    }

    /// Whether no other rank can have a point in a box. The curve rises along every axis.
    [[nodiscard]] bool owns(const Box<Dim>& inner) const {
        PerAxis<Dim, double> low;
        PerAxis<Dim, double> high;
        for (int k = 0; k < Dim; ++k) {
            low[k] = inner.axes[k].low;
            high[k] = inner.axes[k].high;
        }
        return is_own(place(low, 0)) && is_own(place(high, total));
    }

private:
    static constexpr std::size_t samples_a_rank = 16'384;

    [[nodiscard]] VIRIAL_INLINE bool is_own(const Place<Dim>& at) const {
        return (rank_ == 0 || !(at < cuts_[rank_ - 1])) &&
               (rank_ == cuts_.size() || at < cuts_[rank_]);
    }

    [[nodiscard]] VIRIAL_INLINE Place<Dim> place(const PerAxis<Dim, double>& position,
                                                 std::uint64_t number) const {
        Place<Dim> at{{}, number};
        VIRIAL_UNROLL
        for (int k = 0; k < Dim; ++k)
            at.cell[k] = static_cast<std::uint64_t>(static_cast<std::int64_t>(
                (std::min)((position[k] - box.axes[k].low) * scale_, 0x1p52 - 1)));
        return at;
    }

    /// Finds all cuts at once, a binary digit at a time. A cut that is near enough stops, so it
    /// lies between large cells.
    void cut(const Team& team, const Balance& balance, const std::vector<Place<Dim>>& samples) {
        const auto all = static_cast<double>(team.total(std::uint64_t{samples.size()}));
        const double slack = (std::max)(0.5, all / static_cast<double>(500 * team.size()));
        cuts_.assign(team.size() - 1, {});
        std::vector<double> missing;
        for (std::size_t rank = 1; rank < team.size(); ++rank)
            missing.push_back(all * balance.before(rank, team.size()));
        const std::vector<double> wanted = missing;
        std::vector<std::uint64_t> below(cuts_.size());
        for (int digit = 0; digit < Place<Dim>::digits &&
                            *std::max_element(missing.begin(), missing.end()) > slack;
             ++digit) {
            for (std::size_t j = 0; j < cuts_.size(); ++j)
                below[j] = static_cast<std::uint64_t>(
                    std::lower_bound(samples.begin(), samples.end(), cuts_[j].with_digit(digit)) -
                    samples.begin());
            team.add_up(below);
            for (std::size_t j = 0; j < cuts_.size(); ++j) {
                const double left = wanted[j] - static_cast<double>(below[j]);
                if (missing[j] <= slack || left < -slack) continue;
                cuts_[j] = cuts_[j].with_digit(digit);
                missing[j] = left;
            }
        }
        std::sort(cuts_.begin(), cuts_.end());
    }

    std::vector<Place<Dim>> cuts_; ///< Where each rank but the first starts.
    std::size_t rank_;
    std::uint64_t first_number_ = 0;
    double scale_ = 0;
};

} // namespace virial::detail::inline VIRIAL_ISA
