// Compiled with -ffast-math.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include "support/checks.hpp"

#include <virial/virial.hpp>

#include <bit>
#include <cstdint>

using namespace virial;
using namespace test;

TEST_CASE("compensated sums survive") {
    Bodies<2> bodies;
    for (int i = 0; i < 16'400; ++i) bodies.add({.mass = i < 16 ? 1 : 0x1p-55});
    CHECK(total_mass(bodies) == 16 + 0x1p-41);
}

TEST_CASE("checks for NaN and infinity survive") {
    for (const std::uint64_t pattern : {0x7ff8'0000'0000'0000U, 0x7ff0'0000'0000'0000U}) {
        const auto bad = std::bit_cast<double>(opaque(pattern));
        check_refusal({"position y"}, [&] { Bodies<2>{}.add({.position = {0, bad}}); });
        check_refusal({"dt"}, [&] { return Simulation<2, Direct, Verlet>{{}, {.dt = bad}}; });
    }
    check_refusal({"too small"}, [] { return Simulation<2, Direct, Verlet>{{}, {.dt = 1}, 1e20}; });
}

TEST_CASE_TEMPLATE("solvers keep their accuracy and their refusals", Real, float, double) {
    for (const std::string& name : AnySolver::names()) {
        Bodies<2, Real> bodies = plummer_sphere<2>({.count = 2000, .mass = 2e30, .radius = 1e13});
        Gravity<2, AnySolver, Plummer, Real> gravity{{.G = si::G, .solver = AnySolver{name}}};
        CHECK(force_error(gravity, sources_of(bodies)).median < (name == "direct" ? 1e-6 : 1e-3));
        bodies.add(bodies[3]);
        Simulation<2, AnySolver, Verlet, Plummer, Real> sim{bodies,
                                                            {.dt = 1, .solver = AnySolver{name}}};
        check_refusal({"body 3 and body 2000"}, [&] { sim.step(); });
    }
}
