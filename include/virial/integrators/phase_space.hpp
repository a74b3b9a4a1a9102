#pragma once

#include <virial/core/column.hpp>
#include <virial/core/config.hpp>
#include <virial/core/number.hpp>
#include <virial/core/policy.hpp>
#include <virial/simd/pack.hpp>

#include <concepts>
#include <cstddef>

namespace virial::inline VIRIAL_ISA {

/// Sets `to` to `formula(from...)`, one pack at a time. All have the same size.
template <int Dim, Precision Real, std::same_as<VectorColumn<Dim, Real>>... From>
VIRIAL_INLINE void transform(VectorColumn<Dim, Real>& to, const auto& formula,
                             const From&... from) {
    const std::size_t size = to.size();
    const auto axes = [](auto& column) VIRIAL_INLINE_LAMBDA {
        PerAxis<Dim, decltype(column[0].data())> data{};
        VIRIAL_UNROLL
        for (int k = 0; k < Dim; ++k) data[k] = column[k].data();
        return data;
    };
    [&](const auto out, const auto... in) VIRIAL_INLINE_LAMBDA {
        for (std::size_t i = 0; i < size; i += simd::width<Real>) {
            VIRIAL_UNROLL
            for (int k = 0; k < Dim; ++k)
                simd::store(out[k] + i, formula(simd::load(in[k] + i)...));
        }
    }(axes(to), axes(from)...);
}

/// to = from + factor * by
template <int Dim, Precision Real>
VIRIAL_INLINE void add_scaled(VectorColumn<Dim, Real>& to, const VectorColumn<Dim, Real>& from,
                              double factor, const VectorColumn<Dim, Real>& by) {
    using Pack = simd::Pack<Real>;
    const auto scale = simd::constant<Pack>(factor);
    transform(
        to, [scale](const Pack& x, const Pack& y) { return simd::multiply_add(scale, y, x); }, from,
        by);
}

/// The stand-in for a simulation against which `IntegratorPolicy` is checked: all that an
/// integrator sees of the bodies.
template <int Dim, Precision Real>
struct PhaseSpace {
    using Accelerations = VectorColumn<Dim, Real>;

    /// The accelerations in the present state. They cost nothing if it has not changed since the
    /// last call, and stay as they are until the next.
    const Accelerations& evaluate();
    /// v += dt a
    void kick(double dt, const Accelerations& a);
    /// x += dt v, and time advances by dt.
    void drift(double dt);
    /// x += dt (v + lead a), and time advances by dt.
    void drift(double dt, double lead, const Accelerations& a);
    /// Returns to the state and the time at the start of the step.
    void restart();
};

/// `step(system, dt, workspace)` advances a system like `PhaseSpace` by dt, which may be negative.
/// `accepts_velocity_dependence()` says whether it keeps its order under such a force.
template <class I>
concept IntegratorPolicy =
    std::copyable<I> && requires(const I& integrator, PhaseSpace<3, double>& system,
                                 WorkspaceOf<I, 3, double>& workspace) {
        integrator.step(system, 1.0, workspace);
        { integrator.accepts_velocity_dependence() } -> std::convertible_to<bool>;
    };

} // namespace virial::inline VIRIAL_ISA
