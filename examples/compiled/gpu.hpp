#pragma once

// The CUDA solvers for source files that nvcc does not compile. Each evaluation copies the bodies
// to the device. A program links gpu.cpp, or else no_gpu.cpp.

#include <virial/solvers/any_solver.hpp>

#include "gpu_call.hpp"

#include <any>
#include <string_view>

namespace compiled {

struct GpuDirect {
    static constexpr std::string_view name = "cuda-direct";

    template <int Dim, virial::Precision Real>
    using Workspace = std::any;

    static void validate() { require_gpu<3>(); }

    virial::Interactions evaluate(const auto& problem, std::any& workspace,
                                  const virial::Executor& executor) const {
        return evaluate_on_gpu(problem, 0, workspace, executor);
    }
};

struct GpuTree {
    double tolerance = 1e-3;

    static constexpr std::string_view name = "cuda-tree";
    static constexpr virial::Forces forces() { return virial::Forces::approximate; }

    template <int Dim, virial::Precision Real>
    using Workspace = std::any;

    void validate() const {
        virial::detail::Accuracy::require(tolerance);
        require_gpu<3>();
    }

    void archive(virial::Archive& archive) { archive("tolerance", tolerance); }

    virial::Interactions evaluate(const auto& problem, std::any& workspace,
                                  const virial::Executor& executor) const {
        return evaluate_on_gpu(problem, tolerance, workspace, executor);
    }
};

using EverySolver = virial::SolverChoice<virial::Automatic, virial::Direct, virial::BarnesHut,
                                         virial::Fmm, GpuDirect, GpuTree>;

} // namespace compiled
