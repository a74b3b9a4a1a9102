// mpirun -n 2 over_ranks
#include <virial/mpi/mpi.hpp>

#include <cstdio>

int main() {
    using namespace virial;
    const mpi::Session session;
    Bodies<3> part = mpi::generate(100'000, 1, [](std::size_t count, std::uint64_t seed) {
        return plummer_sphere({.count = count, .seed = seed});
    });
    Simulation<3, mpi::Distributed<Fmm>, Verlet> sim{std::move(part),
                                                     {.dt = 1.0 / 128, .softening = {0.01}}};
    const double before = sim.estimated_diagnostics().energy();
    sim.advance_to(0.125);
    const double after = sim.estimated_diagnostics().energy();
    if (mpi::rank() == 0) std::printf("energy drift %.1e\n", after / before - 1);
}
