// Compiled at -O0 for two instruction sets, with PART as the name of its function.
#include <virial/virial.hpp>

#include <typeinfo>

/// Returns the name of a kernel's type, and the accelerations of a few bodies.
const char* PART(double* accelerations) {
    using namespace virial;
    Simulation<2, SolverChoice<Direct>, Verlet, Plummer, float> sim{
        uniform_sphere<2>({.count = 64}), {.dt = 1}};
    for (std::size_t i = 0; i < 64; ++i) accelerations[i] = sim.accelerations()(i, 0);
    return typeid(sim).name();
}
