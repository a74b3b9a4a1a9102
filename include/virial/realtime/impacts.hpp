#pragma once

#include <virial/core/bodies.hpp>
#include <virial/core/number.hpp>
#include <virial/core/vector.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <vector>

namespace virial {

/// A body beyond the wall, moving outward.
template <int Dim>
struct Impact {
    BodyId body = 0;
    Vector<Dim> position = Vector<Dim>::Zero();
    double speed = 0; ///< Along the radius.
};

/// The fastest impact of each body in one frame.
template <int Dim>
class Impacts {
public:
    /// Starts a frame, with room for this many bodies.
    void clear(std::size_t bodies) {
        list_.clear();
        list_.reserve(bodies);
        places_.resize(bodies);
    }

    void record(std::size_t index, const Impact<Dim>& impact) {
        std::size_t& place = places_[index];
        if (place >= list_.size() || list_[place].body != impact.body) {
            place = list_.size();
            list_.push_back(impact);
        } else if (impact.speed > list_[place].speed) {
            list_[place] = impact;
        }
    }

    [[nodiscard]] std::span<const Impact<Dim>> all() const { return list_; }

private:
    std::vector<Impact<Dim>> list_;
    std::vector<std::size_t> places_; ///< Of each body in the list, if it is there.
};

/// A ring that spreads from an impact.
template <int Dim>
struct Shockwave {
    Impact<Dim> impact;
    double radius = 0;
    double opacity = 1;
    double age = 0;
};

/// How the ring of an impact grows and fades.
struct ShockwaveSettings {
    double least_speed = 0.2; ///< A slower impact starts none.
    double final_radius = 6;
    double duration = 1.2;
    /// A body starts no ring while its last is younger. At 0, a long impact starts one every frame.
    double least_interval = 0;

    void validate() const {
        require_valid(least_speed, Sign::non_negative, "the least speed of a shockwave");
        require_valid(final_radius, Sign::non_negative, "the radius of a shockwave");
        require_valid(duration, Sign::positive, "the duration of a shockwave");
        require_valid(least_interval, Sign::non_negative, "the interval between shockwaves");
    }
};

/// The newest shockwaves, oldest first.
template <int Dim>
class Shockwaves {
public:
    static constexpr std::size_t most = 8;

    explicit Shockwaves(const ShockwaveSettings& settings = {}) : settings_(settings) {
        settings.validate();
    }

    /// Ages them by some seconds, and starts those of new impacts.
    void advance(double seconds, std::span<const Impact<Dim>> impacts) {
        for (Shockwave<Dim>& wave : std::span{waves_}.first(count_)) {
            wave.age += seconds;
            const double progress = wave.age / settings_.duration;
            wave.radius = settings_.final_radius * progress;
            wave.opacity = 1 - square(progress);
        }
        while (count_ > 0 && waves_[0].age >= settings_.duration) drop_oldest();
        for (const Impact<Dim>& impact : impacts) {
            const auto is_recent = [&](const Shockwave<Dim>& wave) {
                return wave.impact.body == impact.body && wave.age < settings_.least_interval;
            };
            if (impact.speed <= settings_.least_speed || std::ranges::any_of(all(), is_recent))
                continue;
            if (count_ == most) drop_oldest();
            waves_[count_++] = {impact};
        }
    }

    [[nodiscard]] std::span<const Shockwave<Dim>> all() const {
        return std::span{waves_}.first(count_);
    }

private:
    void drop_oldest() {
        std::rotate(waves_.begin(), waves_.begin() + 1, waves_.end());
        --count_;
    }

    ShockwaveSettings settings_;
    std::array<Shockwave<Dim>, most> waves_{};
    std::size_t count_ = 0;
};

} // namespace virial
