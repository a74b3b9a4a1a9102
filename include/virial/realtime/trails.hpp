#pragma once

#include <virial/core/bodies.hpp>
#include <virial/core/error.hpp>
#include <virial/core/number.hpp>
#include <virial/core/zone.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace virial {

/// The recent paths of some bodies. Samples carry a time stamp and fade by age, so a trail's length
/// does not depend on how often it is sampled or drawn.
template <int Dim>
class Trails {
public:
    static constexpr double least_lifetime = 0.5;
    static constexpr double most_lifetime = 30;
    static constexpr std::size_t most_samples = 512;

    explicit Trails(double lifetime = 4) { set_lifetime(lifetime); }

    [[nodiscard]] double lifetime() const { return lifetime_; }
    void set_lifetime(double seconds) {
        require_valid(seconds, Sign::any, "the lifetime of a trail");
        if (seconds < least_lifetime || seconds > most_lifetime)
            fail("the lifetime of a trail must be from 0.5 to 30 seconds, but is ", seconds);
        lifetime_ = seconds;
    }

    [[nodiscard]] std::span<const BodyId> bodies() const { return ids_; }
    /// Keeps or starts a trail for each of these bodies, and ends all others.
    void follow(std::vector<BodyId> ids) {
        if (ids == ids_) return;
        std::vector<Path> paths(ids.size());
        for (std::size_t trail = 0; trail < ids.size(); ++trail) {
            const auto old =
                static_cast<std::size_t>(std::ranges::find(ids_, ids[trail]) - ids_.begin());
            if (old < ids_.size()) paths[trail] = paths_[old];
        }
        paths_ = std::move(paths);
        ids_ = std::move(ids);
    }

    /// Takes a sample if one is due. `now` must not fall from call to call. A body that is not
    /// there has no trail.
    template <Precision Real>
    void record(double now, const Bodies<Dim, Real>& bodies) {
        if (now - stamps_[newest_] < lifetime_ / (most_samples - 8)) return;
        VIRIAL_ZONE("trails");
        newest_ = (newest_ + 1) % most_samples;
        stamps_[newest_] = now;

        for (std::size_t trail = 0; trail < ids_.size(); ++trail) {
            Path& path = paths_[trail];
            path.count =
                bodies.contains(ids_[trail]) ? (std::min)(path.count + 1, most_samples) : 0;
            if (path.count > 0)
                path.ring[newest_] =
                    bodies.positions()[bodies.index_of(ids_[trail])].template cast<double>();
        }
    }

    /// Calls `visit(position, fade)` along the trail of `bodies()[trail]` as it is at `now`, from
    /// its newest sample. The fade falls from 1 to exactly 0 at the age of `lifetime()`.
    void for_each_point(std::size_t trail, double now,
                        const std::invocable<Vector<Dim>, double> auto& visit) const {
        const auto at = [&](std::size_t back) {
            return (newest_ + most_samples - back) % most_samples;
        };
        const auto fade = [&](std::size_t back) {
            return 1 - (now - stamps_[at(back)]) / lifetime_;
        };
        const auto& [path, count] = paths_[trail];
        for (std::size_t back = 0; back < count; ++back) {
            if (fade(back) > 1) continue;
            if (fade(back) > 0) {
                visit(path[at(back)], fade(back));
                continue;
            }
            if (back == 0 || fade(back - 1) <= 0) return;
            const double share = fade(back - 1) / (fade(back - 1) - fade(back));
            visit(Vector<Dim>{(1 - share) * path[at(back - 1)] + share * path[at(back)]}, 0.0);
            return;
        }
    }

private:
    struct Path {
        std::array<Vector<Dim>, most_samples> ring;
        std::size_t count = 0;
    };

    std::vector<BodyId> ids_;
    std::vector<Path> paths_;
    std::array<double, most_samples> stamps_{-most_lifetime};
    std::size_t newest_ = 0;
    double lifetime_ = 0;
};

} // namespace virial
