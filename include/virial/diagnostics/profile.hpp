#pragma once

// How the mass is spread about a centre.

#include <virial/core/bodies.hpp>
#include <virial/core/error.hpp>
#include <virial/core/number.hpp>
#include <virial/core/summation.hpp>
#include <virial/core/vector.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <numbers>
#include <optional>
#include <type_traits>
#include <vector>

namespace virial {
namespace detail {

struct Ranked {
    double distance;
    double mass;
};

/// The bodies with mass, by their distance from a centre.
template <int Dim, Precision Real>
std::vector<Ranked> distances(const Bodies<Dim, Real>& bodies, const Vector<Dim>& centre) {
    for (int k = 0; k < Dim; ++k) require_valid(centre[k], Sign::any, "the centre");
    const auto x = bodies.positions();
    std::vector<Ranked> all;
    all.reserve(bodies.size());
    for (std::size_t i = 0; i < bodies.size(); ++i)
        if (const double mass = bodies.masses()[i]; mass > 0)
            all.push_back({(x[i].template cast<double>() - centre).norm(), mass});
    return all;
}

template <class Iterator>
double mass_of(Iterator first, Iterator last) {
    Neumaier::Sum<double> sum;
    for (; first != last; ++first) sum.add(first->mass);
    return sum.leading() + sum.remainder();
}

/// The least distance within which there is this much mass. It reorders the bodies.
inline double radius_holding(std::vector<Ranked>& all, double mass) {
    auto first = all.begin();
    for (auto last = all.end(); last - first > 1;) {
        if (last - first <= 16) {
            std::ranges::sort(first, last, {}, &Ranked::distance);
            for (; first + 1 < last && first->mass < mass; ++first) mass -= first->mass;
            break;
        }
        const auto middle = first + (last - first) / 2;
        std::ranges::nth_element(first, middle, last, {}, &Ranked::distance);
        const double inner = mass_of(first, middle);
        (inner < mass ? first : last) = middle;
        if (inner < mass) mass -= inner;
    }
    return all.empty() ? 0 : first->distance;
}

} // namespace detail

/// The bodies of one component.
template <int Dim, Precision Real>
Bodies<Dim, Real> select(Bodies<Dim, Real> bodies, Component component) {
    bodies.remove_if([&](std::size_t i) { return bodies.component(i) != component; });
    return bodies;
}

/// The centre of the main concentration of mass, which escapers and satellites do not move. A
/// sphere shrinks about its own centre of mass, until it holds 2% of the bodies or 200, but at most
/// a quarter and at least two. The order of the bodies matters only to round-off.
template <int Dim, Precision Real>
Vector<Dim> density_centre(const Bodies<Dim, Real>& bodies) {
    struct Member {
        Vector<Dim> position;
        double mass;
        double distance2 = 0;
    };
    std::vector<Member> inside;
    inside.reserve(bodies.size());
    for (std::size_t i = 0; i < bodies.size(); ++i)
        if (bodies.masses()[i] > 0)
            inside.push_back({bodies.positions()[i].template cast<double>(), bodies.masses()[i]});
    const std::size_t fewest =
        (std::max)(std::clamp<std::size_t>(inside.size() / 4, 2, 200), inside.size() / 50);
    Vector<Dim> centre = Vector<Dim>::Zero();
    while (!inside.empty()) {
        double mass = 0;
        Vector<Dim> moment = Vector<Dim>::Zero();
        for (const Member& member : inside) {
            mass += member.mass;
            moment += member.mass * (member.position - centre);
        }
        centre += moment / mass;
        if (inside.size() <= fewest) break;
        // Three in four stay, and all that are as far as the last of them.
        for (Member& member : inside) member.distance2 = (member.position - centre).squaredNorm();
        const auto edge = inside.begin() + (std::ssize(inside) * 3 / 4 - 1);
        std::ranges::nth_element(inside, edge, {}, &Member::distance2);
        const auto outside = std::remove_if(edge + 1, inside.end(), [&](const Member& member) {
            return member.distance2 > edge->distance2;
        });
        if (outside == inside.end()) break;
        inside.erase(outside, inside.end());
    }
    return centre;
}

/// The radii that hold these shares of the mass, by default about the `density_centre`.
template <int Dim, Precision Real>
std::vector<double>
lagrangian_radii(const Bodies<Dim, Real>& bodies, std::vector<double> fractions = {0.1, 0.5, 0.9},
                 const std::type_identity_t<std::optional<Vector<Dim>>>& centre = {}) {
    for (const double fraction : fractions)
        if (!is_valid(fraction, Sign::non_negative) || fraction > 1)
            fail("a share of the mass must be from 0 to 1, but is ", fraction);
    auto all = detail::distances(bodies, centre ? *centre : density_centre(bodies));
    const double mass = detail::mass_of(all.begin(), all.end());
    for (double& value : fractions) value = detail::radius_holding(all, value * mass * (1 - 1e-14));
    return fractions;
}

/// One shell of a `density_profile`.
struct Shell {
    double inner;
    double outer;
    std::size_t count; ///< Of bodies with mass.
    double mass;
    double density; ///< Over the area, in 2D.
};

/// Shells evenly spaced in the logarithm of the radius. A radius of 0 is taken from the bodies:
/// that of 0.1% or 99.9% of the mass.
struct Shells {
    std::size_t count = 32;
    double inner = 0;
    double outer = 0;
};

/// The density in shells, by default about the `density_centre`.
template <int Dim, Precision Real>
std::vector<Shell>
density_profile(const Bodies<Dim, Real>& bodies, Shells shells = {},
                const std::type_identity_t<std::optional<Vector<Dim>>>& centre = {}) {
    require_valid(shells.inner, Sign::non_negative, "the inner radius");
    require_valid(shells.outer, Sign::non_negative, "the outer radius");
    if (shells.count == 0 || shells.count > 1'000'000)
        fail("the shells must number from 1 to a million");
    auto all = detail::distances(bodies, centre ? *centre : density_centre(bodies));
    const double mass = detail::mass_of(all.begin(), all.end());
    if (shells.outer == 0) shells.outer = detail::radius_holding(all, 0.999 * mass) * (1 + 1e-12);
    if (shells.inner == 0)
        shells.inner = (std::max)(detail::radius_holding(all, 0.001 * mass), 1e-6 * shells.outer);
    if (shells.inner >= shells.outer)
        fail("a profile needs a range of radii, but it is from ", shells.inner, " to ",
             shells.outer);
    const double step = std::log(shells.outer / shells.inner) / static_cast<double>(shells.count);
    std::vector<Shell> profile(shells.count);
    for (const detail::Ranked& body : all) {
        if (body.distance < shells.inner || body.distance >= shells.outer) continue;
        const auto index = static_cast<std::size_t>(std::log(body.distance / shells.inner) / step);
        Shell& shell = profile[(std::min)(index, shells.count - 1)];
        ++shell.count;
        shell.mass += body.mass;
    }
    const double growth = std::exp(step);
    const double volume = (Dim == 3 ? 4.0 / 3 : 1) * std::numbers::pi * std::expm1(Dim * step);
    for (double edge = shells.inner; Shell& shell : profile) {
        shell.inner = edge;
        shell.outer = edge *= growth;
        shell.density = shell.mass / (volume * square(shell.inner) * (Dim == 3 ? shell.inner : 1));
    }
    return profile;
}

} // namespace virial
