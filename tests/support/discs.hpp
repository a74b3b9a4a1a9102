#pragma once

#include <virial/diagnostics/profile.hpp>

#include <cmath>
#include <cstddef>

namespace test {

/// The scale length of an exponential disc in the plane z = 0, from a fit of ln(surface density)
/// between the radii 0.5 and 4.5.
inline double scale_length(const virial::Bodies<3>& galaxy) {
    const virial::Bodies<3> disc = virial::select(galaxy, virial::Component::disc);
    const virial::Vector<3> centre = virial::density_centre(galaxy);
    virial::Bodies<2> flat;
    for (std::size_t i = 0; i < disc.size(); ++i)
        flat.add({disc.masses()[i], (disc.positions()[i] - centre).head<2>()});
    double n = 0;
    double x = 0;
    double y = 0;
    double xx = 0;
    double xy = 0;
    for (const virial::Shell& ring :
         virial::density_profile(flat, {16, 0.5, 4.5}, virial::Vector<2>{0, 0})) {
        const double radius = (ring.inner + ring.outer) / 2;
        const auto weight = static_cast<double>(ring.count);
        n += weight;
        x += weight * radius;
        y += weight * std::log(ring.density);
        xx += weight * radius * radius;
        xy += weight * radius * std::log(ring.density);
    }
    return -(n * xx - x * x) / (n * xy - x * y);
}

} // namespace test
