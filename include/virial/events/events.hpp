#pragma once

#include <virial/core/error.hpp>
#include <virial/events/changes.hpp>
#include <virial/events/detector.hpp>
#include <virial/events/lookout.hpp>
#include <virial/integrators/driver.hpp>
#include <virial/integrators/phase_space.hpp>

#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

namespace virial {

/// What an `EventHandler` asks for.
enum class Response {
    proceed,
    stop,  ///< At the end of this step, once its other events are dealt with.
    merge, ///< The second body into the first.
    remove ///< The second body.
};

/// Gives the `Response` to an `Event`.
template <class F>
concept EventHandler = requires(F& respond, const Event& event) {
    { respond(event) } -> std::same_as<Response>;
};

inline namespace VIRIAL_ISA {

/// Runs a simulation, which must outlive it, and looks for events along each step's paths.
/// An encounter or an escape is told once, as it begins, and a collision for as long as it lasts.
template <class Sim>
    requires Dimension<Sim::dimension>
class Events {
    static_assert(!Sim::is_distributed, "events need all the bodies in one process");

public:
    /// A run that is resumed brings its `energy_lost` so far.
    Events(Sim& simulation, const EventSettings& settings, double energy_lost = 0)
        : sim_(simulation), settings_(settings), lost_(energy_lost) {
        settings.validate();
        if (settings.collisions && settings.from_start && !sim_.bodies().empty() &&
            sim_.bodies().radii().empty())
            fail("collisions need radii, but no body has one");
    }

    /// Goes to the time `end`, or as far as `most_steps` take it. It asks `respond(event)` at the
    /// end of each step, which may read the simulation but not change it. Returns false if told to
    /// stop.
    bool advance_to(double end, EventHandler auto&& respond,
                    std::uint64_t most_steps = ~std::uint64_t{0}) {
        const auto given = sim_.settings();
        const std::uint64_t first = sim_.steps();
        const auto steps_left = [&] {
            return sim_.time() == end ? 0 : most_steps - (sim_.steps() - first);
        };
        while (steps_left() > 0) {
            std::optional<typename Detector::Orbits> orbits;
            if (detail::pace_of(given.integrator) == Pace::batched) {
                if (coast(end, steps_left(), given.G)) continue;
                orbits = {given.G, lookout_.pairs()};
            }
            detector_.begin(sim_.bodies(), sim_.time(), settings_);
            sim_.advance_to(end, 1, [](const Sim& /*sim*/) { return false; });
            const auto events =
                detector_.end(sim_.bodies(), sim_.time(), settings_, given.executor, orbits);
            settings_.from_start = false;
            if (!events.empty() && !handle(events, respond)) return false;
        }
        return true;
    }

    /// What mergers and removals have taken. With the simulation's energy, it is conserved.
    [[nodiscard]] double energy_lost() const { return lost_; }

private:
    using Real = typename Sim::Scalar;
    using Detector = detail::Detector<Sim::dimension, Real>;

    /// Takes steps in batches, which spares the state between them. Returns false if it has come to
    /// a step that could have an event.
    bool coast(double end, std::uint64_t most_steps, double G) {
        bool is_clear = true;
        const std::uint64_t before = sim_.steps();
        lookout_.enlist(sim_.bodies(), G);
        detail::Watched::advance(
            sim_, end, settings_.from_start ? 1 : most_steps,
            [&](const VectorColumn<Sim::dimension, Real>& acceleration, double dt) {
                return is_clear = lookout_.is_clear(sim_.bodies(), acceleration, dt, settings_);
            });
        if (sim_.steps() != before) settings_.from_start = false;
        return is_clear;
    }

    bool handle(std::span<const Event> events, auto& respond) {
        detail::Changes<Sim::dimension, Real> changes{sim_.bodies()};
        bool goes_on = true;
        for (Event event : events) {
            const auto first = changes.heir(event.first);
            const auto second = changes.heir(event.second);
            const bool is_pair = event.kind != Event::Kind::escape;
            if (!first || !second || (is_pair ? first == second : first != event.first)) continue;
            event.first = *first;
            event.second = *second;
            if (sim_.is_pinned(event.second)) std::swap(event.first, event.second);
            const Response response = respond(std::as_const(event));
            goes_on &= response != Response::stop;
            if (response == Response::remove) changes.remove(event.second);
            if (response != Response::merge) continue;
            if (!is_pair) fail("an escape has no pair to merge; remove the body instead");
            changes.merge(event.first, event.second, sim_.is_pinned(event.first));
        }
        if (changes.empty()) return goes_on;
        const auto settings = sim_.settings();
        const double lost =
            changes.energy(settings.G, settings.softening, settings.executor) + sim_.extra_energy();
        sim_.edit([&](auto& bodies) { changes.apply(bodies); });
        lost_ += lost - sim_.extra_energy();
        return goes_on;
    }

    Sim& sim_;
    EventSettings settings_;
    Detector detector_;
    detail::Lookout<Sim::dimension, Real> lookout_;
    double lost_;
};

} // namespace VIRIAL_ISA
} // namespace virial
