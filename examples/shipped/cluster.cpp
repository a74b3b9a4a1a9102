#include "cluster.hpp"

#include <virial/virial.hpp>

#include <algorithm>
#include <chrono>

template <class Architecture>
Outcome run_cluster(virial::CompiledFor<Architecture> /*target*/, std::size_t count) {
    using namespace virial;
    Simulation<3, Automatic, Verlet> sim{plummer_sphere({.count = count}),
                                         {.dt = 1.0 / 256, .softening = {0.05}}};
    const double before = sim.estimated_diagnostics().energy();
    std::chrono::duration<double> fastest{1e30};
    for (int i = 0; i < 10; ++i) {
        const auto start = std::chrono::steady_clock::now();
        sim.step();
        fastest = std::min<decltype(fastest)>(fastest, std::chrono::steady_clock::now() - start);
    }
    return {instruction_set, sim.estimated_diagnostics().energy() / before - 1, fastest.count()};
}

template Outcome run_cluster(virial::ThisTarget, std::size_t);
