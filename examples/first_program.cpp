#include <virial/virial.hpp>

#include <cstdio>

int main() {
    using namespace virial;
    Simulation<3, BarnesHut, Verlet> sim{
        plummer_sphere({.count = 10'000, .seed = 1}),
        {.dt = 1.0 / 64, .softening = {.length = 0.02}, .solver = {.theta = 0.5}}};
    const double before = sim.diagnostics().energy();
    sim.advance_to(1.0);
    std::printf("energy drift %.1e\n", sim.diagnostics().energy() / before - 1);
}
