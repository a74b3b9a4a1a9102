#pragma once

#include <virial/forces/soft_wall.hpp>
#include <virial/realtime/frame_clock.hpp>
#include <virial/realtime/impacts.hpp>
#include <virial/realtime/stability.hpp>
#include <virial/realtime/trails.hpp>
#include <virial/realtime/wall_damping.hpp>
#include <virial/simulation.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace virial::inline VIRIAL_ISA {

/// The settings of `RealTime`.
struct RealTimeSettings {
    double rate = 1; ///< The simulated time that passes in a second, at speed 1.
    std::optional<SoftWall> wall{};
    double wall_damping = 20; ///< The rate at twice the wall's radius.
    ShockwaveSettings shockwaves{};
    std::size_t trails = 64; ///< The first bodies, up to this many, leave a trail.
};

/// Plays a `Simulation` in a frame loop. It draws nothing.
template <class Sim>
    requires Dimension<Sim::dimension>
class RealTime {
    static_assert(!Sim::is_distributed, "RealTime needs all the bodies in one process");

public:
    static constexpr int dimension = Sim::dimension;
    /// Up to this many bodies, the energy is summed pair by pair.
    static constexpr std::size_t most_for_exact_energy = 2000;

    explicit RealTime(Sim simulation, const RealTimeSettings& settings = {})
        : simulation_(std::move(simulation)), settings_(settings),
          shockwaves_(settings.shockwaves) {
        require_valid(settings.rate, Sign::positive, "the rate of simulated time");
        require_valid(settings.wall_damping, Sign::non_negative, "the damping rate");
        const auto given = simulation_.settings();
        if (given.dt == 0) fail("a simulation in real time needs a dt");
        if (given.G > 0) unit_G_ = given.G;
        forward_ = given.dt > 0 ? 1 : -1;
        set_wall(std::exchange(settings_.wall, std::nullopt));
        note_bodies(0);
        trails_.record(0, bodies());
        set_pace();
    }

    /// Advances by a frame of this many seconds, and returns the steps taken, negative if backward.
    int frame(double seconds) {
        set_pace();
        static_cast<void>(reference_energy());
        const int steps = clock_.tick(seconds);
        impacts_.clear(settings_.wall ? bodies().size() : 0);
        if (auto given = simulation_.settings(); steps * forward_ * given.dt < 0) {
            given.dt = -given.dt;
            simulation_.set_settings(given);
        }
        for (int left = std::abs(steps); left > 0; --left) {
            if (left > 1) step();
            else step_and_keep_move();
        }
        shockwaves_.advance(clock_.counted(seconds), impacts());
        return steps;
    }

    /// Where to draw the body at `index`: between its last two steps.
    [[nodiscard]] Vector<dimension> position(std::size_t index) const {
        return bodies().positions()[index].template cast<double>() -
               (1 - clock_.fraction()) * last_move_.view()[index].template cast<double>();
    }
    /// The moment that is drawn, on the clock of the trails: seconds at speed 1, in either
    /// direction.
    [[nodiscard]] double trail_time() const {
        return (std::max)(0.0, played_ - (1 - clock_.fraction()) * clock_.settings().step);
    }

    [[nodiscard]] const Sim& simulation() const { return simulation_; }
    [[nodiscard]] const auto& bodies() const { return simulation_.bodies(); }
    /// Lets `change` do anything to the simulation. Its energy becomes the new reference.
    void edit(const std::invocable<Sim&> auto& change) {
        // What it did before failing stands too.
        struct Afterwards {
            RealTime& self;
            std::size_t count = self.bodies().size();
            BodyId last = count > 0 ? self.bodies().id(count - 1) : 0;
            ~Afterwards() {
                const bool in_place = count > 0 && count <= self.bodies().size() &&
                                      self.bodies().id(count - 1) == last;
                self.note_bodies(in_place ? count : 0);
            }
        };
        const Afterwards afterwards{*this};
        change(simulation_);
    }

    [[nodiscard]] const std::optional<SoftWall>& wall() const { return settings_.wall; }
    /// The wall also goes when the body at its centre does, or loses its mass.
    void set_wall(const std::optional<SoftWall>& wall) {
        if (wall) static_cast<void>(wall->centre_in(bodies()));
        const ForceId added = wall ? simulation_.add_force(*wall) : ForceId{};
        if (settings_.wall) simulation_.remove_force(wall_force_);
        wall_force_ = added;
        settings_.wall = wall;
        reset_reference();
    }

    [[nodiscard]] FrameClock& clock() { return clock_; }
    [[nodiscard]] const FrameClock& clock() const { return clock_; }
    [[nodiscard]] Trails<dimension>& trails() { return trails_; }
    [[nodiscard]] const Trails<dimension>& trails() const { return trails_; }
    /// Those of the last frame.
    [[nodiscard]] std::span<const Impact<dimension>> impacts() const { return impacts_.all(); }
    [[nodiscard]] std::span<const Shockwave<dimension>> shockwaves() const {
        return shockwaves_.all();
    }

    [[nodiscard]] double G() const { return simulation_.settings().G; }
    void set_G(double G) {
        auto given = simulation_.settings();
        if (G == given.G) return;
        given.G = G;
        simulation_.set_settings(given);
        reset_reference();
    }
    /// These go through 0, and the powers of two from 1/8 to 128 times the first G.
    void double_G() { set_G((std::max)(G(), std::clamp(2 * G(), unit_G_ / 8, unit_G_ * 128))); }
    void halve_G() { set_G(G() < unit_G_ / 4 ? 0 : G() / 2); }

    /// For many bodies, it costs one evaluation of the forces.
    [[nodiscard]] Diagnostics<dimension> diagnostics() {
        return bodies().size() <= most_for_exact_energy ? simulation_.diagnostics()
                                                        : simulation_.estimated_diagnostics();
    }
    [[nodiscard]] Stability stability() { return {diagnostics().energy(), reference_energy()}; }
    [[nodiscard]] double reference_energy() {
        if (!reference_) reference_ = diagnostics().energy();
        return *reference_;
    }
    /// What the wall's damping has removed since the reference was set.
    [[nodiscard]] double removed_energy() const { return removed_; }

private:
    void step() {
        simulation_.step();
        played_ += clock_.settings().step;
        if (settings_.wall)
            removed_ += damp_at_wall(
                simulation_, *settings_.wall, settings_.wall_damping,
                [&](std::size_t i, double speed) {
                    impacts_.record(i, {bodies().id(i),
                                        bodies().positions()[i].template cast<double>(), speed});
                });
        trails_.record(played_, bodies());
    }

    void step_and_keep_move() {
        const auto& x = detail::Motion::position(bodies());
        before_ = x;
        step();
        add_scaled(before_, x, -1, before_);
        std::swap(before_, last_move_);
    }

    void reset_reference() {
        reference_.reset();
        removed_ = 0;
    }

    void set_pace() {
        FrameClock::Settings pace = clock_.settings();
        pace.step = std::abs(simulation_.settings().dt) / settings_.rate;
        clock_.set_settings(pace);
    }

    /// Catches up with an edit, which has left the first `kept` bodies at their indices.
    void note_bodies(std::size_t kept) {
        reset_reference();
        last_move_.resize(kept);
        last_move_.resize(bodies().size());
        before_.resize(bodies().size());
        const auto has_mass = [&](BodyId id) {
            return bodies().contains(id) && bodies().masses()[bodies().index_of(id)] > 0;
        };
        if (settings_.wall && !has_mass(settings_.wall->centre)) set_wall(std::nullopt);

        std::vector<BodyId> ids(trails_.bodies().begin(), trails_.bodies().end());
        std::erase_if(ids, [&](BodyId id) { return !bodies().contains(id); });
        for (std::size_t i = kept; i < bodies().size() && ids.size() < settings_.trails; ++i)
            if (std::ranges::find(ids, bodies().id(i)) == ids.end()) ids.push_back(bodies().id(i));
        trails_.follow(std::move(ids));
    }

    Sim simulation_;
    RealTimeSettings settings_;
    FrameClock clock_;
    Trails<dimension> trails_;
    Impacts<dimension> impacts_;
    Shockwaves<dimension> shockwaves_;
    VectorColumn<dimension, typename Sim::Scalar> last_move_;
    VectorColumn<dimension, typename Sim::Scalar> before_;
    ForceId wall_force_{};
    double played_ = 0;
    double unit_G_ = 1;
    std::optional<double> reference_; ///< Measured when it is first needed.
    double removed_ = 0;
    int forward_ = 1; ///< The sign of dt while the clock runs forward.
};

} // namespace virial::inline VIRIAL_ISA
