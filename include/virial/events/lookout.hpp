#pragma once

#include <virial/core/bodies.hpp>
#include <virial/events/event.hpp>
#include <virial/physics/pair.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace virial::detail::inline VIRIAL_ISA {

/// Tells from the middle of a step along Kepler orbits whether that step could have an event. Each
/// body is taken to stay near its tangent, within a slack of four times what its acceleration bends
/// it by. That covers the focusing of a flyby, and a plunge into the primary.
template <int Dim, Precision Real>
class Lookout {
public:
    /// Must follow every change of the masses.
    void enlist(const Bodies<Dim, Real>& bodies, double G) {
        massive_.clear();
        mass_ = 0;
        for (std::uint32_t i = 0; i < bodies.size(); ++i)
            if (bodies.masses()[i] > 0) {
                massive_.push_back(i);
                mass_ += bodies.masses()[i];
            }
        primary_ = bodies.heaviest();
        mu_ = G * mass_;
        slack_.resize(bodies.size());
        reach_.resize(bodies.size());
    }

    VIRIAL_NOINLINE bool is_clear(const Bodies<Dim, Real>& bodies,
                                  const VectorColumn<Dim, Real>& acceleration, double dt,
                                  const EventSettings& settings) {
        const Step step{pointers(Motion::position(bodies)),
                        pointers(Motion::velocity(bodies)),
                        pointers(acceleration),
                        settings.collisions && !bodies.radii().empty() ? bodies.radii().data()
                                                                       : nullptr,
                        bodies.masses().data(),
                        bodies.size(),
                        dt,
                        settings};
        pairs_.clear();
        const bool may_escape = measure(step);
        if (settings.collisions || settings.encounter_distance > 0) find_pairs(step);
        return !may_escape && pairs_.empty();
    }

    /// Those that could meet in the step that was last seen.
    [[nodiscard]] std::span<const IndexPair> pairs() const { return pairs_; }

private:
    using Doubles = simd::Doubles;
    using Lanes = PerAxis<Dim, Doubles>;
    using Axes = PerAxis<Dim, const Real*>;

    /// Of a step, either way from its middle. A fast body gains a little on its tangent as it
    /// plunges.
    static constexpr double window = 0.55;

    struct Step {
        Axes x;
        Axes v;
        Axes a;
        const Real* radius; ///< Null without collisions.
        const Real* mass;
        std::size_t count;
        double dt;
        EventSettings settings;

        [[nodiscard]] VIRIAL_INLINE Doubles radii(std::size_t first) const {
            return radius != nullptr ? simd::load_as_double(radius + first) : Doubles(0.0);
        }
    };

    /// The vectors of a pack of bodies, less an origin.
    VIRIAL_INLINE static Lanes from(const PerAxis<Dim, double>& origin, const Axes& axes,
                                    std::size_t first) {
        Lanes lanes;
        VIRIAL_UNROLL
        for (int k = 0; k < Dim; ++k)
            lanes[k] = simd::load_as_double(axes[k] + first) - Doubles(origin[k]);
        return lanes;
    }

    VIRIAL_INLINE static PerAxis<Dim, double> at(const Axes& axes, std::size_t i) {
        PerAxis<Dim, double> vector;
        VIRIAL_UNROLL
        for (int k = 0; k < Dim; ++k) vector[k] = axes[k][i];
        return vector;
    }

    VIRIAL_INLINE static Doubles length(const Lanes& vector) {
        const Doubles length2 = dot(vector, vector) + Doubles(1e-290);
        return length2 * simd::ExactRoot{}(length2).first;
    }

    /// Sets each body's slack and reach, and tells whether one could escape.
    VIRIAL_INLINE bool measure(const Step& step) {
        std::array<PerAxis<Dim, double>, 3> centre{}; // Of mass, and its two derivatives.
        for (const std::uint32_t i : massive_) {
            const double share = step.mass[i] / mass_;
            VIRIAL_UNROLL
            for (int k = 0; k < Dim; ++k) {
                centre[0][k] += share * step.x[k][i];
                centre[1][k] += share * step.v[k][i];
                centre[2][k] += share * step.a[k][i];
            }
        }
        const double bend = square(step.dt) / 4;
        const Doubles centre_slack(bend * std::sqrt(dot(centre[2], centre[2])));
        const Doubles limit(step.settings.escape_distance);
        const PerAxis<Dim, double> primary = at(step.x, primary_);
        bool may_escape = false;
        for (std::size_t first = 0; first < step.count; first += Doubles::size) {
            // The Kepler drift follows the primary's pull even where the others cancel it.
            const Lanes out = from(primary, step.x, first);
            const Doubles r2 = dot(out, out);
            const Doubles pull = simd::select(
                r2 > Doubles(0.0), Doubles(mu_) / simd::larger(r2, Doubles(1e-200)), Doubles(0.0));
            const Doubles slack = Doubles(bend) * (length(from({}, step.a, first)) + pull);
            const Doubles move = slack + Doubles(window * std::abs(step.dt)) *
                                             length(from(centre[1], step.v, first));
            simd::store(&slack_[first], slack);
            simd::store(&reach_[first],
                        move + simd::larger(step.radii(first),
                                            Doubles(step.settings.encounter_distance / 2)));
            if (step.settings.escape_distance == 0) continue;
            const Doubles beyond = length(from(centre[0], step.x, first)) - limit;
            may_escape |=
                simd::any(simd::first_lanes<double>(step.count - first) &
                          ((step.settings.from_start ? -beyond : simd::magnitude(beyond)) <=
                           move + centre_slack));
        }
        return may_escape;
    }

    VIRIAL_INLINE void find_pairs(const Step& step) {
        const double* const reaches = reach_.data();
        for (std::size_t first = 0; first < step.count; first += Doubles::size) {
            const Lanes x = from({}, step.x, first);
            const Doubles reach = simd::load(reaches + first);
            const Doubles index =
                simd::lane_numbers<double>() + Doubles(static_cast<double>(first));
            const auto is_body = simd::first_lanes<double>(step.count - first);
            for (const std::uint32_t j : massive_) {
                const Separation<Dim, Doubles> pair{spread_over<Doubles>(at(step.x, j)), x};
                const auto are_near = is_body & (index != Doubles(static_cast<double>(j))) &
                                      (pair.r2 <= square(reach + Doubles(reaches[j])));
                if (simd::any(are_near)) [[unlikely]]
                    follow_tangents(step, first, j, simd::lane_bits<double>(are_near));
            }
        }
    }

    /// Of some `lanes` of a pack, relative to body j.
    VIRIAL_NOINLINE void follow_tangents(const Step& step, std::size_t first, std::uint32_t j,
                                         unsigned lanes) {
        const Lanes x = from(at(step.x, j), step.x, first);
        const Lanes v = from(at(step.v, j), step.v, first);
        const auto distance_after = [&](const Doubles& time) VIRIAL_INLINE_LAMBDA {
            Lanes moved;
            VIRIAL_UNROLL
            for (int k = 0; k < Dim; ++k) moved[k] = simd::multiply_add(time, v[k], x[k]);
            return length(moved);
        };
        const Doubles most(window * std::abs(step.dt));
        const Doubles slack = simd::load(&slack_[first]) + Doubles(slack_[j]);
        const Doubles nearest =
            distance_after(simd::smaller(
                simd::larger(-dot(x, v) / (dot(v, v) + Doubles(1e-200)), -most), most)) -
            slack;
        const Doubles encounter(step.settings.encounter_distance);
        auto may_meet = nearest < encounter;
        if (!step.settings.from_start)
            may_meet = may_meet & (distance_after(Doubles(-window * step.dt)) + slack >= encounter);
        if (step.radius != nullptr)
            may_meet = may_meet | (nearest < step.radii(first) + Doubles(double{step.radius[j]}));
        for (lanes &= simd::lane_bits<double>(may_meet); lanes != 0; lanes &= lanes - 1) {
            const auto i = static_cast<std::uint32_t>(first) +
                           static_cast<std::uint32_t>(std::countr_zero(lanes));
            if (step.mass[i] == 0 || i < j) pairs_.emplace_back(i, j);
        }
    }

    std::vector<std::uint32_t> massive_;
    std::vector<IndexPair> pairs_;
    Column<double> slack_;
    Column<double> reach_; ///< How far a body can move or meet another, from where it is.
    std::size_t primary_ = 0;
    double mass_ = 0;
    double mu_ = 0;
};

} // namespace virial::detail::inline VIRIAL_ISA
