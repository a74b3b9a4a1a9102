// Two galaxies of unequal mass collide. The run is saved halfway, and goes on from the file.
#include <virial/virial.hpp>

#include <cstdio>

int main() {
    using namespace virial;
    using Sim = Simulation<3, Direct, Verlet>; // With many more bodies, use Automatic.
    const Merger model{
        .galaxy = {.count = 1500, .softening = 0.3}, .mass_ratio = 3, .orbit = {.separation = 30}};
    Sim first{merger(model), {.dt = 0.1, .softening = {model.galaxy.softening}}};
    const double before = first.diagnostics().energy();
    first.advance_to(40);
    save_checkpoint("merger.ckpt", first);

    Sim sim = load_checkpoint<Sim>("merger.ckpt");
    sim.advance_to(150);
    write_snapshot("merger.gadget", sim.bodies(), {.time = sim.time(), .G = 1});
    std::printf("half of the bulges' mass lies within %.1f; energy drift %.0e\n",
                lagrangian_radii(select(sim.bodies(), Component::bulge), {0.5})[0],
                sim.diagnostics().energy() / before - 1);
}
