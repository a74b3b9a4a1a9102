#pragma once

#include <virial/core/number.hpp>

#include <cmath>

namespace virial {

/// Sizes in metres, kilograms and seconds.
namespace si {
inline constexpr double G = 6.67430e-11;
inline constexpr double light_speed = 299'792'458.0;
inline constexpr double au = 149'597'870'700.0;
inline constexpr double parsec = 3.0856775814913673e16; ///< 648,000 / pi au
inline constexpr double day = 86'400.0;
inline constexpr double year = 365.25 * day;
/// The Sun's measured G M, which is known far better than either factor, over G.
inline constexpr double solar_mass = 1.32712440041279419e20 / G;
} // namespace si

/// A system of units, by the size of each in SI. Multiply by a member to convert to SI.
struct Units {
    double length = 1;
    double mass = 1;
    double time = 1;

    [[nodiscard]] constexpr double velocity() const { return length / time; }
    [[nodiscard]] constexpr double energy() const { return mass * square(velocity()); }
    [[nodiscard]] constexpr double light_speed() const { return si::light_speed / velocity(); }
    /// The gravitational constant in these units, for the `G` setting.
    [[nodiscard]] constexpr double G() const {
        return si::G * mass / (length * square(velocity()));
    }

    bool operator==(const Units&) const = default;
};

namespace units {

inline constexpr Units si{};
inline constexpr Units au_year_solar_mass{si::au, si::solar_mass, si::year};
inline constexpr Units au_day_solar_mass{si::au, si::solar_mass, si::day};
/// Kiloparsecs, solar masses and km/s. The unit of time is 0.978 Gyr.
inline constexpr Units kpc_km_s{1e3 * si::parsec, si::solar_mass, si::parsec};

/// Gadget's kiloparsecs, 1e10 solar masses and km/s, with its own rounded figures.
inline constexpr Units gadget{3.085678e19, 1.989e40, 3.085678e16};
/// What Gadget-2 takes for G in those units. It is 0.03% below `gadget.G()`.
inline constexpr double gadget_G = 43007.1;

/// The units with G = 1 for a system of this length in metres and this mass in kilograms.
inline Units nbody(double length, double mass) {
    require_valid(length, Sign::positive, "the unit of length");
    require_valid(mass, Sign::positive, "the unit of mass");
    return {length, mass, length * std::sqrt(length / (si::G * mass))};
}

} // namespace units
} // namespace virial
