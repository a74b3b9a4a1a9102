// A star cluster on a circular orbit in a galaxy, with an integrator and a force of one's own.
#include <virial/virial.hpp>

#include <cmath>
#include <cstddef>
#include <cstdio>

/// Leapfrog in its drift-kick-drift form.
struct PositionVerlet {
    static bool accepts_velocity_dependence() { return false; }

    static void step(auto& system, double dt, virial::NoWorkspace /*unused*/) {
        system.drift(dt / 2);
        system.kick(dt, system.evaluate());
        system.drift(dt / 2);
    }
};

/// A galaxy with a flat rotation curve. Its potential is speed^2 ln r.
struct Halo {
    double speed;

    static constexpr bool velocity_dependent = false;

    void accelerate(const virial::State<3>& state,
                    virial::VectorView<3, double> acceleration) const {
        for (std::size_t i = 0; i < state.bodies.size(); ++i) {
            const virial::Vector<3> x = state.bodies.positions()[i];
            acceleration.add(i, -speed * speed * x / x.squaredNorm());
        }
    }

    [[nodiscard]] double potential_energy(const virial::State<3>& state) const {
        double energy = 0;
        for (std::size_t i = 0; i < state.bodies.size(); ++i)
            energy += state.bodies.masses()[i] * speed * speed *
                      std::log(state.bodies.positions()[i].norm());
        return energy;
    }
};

int main() {
    using namespace virial;
    const Halo halo{.speed = 2};
    Bodies<3> cluster = plummer_sphere({.count = 500});
    shift(cluster, {10, 0, 0}, {0, halo.speed, 0});

    Simulation<3, Direct, PositionVerlet> sim{cluster, {.dt = 1.0 / 64, .softening = {0.05}}};
    sim.add_force(halo);
    const double before = sim.diagnostics().energy();
    sim.advance_to(8);
    const Diagnostics<3> after = sim.diagnostics();
    std::printf("a quarter of the way round, at (%.0f, %.0f); energy drift %.0e\n",
                after.centre_of_mass.x(), after.centre_of_mass.y(), after.energy() / before - 1);
}
