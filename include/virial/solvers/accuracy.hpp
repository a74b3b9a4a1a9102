#pragma once

#include <virial/core/error.hpp>
#include <virial/core/number.hpp>
#include <virial/physics/expansion.hpp>
#include <virial/simd/inverse_root.hpp>

#include <algorithm>

#include <cmath>
#include <cstdint>

namespace virial::detail::inline VIRIAL_ISA {

/// Which terms may be summed in float, and whether with the bare estimate of 1/r.
enum class FloatUse { none, distant, all, rough };

/// How the fast multipole method works at some tolerances.
struct Tier {

    int order;
    /// What each further order is taken to do to the error, beside its power of the angle. It is
    /// below 1 so that the cheap orders keep well within the allowed error.
    double gain;
    std::uint32_t cell_size; ///< The most targets in a lowest cell.
};

/// High orders cost much less in 2D.
inline Tier tier_for(double tolerance, int dim) {
    if (tolerance < 2e-5) return {8, 0.8, 32};
    if (dim == 2) return tolerance < 1e-2 ? Tier{8, 0.8, 64} : Tier{6, 0.6, 128};
    if (tolerance < 2e-4) return {8, 0.8, 64};
    if (tolerance < 7e-4) return {7, 0.75, 64};
    if (tolerance < 4e-3) return {6, 0.72, 128};
    return tolerance < 1.5e-2 ? Tier{5, 0.6, 128} : Tier{4, 0.45, 128};
}

/// What a tolerance asks of each part of a tree solver. The factors are calibrated on the
/// workloads of the tests, so that the worst of them keeps the promise.
struct Accuracy {
    double tolerance;
    int dim;
    Tier tier = tier_for(tolerance, dim);
    /// The most targets that share an estimate of their acceleration. Where the tolerance is loose,
    /// a finer one costs more than it saves.
    std::size_t region = tolerance < 1e-2 ? 400 : 1200;
    bool series_in_float = tolerance >= 1e-6;
    FloatUse float_use = tolerance < 1e-6   ? FloatUse::none
                         : tolerance < 5e-5 ? FloatUse::distant
                         : tolerance < 2 * simd::RoughRoot::error<simd::Pack<float>>
                             ? FloatUse::all
                             : FloatUse::rough;
    /// The estimated error that one quadrupole, or one expansion between cells, may have, as a
    /// share of the target's acceleration.
    double quadrupole = (dim == 2 ? 1.3 : 0.46) * share(0.32);
    double expansion = (dim == 2 ? 1 : 0.8) * share(0.05) *
                       std::pow(tier.gain, tier.order - least_order) / (tier.order + 1);

    static void require(double tolerance) {
        require_valid(tolerance, Sign::any, "the tolerance");
        if (tolerance < 1e-7 || tolerance > 1e-1)
            fail("the tolerance must be from 1e-7 to 0.1, but is ", tolerance);
    }

    /// Where quadrupoles may carry the far field too, and not only the near one.
    [[nodiscard]] Accuracy for_whole_walks() const {
        Accuracy whole = *this;
        whole.quadrupole = (std::min)(quadrupole, 0.15 * share(0.5));
        return whole;
    }

    /// Probes may be so sparse that most sources are near their cells, and that the field changes
    /// much within one region.
    [[nodiscard]] Accuracy for_probes() const {
        Accuracy tighter = for_whole_walks();
        tighter.quadrupole /= 2;
        tighter.expansion /= 2;
        return tighter;
    }

    /// A tighter tolerance takes more interactions, the more so at a low order, and their errors
    /// add up.
    [[nodiscard]] double share(double growth) const {
        return tolerance * std::pow((std::min)(1.0, tolerance / 3e-3), growth);
    }
};

} // namespace virial::detail::inline VIRIAL_ISA
