#pragma once

#include <virial/core/config.hpp>
#include <virial/solvers/problem.hpp>

namespace virial::detail::inline VIRIAL_ISA {

/// Where a solver's bodies live. One that keeps them elsewhere than in this process's memory names
/// its own `Placement`, which derives from this one.
struct InMemory {
    /// The solver must hear of an evaluation even if there is nothing to do here.
    static constexpr bool is_collective = false;

    template <class Integrator>
    static constexpr bool accepts = true;

    template <class Base>
    using Dynamics = Base;

    /// Runs one of the caller's calls, which may fail.
    VIRIAL_INLINE static void guard(const auto& /*solver*/, const auto& call) { call(); }

    /// The `value` of every process, folded by `merge(whole, part)`.
    template <std::copyable T>
    VIRIAL_INLINE static T merged(const auto& /*solver*/, const T& value, const auto& /*merge*/) {
        return value;
    }

    /// Takes a problem whose values are unchecked. `solve(problem)` does all the rest, in memory.
    VIRIAL_INLINE static Interactions route(const auto& /*solver*/, const auto& problem,
                                            auto& /*workspace*/, const auto& solve) {
        return solve(problem);
    }
};

template <class Solver>
struct PlacementTraits {
    using Type = InMemory;
};

template <class Solver>
    requires requires { typename Solver::Placement; }
struct PlacementTraits<Solver> {
    using Type = typename Solver::Placement;
};

template <class Solver>
using PlacementOf = typename PlacementTraits<Solver>::Type;

} // namespace virial::detail::inline VIRIAL_ISA
