#pragma once

#include <virial/core/bodies.hpp>
#include <virial/core/number.hpp>

#include <virial/events/event.hpp>
#include <virial/events/overlaps.hpp>
#include <virial/events/paths.hpp>
#include <virial/physics/pericentre.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

namespace virial::detail::inline VIRIAL_ISA {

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

    /// For bodies on Kepler orbits about the heaviest, in steps that may be too long for a cubic to
    /// follow them past it.
    struct Orbits {
        double G;
        std::span<const IndexPair> pairs; ///< No others can meet.
    };

    /// In the order in which they happened.
    std::span<const Event> end(const Bodies<Dim, Real>& bodies, double time,
                               const EventSettings& settings, const Executor& executor,
                               const std::optional<Orbits>& orbits) {
        events_.clear();
        if (settings.collisions || settings.encounter_distance > 0) {
            const Step step{*this, bodies, settings, time - time_};
            if (orbits) examine_all(step, orbits->pairs, orbits->G);
            else examine_all(step, overlapping(step, executor), 0);
        }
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

    struct Step {
        const Detector& start;
        const Bodies<Dim, Real>& bodies;
        const EventSettings& settings;
        double dt;

        [[nodiscard]] Path<Dim> path(std::size_t i) const {
            return Path<Dim>::between(at(start.position_, i), at(start.velocity_, i),
                                      at(Motion::position(bodies), i),
                                      at(Motion::velocity(bodies), i), dt);
        }

        [[nodiscard]] double radius(std::size_t i) const {
            return settings.collisions && !bodies.radii().empty() ? bodies.radii()[i] : 0;
        }
    };

    std::span<const IndexPair> overlapping(const Step& step, const Executor& executor) {
        overlaps_.items.resize(step.bodies.size());
        for (std::uint32_t i = 0; i < step.bodies.size(); ++i) {
            const double reach = (std::max)(step.radius(i), step.settings.encounter_distance / 2);
            Box<Dim> box;
            for (const Path<Dim> own = step.path(i); const Vector<Dim>& point : own.points)
                for (int k = 0; k < Dim; ++k)
                    box.axes[k].include({point[k] - reach, point[k] + reach});
            overlaps_.items[i] = {box, i, step.bodies.masses()[i] > 0};
        }
        return overlaps_.find(executor);
    }

    /// With a positive `kepler_G`, paths past the heaviest body are Kepler orbits.
    void examine_all(const Step& step, std::span<const IndexPair> pairs, double kepler_G) {
        const auto mass = step.bodies.masses();
        const std::size_t primary = kepler_G > 0 ? step.bodies.heaviest() : mass.size();
        for (auto [i, j] : pairs) {
            if (mass[j] > mass[i] || (mass[j] == mass[i] && j < i)) std::swap(i, j);
            examine(step, i, j, i == primary ? kepler_G * (mass[i] + mass[j]) : 0);
        }
    }

    void examine(const Step& step, std::size_t i, std::size_t j, double mu) {
        const Path<Dim> apart = step.path(i) - step.path(j);
        const auto look = [&](Event::Kind kind, double limit) {
            const Approach nearest = mu > 0 ? nearest_on_orbit(apart, mu * square(step.dt), limit)
                                            : apart.nearest(limit);
            if (nearest.distance < limit)
                events_.push_back({kind, time_ + nearest.share * step.dt, nearest.distance,
                                   step.bodies.id(i), step.bodies.id(j)});
        };
        const double encounter = step.settings.encounter_distance;
        if (encounter > 0 && (step.settings.from_start || apart.points[0].norm() >= encounter))
            look(Event::Kind::encounter, encounter);
        if (const double contact = step.radius(i) + step.radius(j); contact > 0)
            look(Event::Kind::collision, contact);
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

} // namespace virial::detail::inline VIRIAL_ISA
