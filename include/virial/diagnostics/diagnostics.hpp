#pragma once

#include <virial/core/bodies.hpp>
#include <virial/core/summation.hpp>
#include <virial/diagnostics/moments.hpp>
#include <virial/diagnostics/potential_energy.hpp>
#include <virial/parallel/executor.hpp>
#include <virial/physics/softening.hpp>

namespace virial {

/// The `Moments`, and the potential energies.
template <int Dim>
struct Diagnostics : Moments<Dim> {
    double potential_energy = 0; ///< Of the bodies' own gravity.
    double extra_energy = 0;     ///< Of the extra forces that have a potential.

    [[nodiscard]] double energy() const {
        return this->kinetic_energy + potential_energy + extra_energy;
    }
    /// 2 K / |U|, which is 1 in equilibrium. It is given as 0 where U is 0.
    [[nodiscard]] double virial_ratio() const {
        return potential_energy == 0 ? 0 : -2 * this->kinetic_energy / potential_energy;
    }
};

inline namespace VIRIAL_ISA {

/// With the exact potential energy, whose time grows as N^2.
template <SummationPolicy Summation = Neumaier, int Dim, Precision Real,
          SofteningPolicy Softening = Plummer>
Diagnostics<Dim> diagnostics(const Bodies<Dim, Real>& bodies, double G = 1,
                             const Softening& softening = {}, const Executor& executor = {}) {
    return {moments<Summation>(bodies),
            potential_energy<Summation>(bodies, G, softening, executor)};
}

template <SummationPolicy Summation = Neumaier, int Dim, Precision Real,
          SofteningPolicy Softening = Plummer>
double virial_ratio(const Bodies<Dim, Real>& bodies, double G = 1, const Softening& softening = {},
                    const Executor& executor = {}) {
    return diagnostics<Summation>(bodies, G, softening, executor).virial_ratio();
}

} // namespace VIRIAL_ISA
} // namespace virial
