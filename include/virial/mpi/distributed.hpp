#pragma once

#include <virial/integrators/any_integrator.hpp>
#include <virial/mpi/dynamics.hpp>
#include <virial/mpi/evaluation.hpp>
#include <virial/mpi/team.hpp>
#include <virial/solvers/barnes_hut.hpp>
#include <virial/solvers/fmm.hpp>
#include <virial/solvers/placement.hpp>

#include <concepts>
#include <cstdint>
#include <string>

namespace virial::detail::inline VIRIAL_ISA {

/// The others decide by what one rank alone sees.
template <class Integrator>
inline constexpr bool can_be_distributed =
    !SetsPace<Integrator> && !std::same_as<Integrator, BlockVerlet>;

template <class... Integrators>
inline constexpr bool can_be_distributed<IntegratorChoice<Integrators...>> =
    (can_be_distributed<Integrators> && ...);

struct OverRanks : InMemory {
    static constexpr bool is_collective = true;

    template <class Integrator>
    static constexpr bool accepts = can_be_distributed<Integrator>;

    template <class Base>
    using Dynamics = SharedDynamics<Base>;

    static void guard(const auto& solver, const auto& call) { solver.team().guard(call); }

    template <Sendable T>
    static T merged(const auto& solver, const T& value, const auto& merge) {
        return solver.team().merged(value, merge);
    }
};

/// That of the cells which a rank sends. An opening angle gives about this error.
template <TakesHalo Solver>
double tolerance_of(const Solver& solver) {
    if constexpr (std::same_as<Solver, BarnesHut>)
        return solver.tolerance > 0 ? solver.tolerance
                                    : (std::min)(0.1, 4e-3 * std::pow(solver.theta, 3));
    else if constexpr (std::same_as<Solver, Fmm>) return solver.tolerance;
    else return solver.visit([](const auto& chosen) { return tolerance_of(chosen); });
}

} // namespace virial::detail::inline VIRIAL_ISA

namespace virial::mpi::inline VIRIAL_ISA {

/// `Fmm` or `BarnesHut` over the ranks of a communicator. Each rank gives its own part of the
/// bodies, in any order, and every call that evaluates or steps is made by all ranks.
template <detail::TakesHalo Solver>
struct Distributed {
    Solver local{};
    MPI_Comm communicator = MPI_COMM_WORLD;
    std::uint64_t* bytes_sent = nullptr; ///< If set, this rank adds to it all that it sends.

    using Placement = detail::OverRanks;
    static constexpr Forces forces() { return Forces::approximate; }

    template <int Dim, Precision Real>
    struct Workspace {
        WorkspaceOf<Solver, Dim, double> local;
        detail::Station<Dim> station;
    };

    static constexpr std::string_view name = "distributed";

    void validate() const { detail::validate(local); }
    void archive(Archive& archive) { detail::archive_policy(archive, "local solver", local); }

    [[nodiscard]] detail::Team team() const { return detail::Team{communicator, bytes_sent}; }

    /// Returns the terms that this rank summed.
    template <int Dim, Precision Real, SofteningPolicy Softening>
    Interactions evaluate(const Problem<Dim, Real, Softening>& problem,
                          Workspace<Dim, Real>& workspace, const Executor& executor) const {
        const detail::Team ranks = team();
        return detail::Evaluation{ranks, problem, workspace.station, executor}.run(
            detail::tolerance_of(local), [&](const Problem<Dim, double, Softening>& own) {
                return local.evaluate(own, workspace.local, executor);
            });
    }
};

} // namespace virial::mpi::inline VIRIAL_ISA
