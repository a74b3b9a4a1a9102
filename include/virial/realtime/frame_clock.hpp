#pragma once

#include <virial/core/error.hpp>
#include <virial/core/number.hpp>

#include <algorithm>
#include <cmath>

namespace virial {

/// Turns the uneven time between frames into whole steps of one size.
class FrameClock {
public:
    struct Settings {
        double step = 1.0 / 120;    ///< The seconds that a step takes at speed 1.
        double longest_frame = 0.1; ///< A longer frame counts as this many seconds.
        /// The most steps in a frame. The time for any more is dropped.
        int step_budget = 1024;
    };

    static constexpr double least_speed = 1.0 / 8;
    static constexpr double most_speed = 64;
    /// In a reversal, the scale changes by this much a second.
    static constexpr double ramp_rate = 3;

    FrameClock() : FrameClock(Settings{}) {}
    explicit FrameClock(const Settings& settings) { set_settings(settings); }

    [[nodiscard]] const Settings& settings() const { return settings_; }
    void set_settings(const Settings& settings) {
        require_valid(settings.step, Sign::positive, "the frame clock's step");
        require_valid(settings.longest_frame, Sign::positive, "the longest frame");
        if (settings.step_budget < 1)
            fail("the step budget must be at least 1, but is ", settings.step_budget);
        settings_ = settings;
    }

    /// The steps to take for a frame of this many seconds; negative for steps back in time.
    [[nodiscard]] int tick(double seconds) {
        const double span = counted(seconds);
        const double ramp = (std::min)(span, std::abs(target_ - scale_) / ramp_rate);
        const double reached =
            ramp < span ? target_ : scale_ + std::copysign(ramp_rate * ramp, target_ - scale_);
        const double passed = (scale_ + reached) / 2 * ramp + reached * (span - ramp);
        scale_ = reached;

        double due = fraction_ + direction_ * passed / settings_.step;
        if (due < 0) {
            // What is drawn lies before the last step: undo that step, and take the one before.
            direction_ = -direction_;
            due = 2 - due;
        }
        const double steps = std::floor(due);
        fraction_ = due - steps;
        return direction_ *
               static_cast<int>((std::min)(steps, static_cast<double>(settings_.step_budget)));
    }

    /// What counts of a frame's time, before it is scaled.
    [[nodiscard]] double counted(double seconds) const {
        require_valid(seconds, Sign::non_negative, "the frame time");
        return paused_ ? 0 : (std::min)(seconds, settings_.longest_frame);
    }

    /// Where to draw: 0 is the state before the last step, and 1 the state after it.
    [[nodiscard]] double fraction() const { return fraction_; }

    [[nodiscard]] bool is_paused() const { return paused_; }
    void set_paused(bool paused) { paused_ = paused; }

    /// Seconds of simulation a second, with its sign. In a reversal it passes through zero.
    [[nodiscard]] double scale() const { return scale_; }
    /// The magnitude of the scale, once any reversal is over.
    [[nodiscard]] double speed() const { return std::abs(target_); }
    [[nodiscard]] bool is_reversed() const { return target_ < 0; }

    void faster() { multiply(speed() < most_speed ? 2 : 1); }
    void slower() { multiply(speed() > least_speed ? 0.5 : 1); }
    void reverse() { target_ = -target_; }

private:
    void multiply(double factor) {
        target_ *= factor;
        scale_ *= factor;
    }

    Settings settings_;
    double scale_ = 1;
    double target_ = 1;
    double fraction_ = 0;
    int direction_ = 1; ///< Of the last step.
    bool paused_ = false;
};

} // namespace virial
