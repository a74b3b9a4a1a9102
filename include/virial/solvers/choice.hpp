#pragma once

#include <virial/core/policy.hpp>
#include <virial/solvers/placement.hpp>
#include <virial/solvers/problem.hpp>

namespace virial::inline VIRIAL_ISA {

/// One of these solvers, chosen at run time by value or by name.
template <SolverPolicy... Solvers>
class SolverChoice : public OneOf<Solvers...> {
    static_assert((!detail::PlacementOf<Solvers>::is_collective && ...),
                  "put the choice inside mpi::Distributed, not around it");

public:
    using OneOf<Solvers...>::OneOf;
    SolverChoice() {} // `= default` can crash g++ 12

    static constexpr bool takes_halo = (detail::TakesHalo<Solvers> && ...);

    [[nodiscard]] Forces forces() const {
        return this->visit([](const auto& solver) { return detail::forces_of(solver); });
    }

    template <int Dim, Precision Real, SofteningPolicy Softening>
    Interactions evaluate(const Problem<Dim, Real, Softening>& problem,
                          WorkspaceOf<OneOf<Solvers...>, Dim, Real>& workspace,
                          const Executor& executor) const {
        return this->visit(workspace, [&](const auto& solver, auto& own_workspace) {
            return solver.evaluate(problem, own_workspace, executor);
        });
    }
};

} // namespace virial::inline VIRIAL_ISA
