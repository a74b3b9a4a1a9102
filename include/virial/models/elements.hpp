#pragma once

// Orbital elements. Angles are in radians, from the x axis and the plane z = 0.

#include <virial/core/bodies.hpp>
#include <virial/core/error.hpp>
#include <virial/core/number.hpp>
#include <virial/core/vector.hpp>

#include <cmath>
#include <concepts>
#include <limits>
#include <numbers>
#include <string_view>
#include <type_traits>

namespace virial {

/// Give the size of the orbit by one of `semi_major_axis` and `pericentre`. A parabola needs the
/// second.
struct Elements {
    double semi_major_axis = 0; ///< Negative for a hyperbola.
    double eccentricity = 0;
    double inclination = 0; ///< Above pi/2 the orbit is retrograde.
    double ascending_node = 0;
    double argument_of_pericentre = 0;
    double true_anomaly = 0;
    double pericentre = 0; ///< The least distance. If both are set, they must agree.

    /// Of an ellipse about G (M + m) = mu.
    [[nodiscard]] double period(double mu) const {
        if (eccentricity >= 1) fail("an orbit of eccentricity ", eccentricity, " has no period");
        const double a = semi_major_axis != 0 ? semi_major_axis : pericentre / (1 - eccentricity);
        return 2 * std::numbers::pi * a * std::sqrt(a / mu);
    }

    /// For a parabola it is Barker's D + D^3 / 3, with D = tan(true anomaly / 2).
    [[nodiscard]] double mean_anomaly() const {
        const double e = eccentricity;
        const double half = std::tan(true_anomaly / 2);
        if (e == 1) return half + half * square(half) / 3;
        const double scaled = std::sqrt(std::abs(1 - e) / (1 + e)) * half;
        const double anomaly = 2 * (e < 1 ? std::atan(scaled) : std::atanh(scaled));
        if (std::abs(anomaly) > 0.5)
            return e < 1 ? anomaly - e * std::sin(anomaly) : e * std::sinh(anomaly) - anomaly;
        // Near a parabola those terms cancel.
        double term = anomaly * square(anomaly) / 6;
        double sum = 0;
        for (int n = 4; n < 20; n += 2) {
            sum += term;
            term *= (e < 1 ? -1 : 1) * square(anomaly) / (n * (n + 1));
        }
        return std::abs(1 - e) * anomaly + e * sum;
    }

    /// The same orbit at another place, by bisection on Kepler's equation.
    [[nodiscard]] Elements at_mean_anomaly(double mean) const {
        require_valid(mean, Sign::any, "the mean anomaly");
        if (eccentricity < 1) mean = std::remainder(mean, 2 * std::numbers::pi);
        Elements moved = *this;
        double low = 0;
        double high = mean == 0          ? 0
                      : eccentricity > 1 ? std::acos(-1 / eccentricity)
                                         : std::numbers::pi;
        for (double& middle = moved.true_anomaly;
             (middle = (low + high) / 2) > low && middle < high;)
            (moved.mean_anomaly() < std::abs(mean) ? low : high) = middle;
        moved.true_anomaly = std::copysign(low, mean);
        return moved;
    }
};

/// A position and a velocity, relative to a primary.
struct Orbit {
    Vector<3> position;
    Vector<3> velocity;
};

namespace detail {

/// Turns by `twist` about z, `tilt` about x and `node` about z.
inline Vector<3> turned(Vector<3> v, double twist, double tilt, double node) {
    const auto turn = [](double& x, double& y, double angle) {
        // Half a turn must leave a flat orbit flat.
        const double sine = std::abs(angle) == std::numbers::pi ? 0 : std::sin(angle);
        const double first = x * std::cos(angle) - y * sine;
        y = x * sine + y * std::cos(angle);
        x = first;
    };
    turn(v[0], v[1], twist);
    turn(v[1], v[2], tilt);
    turn(v[0], v[1], node);
    return v;
}

template <int Dim, Precision Real>
Body<Dim, Real> body_named(const Bodies<Dim, Real>& bodies, const auto& which) {
    if constexpr (std::integral<std::remove_cvref_t<decltype(which)>>) {
        return bodies.get(static_cast<BodyId>(which));
    } else {
        const auto id = bodies.find(which);
        if (!id) fail("there is no body named '", which, "'");
        return bodies.get(*id);
    }
}

} // namespace detail

/// The state about G (M + m) = mu.
inline Orbit to_state(const Elements& orbit, double mu) {
    const double e = orbit.eccentricity;
    const double a = orbit.semi_major_axis;
    require_valid(mu, Sign::positive, "G times the mass of an orbit");
    require_valid(e, Sign::non_negative, "the eccentricity");
    require_valid(orbit.pericentre, Sign::non_negative, "the pericentre");
    for (const double angle : {orbit.inclination, orbit.ascending_node,
                               orbit.argument_of_pericentre, orbit.true_anomaly})
        require_valid(angle, Sign::any, "an angle of the orbit");
    const double q = orbit.pericentre > 0 ? orbit.pericentre : a * (1 - e);
    if (!is_valid(q, Sign::positive))
        fail("an orbit of eccentricity ", e, " needs a pericentre",
             e < 1   ? " or a positive semi-major axis"
             : e > 1 ? " or a negative semi-major axis"
                     : "");
    if (a != 0 && !is_within(q / a - (1 - e), 1e-9 * (1 + e)))
        fail("the semi-major axis ", a, " and the pericentre ", q, " disagree at eccentricity ", e,
             "; set one to 0");
    const double cosine = std::cos(orbit.true_anomaly);
    const double sine = std::sin(orbit.true_anomaly);
    const double past = 2 * square(std::cos(orbit.true_anomaly / 2)); // 1 + cosine
    const double nearness = 1 - e + e * past;
    if (nearness <= 0)
        fail("the true anomaly ", orbit.true_anomaly, " is beyond the asymptote at eccentricity ",
             e);
    const double p = q * (1 + e);
    const auto place = [&](const Vector<3>& v) {
        return detail::turned(v, orbit.argument_of_pericentre, orbit.inclination,
                              orbit.ascending_node);
    };
    return {place(p / nearness * Vector<3>{cosine, sine, 0}),
            place(std::sqrt(mu / p) * Vector<3>{-sine, e - 1 + past, 0})};
}

/// An equatorial orbit has its node on the x axis, and a circular one its pericentre at the node.
/// The node and the argument are from 0 to 2 pi, and the true anomaly from -pi to pi.
inline Elements to_elements(const Orbit& state, double mu) {
    require_valid(mu, Sign::positive, "G times the mass of an orbit");
    const Vector<3>& x = state.position;
    const Vector<3>& v = state.velocity;
    const Vector<3> h{x[1] * v[2] - x[2] * v[1], x[2] * v[0] - x[0] * v[2],
                      x[0] * v[1] - x[1] * v[0]};
    const double spin = std::hypot(h[0], h[1], h[2]);
    if (!is_finite(spin) || spin == 0)
        fail("an orbit with the angular momentum ", spin, " has no elements");
    constexpr double rounding = 8 * std::numeric_limits<double>::epsilon();
    const auto positive = [](double angle) {
        return angle < 0 ? angle + 2 * std::numbers::pi : angle;
    };
    const double r = x.norm();
    const double p = spin * (spin / mu);
    const double e_cosine = p / r - 1;
    const double e_sine = spin / mu * x.dot(v) / r;
    const double tilt = std::hypot(h[0], h[1]);
    const double binding = 2 / r - v.squaredNorm() / mu;

    Elements orbit{.semi_major_axis = binding != 0 ? 1 / binding : 0,
                   .eccentricity = std::hypot(e_cosine, e_sine),
                   .inclination = std::atan2(tilt, h[2])};
    orbit.pericentre = p / (1 + orbit.eccentricity);
    if (tilt > rounding * spin) orbit.ascending_node = positive(std::atan2(h[0], -h[1]));
    const Vector<3> flat = detail::turned(x, -orbit.ascending_node, -orbit.inclination, 0);
    const double latitude = std::atan2(flat[1], flat[0]);
    orbit.true_anomaly = orbit.eccentricity > rounding ? std::atan2(e_sine, e_cosine) : latitude;
    orbit.argument_of_pericentre = positive(latitude - orbit.true_anomaly);
    return orbit;
}

/// An id or a name.
template <class T>
concept BodyName = std::integral<T> || std::convertible_to<const T&, std::string_view>;

/// The osculating elements of one body about another.
template <int Dim, Precision Real>
Elements elements_of(const Bodies<Dim, Real>& bodies, const BodyName auto& body,
                     const BodyName auto& primary, double G = 1) {
    const Body<Dim, Real> own = detail::body_named(bodies, body);
    const Body<Dim, Real> centre = detail::body_named(bodies, primary);
    Orbit state{Vector<3>::Zero(), Vector<3>::Zero()};
    for (int k = 0; k < Dim; ++k) {
        state.position[k] = double{own.position[k]} - centre.position[k];
        state.velocity[k] = double{own.velocity[k]} - centre.velocity[k];
    }
    return to_elements(state, G * (double{own.mass} + centre.mass));
}

/// Adds a body on this orbit about another, which stays as it is.
template <int Dim, Precision Real>
BodyId add_in_orbit(Bodies<Dim, Real>& bodies, std::type_identity_t<Body<Dim, Real>> body,
                    const BodyName auto& primary, const Elements& orbit, double G = 1) {
    const Body<Dim, Real> centre = detail::body_named(bodies, primary);
    const Orbit state = to_state(orbit, G * (double{body.mass} + centre.mass));
    if (Dim == 2 && (state.position[2] != 0 || state.velocity[2] != 0))
        fail("in 2D the inclination must be 0 or pi, but is ", orbit.inclination);
    for (int k = 0; k < Dim; ++k) {
        body.position[k] = static_cast<Real>(centre.position[k] + state.position[k]);
        body.velocity[k] = static_cast<Real>(centre.velocity[k] + state.velocity[k]);
    }
    return bodies.add(body);
}

} // namespace virial
