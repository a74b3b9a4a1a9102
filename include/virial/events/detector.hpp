#pragma once

#include <virial/core/bodies.hpp>
#include <virial/core/number.hpp>

#include <virial/events/overlaps.hpp>
#include <virial/events/paths.hpp>
#include <virial/physics/pericentre.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <tuple>
#include <vector>

namespace virial {

/// What to watch for. All is off by default. Two tracers never meet.
struct EventSettings {
    bool collisions = false;       ///< Two bodies touch, by their radii.
    double encounter_distance = 0; ///< Two bodies come within this.
    double escape_distance = 0;    ///< A body goes beyond this, from the centre of mass.
    /// Whether encounters and escapes that are under way at the start count too.
    bool from_start = true;

    void validate() const {
        require_valid(encounter_distance, Sign::non_negative, "the encounter distance");
        require_valid(escape_distance, Sign::non_negative, "the escape distance");
    }
    [[nodiscard]] bool any() const {
        return collisions || encounter_distance > 0 || escape_distance > 0;
    }
};

/// What `Events` has found.
struct Event {
    enum class Kind { encounter, collision, escape };

    Kind kind;
    double time;     ///< Of the nearest approach within the step, or else of the step's end.
    double distance; ///< At that time.
    BodyId first;    ///< The heavier of a pair.
    BodyId second;   ///< The lighter. For an escape, both are the one body.

    [[nodiscard]] std::string_view name() const {
        return std::array{"encounter", "collision", "escape"}[static_cast<std::size_t>(kind)];
    }
};

namespace detail::inline VIRIAL_ISA {

/// Finds the events between two states of the same bodies.
template <int Dim, Precision Real>
class Detector {
public:
    void begin(const Bodies<Dim, Real>& bodies, double time, const EventSettings& settings) {
        position_ = Motion::position(bodies);
        velocity_ = Motion::velocity(bodies);
        time_ = time;
        if (settings.escape_distance > 0) centre_ = rough_centre(bodies);
    }

    /// If positive, the bodies move along Kepler orbits about the heaviest with this G, in steps
    /// that may be too long for a cubic to follow them past it.
    double kepler_G = 0;

    /// In the order in which they happened.
    std::span<const Event> end(const Bodies<Dim, Real>& bodies, double time,
                               const EventSettings& settings, const Executor& executor) {
        events_.clear();
        if (settings.collisions || settings.encounter_distance > 0)
            find_pairs(bodies, time - time_, settings, executor);
        if (settings.escape_distance > 0) find_escapes(bodies, time, settings);
        std::ranges::sort(events_, {}, [&](const Event& event) {
            return std::tuple{std::abs(event.time - time_), event.kind, event.first, event.second};
        });
        return events_;
    }

private:
    static Vector<Dim> at(const VectorColumn<Dim, Real>& vectors, std::size_t i) {
        Vector<Dim> vector;
        for (int k = 0; k < Dim; ++k) vector[k] = vectors[k][i];
        return vector;
    }

    /// Of mass. It needs no compensation.
    static Vector<Dim> rough_centre(const Bodies<Dim, Real>& bodies) {
        Vector<Dim> moment = Vector<Dim>::Zero();
        double mass = 0;
        for (std::size_t i = 0; i < bodies.size(); ++i) {
            const double own = bodies.masses()[i];
            mass += own;
            moment += own * at(Motion::position(bodies), i);
        }
        return mass > 0 ? moment / mass : moment;
    }

    /// The step is the unit of time.
    static Approach nearest_on_orbit(const Path<Dim>& path, double mu, double limit) {
        const auto& [start, ahead, behind, end] = path.points;
        const Pericentre pericentre{start, Vector<Dim>{3 * (ahead - start)}, mu};
        if (pericentre.distance() < limit)
            if (const auto time = pericentre.time(); time && *time <= 1)
                return {pericentre.distance(), *time};
        return start.norm() < end.norm() ? Approach{start.norm(), 0} : Approach{end.norm(), 1};
    }

    void find_pairs(const Bodies<Dim, Real>& bodies, double dt, const EventSettings& settings,
                    const Executor& executor) {
        const auto path = [&](std::size_t i) {
            return Path<Dim>::between(at(position_, i), at(velocity_, i),
                                      at(Motion::position(bodies), i),
                                      at(Motion::velocity(bodies), i), dt);
        };
        const auto radius = [&](std::size_t i) -> double {
            return settings.collisions && !bodies.radii().empty() ? bodies.radii()[i] : 0;
        };
        const auto mass = bodies.masses();
        overlaps_.items.resize(bodies.size());
        for (std::uint32_t i = 0; i < bodies.size(); ++i) {
            const double reach = (std::max)(radius(i), settings.encounter_distance / 2);
            Box<Dim> box;
            for (const Path<Dim> own = path(i); const Vector<Dim>& point : own.points)
                for (int k = 0; k < Dim; ++k)
                    box.axes[k].include({point[k] - reach, point[k] + reach});
            overlaps_.items[i] = {box, i, mass[i] > 0};
        }
        const auto examine = [&](std::size_t i, std::size_t j, bool is_kepler) {
            const Path<Dim> apart = path(i) - path(j);
            const auto look = [&](Event::Kind kind, double limit) {
                const Approach nearby =
                    is_kepler ? nearest_on_orbit(apart, kepler_G * (mass[i] + mass[j]) * square(dt),
                                                 limit)
                              : apart.nearest(limit);
                if (nearby.distance < limit)
                    events_.push_back({kind, time_ + nearby.share * dt, nearby.distance,
                                       bodies.id(i), bodies.id(j)});
            };
            if (settings.encounter_distance > 0 &&
                (settings.from_start || apart.points[0].norm() >= settings.encounter_distance))
                look(Event::Kind::encounter, settings.encounter_distance);
            if (radius(i) + radius(j) > 0) look(Event::Kind::collision, radius(i) + radius(j));
        };
        const std::size_t primary = kepler_G > 0 && !bodies.empty() && mass[bodies.heaviest()] > 0
                                        ? bodies.heaviest()
                                        : bodies.size();
        for (auto [i, j] : overlaps_.find(executor)) {
            if (mass[j] > mass[i] || (mass[j] == mass[i] && j < i)) std::swap(i, j);
            if (i != primary) examine(i, j, false);
        }
        for (std::size_t j = 0; primary < bodies.size() && j < bodies.size(); ++j)
            if (j != primary) examine(primary, j, true);
    }

    void find_escapes(const Bodies<Dim, Real>& bodies, double time, const EventSettings& settings) {
        const Vector<Dim> centre = rough_centre(bodies);
        const double limit2 = square(settings.escape_distance);
        for (std::size_t i = 0; i < bodies.size(); ++i)
            if (const double distance2 = (at(Motion::position(bodies), i) - centre).squaredNorm();
                distance2 > limit2 &&
                (settings.from_start || (at(position_, i) - centre_).squaredNorm() <= limit2))
                events_.push_back(
                    {Event::Kind::escape, time, std::sqrt(distance2), bodies.id(i), bodies.id(i)});
    }

    VectorColumn<Dim, Real> position_;
    VectorColumn<Dim, Real> velocity_;
    Vector<Dim> centre_ = Vector<Dim>::Zero();
    double time_ = 0;
    Overlaps<Dim> overlaps_;
    std::vector<Event> events_;
};

} // namespace detail::inline VIRIAL_ISA
} // namespace virial
