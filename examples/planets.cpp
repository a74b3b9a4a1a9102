// Mercury's perihelion with and without relativity, and a comet that falls into the Sun.
#include <virial/virial.hpp>

#include <cstdio>
#include <numbers>

int main() {
    using namespace virial;
    using Sim = Simulation<3, Direct, GaussRadau>;
    constexpr double century = 36525; // The model is in au and days, with G = 1.

    const auto perihelion = [&](bool relativity) {
        Sim sim{solar_system(), {}};
        if (relativity)
            sim.add_force(Relativity{.light_speed = units::au_day_solar_mass.light_speed()});
        sim.advance_to(century);
        const Elements orbit = elements_of(sim.bodies(), "Mercury", "Sun");
        return (orbit.ascending_node + orbit.argument_of_pericentre) * 648'000 / std::numbers::pi;
    };
    std::printf("relativity adds %.0f arcseconds a century\n",
                perihelion(true) - perihelion(false));

    Bodies<3> bodies = solar_system();
    add_in_orbit(bodies, {.name = "Comet"}, "Sun",
                 {.eccentricity = 1, .true_anomaly = -3.1, .pericentre = 0.002});
    Sim sim{bodies, {}};
    Events events{sim, {.collisions = true}};
    events.advance_to(century, [&](const Event& event) {
        std::printf("%s hits the %s on day %.0f\n", sim.bodies().get(event.second).name.c_str(),
                    sim.bodies().get(event.first).name.c_str(), event.time);
        return Response::merge;
    });
}
