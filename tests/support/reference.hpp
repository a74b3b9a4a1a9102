#pragma once

// Softened gravity written again from the published formulas, with none of the library's code.

#include <algorithm>
#include <cmath>

namespace test::reference {

using Real = long double;

/// Per unit mass and G: the depth of the potential, and the acceleration over the distance.
struct Pull {
    Real depth;
    Real force;
};

inline Pull plummer(Real r, Real length) {
    const Real s = std::sqrt(r * r + length * length);
    return {1 / s, 1 / (s * s * s)};
}

/// The kernel of Gadget (Springel, Yoshida and White 2001), in powers of u.
inline Pull spline(Real r, Real length) {
    const Real h = 2.8L * length;
    if (r >= h) return plummer(r, 0);
    const Real u = r / h;
    const Real u2 = u * u;
    const Real u3 = u2 * u;
    if (u < 0.5L)
        return {(14.L / 5 - 16.L / 3 * u2 + 48.L / 5 * u2 * u2 - 32.L / 5 * u2 * u3) / h,
                (32.L / 3 - 192.L / 5 * u2 + 32 * u3) / (h * h * h)};
    return {(16.L / 5 - 1 / (15 * u) - 32.L / 3 * u2 + 16 * u3 - 48.L / 5 * u2 * u2 +
             32.L / 15 * u2 * u3) /
                h,
            (64.L / 3 - 48 * u + 192.L / 5 * u2 - 32.L / 3 * u3 - 1 / (15 * u3)) / (h * h * h)};
}

} // namespace test::reference
