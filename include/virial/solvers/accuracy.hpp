#pragma once

#include <virial/core/error.hpp>
#include <virial/core/number.hpp>
#include <virial/solvers/tree_walk.hpp>

#include <algorithm>
#include <cmath>

namespace virial::detail::inline VIRIAL_ISA {

/// What a tolerance asks of each part of a tree solver. The factors are calibrated on the
/// workloads of the tests, so that the worst of them keeps the promise.
struct Accuracy {
    double tolerance;
    bool needs_high_order = tolerance < 2e-5;
    FloatUse float_use = tolerance >= 5e-5   ? FloatUse::all
                         : tolerance >= 1e-6 ? FloatUse::distant_leaves
                                             : FloatUse::none;
    /// The estimated error that one quadrupole, or one expansion between cells, may have, as a
    /// share of the target's acceleration.
    double quadrupole = share(0.43) / 1.7;
    double expansion = share(needs_high_order ? 0.1 : 0.43) / 8;

    static void require(double tolerance) {
        require_valid(tolerance, Sign::any, "the tolerance");
        if (tolerance < 1e-7 || tolerance > 1e-1)
            fail("the tolerance must be from 1e-7 to 0.1, but is ", tolerance);
    }

    /// A tighter tolerance takes more interactions, the more so at a low order, and their errors
    /// add up.
    [[nodiscard]] double share(double growth) const {
        return tolerance * std::pow((std::min)(1.0, tolerance / 3e-3), growth);
    }
};

} // namespace virial::detail::inline VIRIAL_ISA
