#pragma once

#include <virial/core/archive.hpp>
#include <virial/cuda/direct_sum.hpp>
#include <virial/cuda/placement.hpp>
#include <virial/cuda/tree_sum.hpp>
#include <virial/solvers/accuracy.hpp>
#include <virial/solvers/problem.hpp>

#include <string_view>

// The toolkit has a namespace cuda too. Were ours another, `using namespace virial` would make that
// name ambiguous, even in the code that nvcc generates.
namespace cuda {}
namespace virial {
namespace cuda = ::cuda;
} // namespace virial

namespace virial::detail::inline VIRIAL_ISA::gpu::inline VIRIAL_BACK_END { // Public, as cuda::

/// The sum over all pairs on the current CUDA device, in the caller's precision.
struct Direct {
    Stream stream{}; ///< A `cudaStream_t`. All work goes on it, and is done when a call returns.

    static constexpr std::string_view name = "cuda-direct";
    using Placement = OnDevice;

    template <int Dim, Precision Real>
    using Workspace = Work<Dim, Real, DirectSum<Dim, Real>>;

    /// A stream does not outlive its process.
    void archive(Archive& /*archive*/) {}

    template <int Dim, Precision Real, SofteningPolicy Softening>
    Interactions evaluate(const Problem<Dim, Real, Softening>& problem,
                          Workspace<Dim, Real>& workspace, const Executor& executor) const {
        return evaluate_copy(*this, problem, workspace, executor);
    }

    /// The same for a problem in the device's memory.
    template <int Dim, Precision Real, SofteningPolicy Softening>
    Interactions sum(const Problem<Dim, Real, Softening>& problem,
                     Workspace<Dim, Real>& workspace) const {
        return problem.wants_potential()
                   ? workspace.sum.template run<true>(workspace.device, problem)
                   : workspace.sum.template run<false>(workspace.device, problem);
    }
};

/// A tree code with quadrupoles on the current CUDA device.
struct Tree {
    double tolerance = 1e-3; ///< As `Fmm::tolerance`.
    Stream stream{};         ///< As `Direct::stream`.

    static constexpr std::string_view name = "cuda-tree";
    static constexpr Forces forces() { return Forces::approximate; }
    using Placement = OnDevice;

    template <int Dim, Precision Real>
    using Workspace = Work<Dim, Real, TreeSum<Dim, Real>>;

    void validate() const { Accuracy::require(tolerance); }
    void archive(Archive& archive) { archive("tolerance", tolerance); }

    template <int Dim, Precision Real, SofteningPolicy Softening>
    Interactions evaluate(const Problem<Dim, Real, Softening>& problem,
                          Workspace<Dim, Real>& workspace, const Executor& executor) const {
        return evaluate_copy(*this, problem, workspace, executor);
    }

    /// The same for a problem in the device's memory.
    template <int Dim, Precision Real, SofteningPolicy Softening>
    Interactions sum(const Problem<Dim, Real, Softening>& problem,
                     Workspace<Dim, Real>& workspace) const {
        return workspace.sum.run(workspace.device, problem, tolerance);
    }
};

} // namespace virial::detail::inline VIRIAL_ISA::gpu::inline VIRIAL_BACK_END

namespace cuda {
using virial::detail::gpu::Direct;
using virial::detail::gpu::Tree;
} // namespace cuda
