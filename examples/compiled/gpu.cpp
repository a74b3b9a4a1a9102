// Compiled once for each VIRIAL_DIM: by nvcc, or for the tests with Thrust's host back end.
#include "compiled/gpu_call.hpp"

#include <virial/cuda/solvers.hpp>

namespace compiled {

template <int Dim>
void require_gpu() {
    virial::detail::gpu::Buffer<char>{}.room(1);
}

template <int Dim, virial::Precision Real, virial::SofteningPolicy Softening>
virial::Interactions evaluate_on_gpu(const virial::Problem<Dim, Real, Softening>& problem,
                                     double tolerance, std::any& workspace,
                                     const virial::Executor& executor) {
    const auto with = [&]<virial::SolverPolicy Solver>(const Solver& solver) {
        using Workspace = virial::WorkspaceOf<Solver, Dim, Real>;
        if (std::any_cast<Workspace>(&workspace) == nullptr) workspace = Workspace{};
        return solver.evaluate(problem, std::any_cast<Workspace&>(workspace), executor);
    };
    return tolerance == 0 ? with(virial::cuda::Direct{}) : with(virial::cuda::Tree{tolerance});
}

} // namespace compiled

VIRIAL_GPU_CALLS(VIRIAL_DIM);
