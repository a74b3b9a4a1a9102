#pragma once

#include <virial/core/number.hpp>
#include <virial/core/vector.hpp>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace virial {

/// The part of a galaxy that a body belongs to, numbered as Gadget's particle types. It is a label,
/// and changes no force.
enum class Component : std::uint8_t { gas, halo, disc, bulge, star, boundary };

inline constexpr std::array<std::string_view, 6> component_names{"gas",   "halo", "disc",
                                                                 "bulge", "star", "boundary"};

/// One body, as a value. A body of zero mass is a tracer: it feels forces and exerts none.
template <int Dim, Precision Real = double>
    requires Dimension<Dim>
struct Body {
    Real mass = 0;
    Vector<Dim, Real> position = Vector<Dim, Real>::Zero();
    Vector<Dim, Real> velocity = Vector<Dim, Real>::Zero();
    Real radius = 0;    ///< Read by `RadiusPlummer`, and for collisions.
    Real softening = 0; ///< Read by `Spline`.
    std::string name{};
    Component component = Component::halo;

    bool operator==(const Body&) const = default;
};

namespace detail {

/// g++ 12 crashes if it first meets the defaults of `Body` within a braced list of bodies.
inline void instantiate_defaults() {
    [[maybe_unused]] const auto meet = [](const auto&...) {};
    meet(Body<2, float>{}, Body<2, double>{}, Body<3, float>{}, Body<3, double>{});
}

} // namespace detail
} // namespace virial
