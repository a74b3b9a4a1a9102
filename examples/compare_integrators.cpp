// The classic integrators on an eccentric orbit: whose energy error stays bounded?
#include <virial/virial.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <string>

int main() {
    using namespace virial;
    const KeplerPair orbit{.eccentricity = 0.6};
    std::printf("%-22s %10s %10s %10s\n", "worst energy error by", "orbit 4", "orbit 40",
                "orbit 400");
    using Choice =
        IntegratorChoice<Verlet, Euler, SymplecticEuler, ConstantAcceleration, Rk4, Yoshida4>;
    for (const std::string& name : Choice::names()) {
        Simulation<2, Direct, Choice> sim{kepler_pair<2>(orbit),
                                          {.dt = orbit.period() / 500, .integrator = Choice{name}}};
        const double start = sim.diagnostics().energy();
        double worst = 0;
        std::printf("%-22s", name.c_str());
        for (const int orbits : {4, 40, 400}) {
            sim.advance_to(orbits * orbit.period(), 7, [&](const auto& now) {
                worst = std::max(worst, std::abs(now.diagnostics().energy() / start - 1));
            });
            std::printf(" %10.1e", worst);
        }
        std::printf("\n");
    }
}
