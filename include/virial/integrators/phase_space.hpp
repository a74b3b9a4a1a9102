#pragma once

#include <virial/core/column.hpp>
#include <virial/core/config.hpp>
#include <virial/core/number.hpp>
#include <virial/core/policy.hpp>
#include <virial/simd/pack.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>

namespace virial::inline VIRIAL_ISA {

/// Sets `to` to `formula(from...)`, one pack at a time. All have the same size.
template <int Dim, Precision Real, std::same_as<VectorColumn<Dim, Real>>... From>
VIRIAL_INLINE void transform(VectorColumn<Dim, Real>& to, const auto& formula,
                             const From&... from) {
    const std::size_t size = to.size();

    [&](const auto out, const auto... in) VIRIAL_INLINE_LAMBDA {
        for (std::size_t i = 0; i < size; i += simd::width<Real>) {
            VIRIAL_UNROLL
            for (int k = 0; k < Dim; ++k)
                simd::store(out[k] + i, formula(simd::load(in[k] + i)...));
        }
    }(detail::pointers(to), detail::pointers(from)...);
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

/// How a simulation drives an integrator. One may declare it through `pace()`.
enum class Pace {
    single,  ///< By `step(system, dt, workspace)`.
    batched, ///< By `steps(system, dt, count, workspace)`, which returns how many it took.
    adaptive ///< By `advance(system, end, most steps, workspace)`, which returns its `Progress`.
};

/// How far an adaptive integrator has come.
struct Progress {
    double time;
    std::uint64_t steps;
};

/// `step(system, dt, workspace)` advances a system like `PhaseSpace` by dt, which may be negative.
/// `accepts_velocity_dependence()` says whether it keeps its order under such a force.
template <class I>
concept IntegratorPolicy =
    std::copyable<I> && requires(const I& integrator) {
        { integrator.accepts_velocity_dependence() } -> std::convertible_to<bool>;
    } && (requires(const I& integrator) {
        { integrator.pace() } -> std::same_as<Pace>;
    } || requires(const I& integrator, PhaseSpace<3, double>& system, WorkspaceOf<I, 3, double>& workspace) {
        integrator.step(system, 1.0, workspace);
    });

} // namespace virial::inline VIRIAL_ISA

namespace virial::detail::inline VIRIAL_ISA {

template <class I>
concept SetsPace = requires(const I& integrator) { integrator.pace(); };

/// Those with a pace of their own keep a state of their own, and need exact forces.
template <IntegratorPolicy I>
Pace pace_of(const I& integrator) {
    if constexpr (SetsPace<I>) return integrator.pace();
    else return Pace::single;
}

/// The three calls, for any integrator. Each does nothing for one of another pace.
VIRIAL_INLINE void call_step(const auto& integrator, auto& system, double dt, auto& workspace) {
    if constexpr (requires { integrator.step(system, dt, workspace); })
        integrator.step(system, dt, workspace);
}
std::uint64_t call_steps(const auto& integrator, auto& system, double dt, std::uint64_t count,
                         auto& workspace) {
    if constexpr (requires { integrator.steps(system, dt, count, workspace); })
        return integrator.steps(system, dt, count, workspace);
    else return count;
}
Progress call_advance(const auto& integrator, auto& system, double end, std::uint64_t most,
                      auto& workspace) {
    if constexpr (requires { integrator.advance(system, end, most, workspace); })
        return integrator.advance(system, end, most, workspace);
    else return {end, 0};
}

/// Saves or loads what an integrator of `count` bodies keeps from step to step, if anything.
template <IntegratorPolicy I>
void archive_workspace(const I& integrator, auto& workspace, Archive& archive, std::size_t count) {
    if constexpr (requires { integrator.archive_workspace(workspace, archive, count); })
        integrator.archive_workspace(workspace, archive, count);
    else if constexpr (requires { workspace.archive(archive, count); })
        workspace.archive(archive, count);
}

} // namespace virial::detail::inline VIRIAL_ISA
