// One whole evaluation through Gravity on arrays in the GPU's memory, with its error beside its
// time.
#include "support/workloads.hpp"

#include <virial/cuda/cuda.hpp>
#include <virial/force_error.hpp>

#include <thrust/device_vector.h>

#include <algorithm>
#include <chrono>
#include <cstdio>

namespace {

using namespace virial;

template <Precision Real, SolverPolicy Solver>
void time(const Solver& solver, std::size_t count, const char* workload = "plummer") {
    const Bodies<3, Real> bodies = test::workload(workload, count);
    thrust::device_vector<Real> memory(7 * count);
    Real* const first = memory.data().get();
    for (int k = 0; k < 3; ++k)
        thrust::copy_n(bodies.positions().axis(k).data(), count, memory.begin() + k * count);
    thrust::copy_n(bodies.masses().data(), count, memory.begin() + 3 * count);

    Gravity<3, Solver, Plummer, Real> gravity{{.softening = {1e-4}, .solver = solver}};
    double best = 1e30;
    for (int i = 0; i < 4; ++i) {
        const auto start = std::chrono::steady_clock::now();
        gravity.accelerations(detail::gpu::axes_from<3>(first, count), {first + 3 * count, count},
                              detail::gpu::axes_from<3>(first + 4 * count, count));
        best = std::min(
            best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    const ForceError error = force_error(gravity, sources_of(bodies), {.count = 1000});
    std::printf(
        "%-11s %-6s %-9s %8zu bodies  %9.3f ms  %.2e bodies/s  %.2e terms/s  rms %.1e  99%% %.1e\n",
        Solver::name.data(), sizeof(Real) == 4 ? "float" : "double", workload, count, 1e3 * best,
        count / best, gravity.interactions().total() / best, error.rms, error.percentile_99);
}

} // namespace

int main() {
    for (const std::size_t count : {1024, 131'072}) {
        time<float>(cuda::Direct{}, count);
        time<double>(cuda::Direct{}, count);
    }
    for (const std::size_t count : {100'000, 8'000'000}) {
        for (const double tolerance : {1e-2, 1.5e-3, 1e-4})
            time<float>(cuda::Tree{tolerance}, count);
        time<float>(cuda::Tree{}, count, "disc");
        time<double>(cuda::Tree{}, count);
    }
}
