// The Earth and the Moon in a plane, in SI units: how long is a month?
#include <virial/virial.hpp>

#include <cstdio>

int main() {
    using namespace virial;
    Bodies<2> bodies;
    const BodyId earth = bodies.add({.mass = 5.9722e24, .name = "Earth"});
    const BodyId moon = bodies.add(
        {.mass = 7.346e22, .position = {3.633e8, 0}, .velocity = {0, 1082.4}, .name = "Moon"});
    move_to_centre_of_mass(bodies);

    Simulation<2, Direct, Verlet> sim{bodies, {.dt = 60, .G = si::G}};
    double last_y = 0;
    sim.advance_to(40 * si::day, 1, [&](const auto& now) {
        const double y = now.bodies().get(moon).position.y() - now.bodies().get(earth).position.y();
        const bool came_round = last_y < 0 && y >= 0;
        last_y = y;
        return !came_round;
    });
    std::printf("a month is %.1f days\n", sim.time() / si::day);
}
