#pragma once

#include <virial/core/archive.hpp>
#include <virial/core/error.hpp>
#include <virial/core/number.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

namespace virial::detail {

/// Time as an origin plus a whole number of steps, so that rounding does not build up.
class Clock {
public:
    /// The way to an end time: whole steps, and perhaps a shorter one.
    struct Plan {
        std::int64_t direction = 1; ///< 1 along dt, -1 against it.
        std::uint64_t whole_steps = 0;
        bool short_step = false;
    };

    /// With dt = 0 it can only be `set`.
    Clock(double origin, double dt) : origin_(origin), dt_(dt), now_(origin) {
        require_valid(origin, Sign::any, "the start time");
        require_valid(dt, Sign::any, "dt");
        if (dt != 0) require_progress(origin);
    }

    [[nodiscard]] double dt() const { return dt_; }
    [[nodiscard]] double time() const { return now_; }
    [[nodiscard]] double time(std::int64_t steps_ahead) const {
        return origin_ + static_cast<double>(count_ + steps_ahead) * dt_;
    }

    /// Counts some steps, which end at `time` but for rounding.
    void tick(std::int64_t steps, double time) {
        count_ += steps;
        now_ = time;
    }
    void set(double time) {
        origin_ = now_ = time;
        count_ = 0;
    }

    void archive(Archive& archive) {
        archive("clock", now_);
        archive("clock origin", origin_);
        archive("clock count", count_);
        archive.require(is_valid(now_) && is_valid(origin_) &&
                            is_within(static_cast<double>(count_), 0x1p62),
                        "clock");
    }

    void require_progress(double time) const {
        if (opaque(opaque(time + dt_) - time) == 0)
            fail("dt = ", dt_, " is too small to change the time ", time);
    }

    [[nodiscard]] Plan plan(double end) const {
        require_valid(end, Sign::any, "the end time");
        require_progress(end);
        require_progress(time());
        const double steps = (end - time()) / dt_;
        const double nearest = std::round(steps);
        // An end that is a whole number of steps away, but for rounding, takes just those steps.
        const double rounding = 4 * std::numeric_limits<double>::epsilon() *
                                (std::max)(std::abs(end), std::abs(origin_));
        const bool whole = std::abs(time(static_cast<std::int64_t>(nearest)) - end) <= rounding;
        return {steps < 0 ? -1 : 1, static_cast<std::uint64_t>(std::abs(whole ? nearest : steps)),
                !whole};
    }

private:
    double origin_;
    double dt_;
    double now_;
    std::int64_t count_ = 0;
};

} // namespace virial::detail
