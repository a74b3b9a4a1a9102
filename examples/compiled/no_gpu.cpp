#include "compiled/gpu_call.hpp"

namespace compiled {

template <int Dim>
void require_gpu() {
    virial::fail("this program was built without CUDA; build it with -DVIRIAL_CUDA=ON");
}

template <int Dim, virial::Precision Real, virial::SofteningPolicy Softening>
virial::Interactions evaluate_on_gpu(const virial::Problem<Dim, Real, Softening>& /*problem*/,
                                     double /*tolerance*/, std::any& /*workspace*/,
                                     const virial::Executor& /*executor*/) {
    require_gpu<Dim>();
    return {};
}

} // namespace compiled

VIRIAL_GPU_CALLS(2);
VIRIAL_GPU_CALLS(3);
