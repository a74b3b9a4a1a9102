#include "compiled/solvers.hpp"
#include "support/checks.hpp"

#include <virial/integrators/verlet.hpp>
#include <virial/models/disc.hpp>
#include <virial/models/orbits.hpp>
#include <virial/models/spheres.hpp>
#include <virial/simulation.hpp>
#include <virial/solvers/direct.hpp>

#include <algorithm>
#include <numbers>
#include <vector>

using namespace virial;
using namespace test;

namespace {

template <int Dim>
double half_mass_radius(const Bodies<Dim>& bodies) {
    std::vector<double> radii(bodies.size());
    for (std::size_t i = 0; i < bodies.size(); ++i) radii[i] = bodies.positions()[i].norm();
    std::ranges::sort(radii);
    return radii[radii.size() / 2];
}

} // namespace

TEST_SUITE_BEGIN("models");

TEST_CASE("the generator is SplitMix64") {
    Random random{1234567};
    CHECK(random.bits() == 6457827717110365317U);
    CHECK(random.bits() == 3203168211198807973U);
}

TEST_CASE("a Plummer sphere is in N-body units, at rest, and fixed by its seed") {
    const Bodies<3> bodies = plummer_sphere({.count = 20'000});
    const Diagnostics<3> sums = diagnostics(bodies);
    CHECK(relative_error(sums.total_mass, 1) < 1e-14);
    CHECK(relative_error(sums.energy(), -0.25) < 0.02);
    CHECK(relative_error(sums.virial_ratio(), 1) < 0.02);
    CHECK(relative_error(half_mass_radius(bodies), 0.7686) < 0.02);
    CHECK(sums.centre_of_mass.norm() + sums.momentum.norm() < 1e-15);
    CHECK((plummer_sphere({.seed = 5}) == plummer_sphere({.seed = 5})));
    CHECK((plummer_sphere({.seed = 5}) != plummer_sphere({.seed = 6})));
    CHECK(relative_error(
              virial_ratio(plummer_sphere({.count = 5000, .mass = 7, .radius = 30, .G = 0.1}), 0.1),
              1) < 0.04);
}

TEST_CASE("in 2D it is a Kuzmin disc in equilibrium") {
    const Bodies<2> bodies =
        plummer_sphere<2>({.count = 20'000, .radius = 1, .mass_fraction = 0.99});
    CHECK(relative_error(half_mass_radius(bodies), std::sqrt(1 / square(1 - 0.495) - 1)) < 0.03);
    CHECK(relative_error(virial_ratio(bodies), 1) < 0.03);
}

TEST_CASE("a uniform sphere has the energy of one, and the virial ratio asked for") {
    const Diagnostics<3> cold = diagnostics(uniform_sphere({.count = 8000, .radius = 2}));
    CHECK(cold.kinetic_energy == 0);
    CHECK(relative_error(cold.potential_energy, -0.3) < 0.01);
    CHECK(relative_error(virial_ratio(uniform_sphere({.count = 8000, .virial_ratio = 0.5})), 0.5) <
          0.03);
    CHECK(relative_error(virial_ratio(uniform_sphere<2>({.count = 8000, .virial_ratio = 0.5})),
                         0.5) < 0.03);
}

TEST_CASE("a cold disc is held up by its rotation") {
    CHECK(relative_error(virial_ratio(cold_disc({.count = 8000})), 1) < 0.03);
    const Bodies<2> tracers =
        cold_disc<2>({.count = 50, .mass = 0, .central_mass = 2, .softening = 0.3});
    Simulation<2, Direct, Verlet> sim{tracers, {.dt = 1e-3, .softening = {0.3}}};
    sim.advance_to(3);
    REQUIRE(tracers.size() == 50);
    for (std::size_t i = 0; i < 49; ++i)
        CHECK(relative_error(sim.bodies()[i].position.norm(), tracers[i].position.norm()) < 1e-4);
}

TEST_CASE("a Kepler pair has the energy and the angular momentum of its elements") {
    const Bodies<2> pair = kepler_pair<2>({.primary_mass = 3,
                                           .secondary_mass = 1,
                                           .semi_major_axis = 2,
                                           .eccentricity = 0.6,
                                           .G = 5});
    const Diagnostics<2> sums = diagnostics(pair, 5);
    CHECK(relative_error(sums.energy(), -5.0 * 3 / 4) < 1e-14);
    CHECK(relative_error(sums.angular_momentum, 0.75 * std::sqrt(5 * 4 * 2 * 0.64)) < 1e-14);
    CHECK(sums.centre_of_mass.norm() + sums.momentum.norm() < 1e-15);
}

TEST_CASE("the softened circular speed is below Kepler's") {
    CHECK(relative_error(circular_speed(2, 3, 5, Plummer{4}), 3 * std::sqrt(10.0 / 125)) < 1e-15);
    CHECK(relative_error(circular_speed(2, 3, 5, Spline{1}), std::sqrt(10.0 / 3)) < 1e-15);
    CHECK(circular_speed(2, 3, 5, RadiusPlummer{}, 1.5, 0.5) ==
          circular_speed(2, 3, 5, Plummer{4}));
}

TEST_CASE("bad parameters are refused by name") {
    check_refusal({"radius"}, [] { return plummer_sphere({.radius = 0}); });
    check_refusal({"fraction"}, [] { return plummer_sphere({.mass_fraction = 2}); });
    check_refusal({"limit"}, [] { return uniform_sphere({.count = std::size_t{1} << 40}); });
    check_refusal({"eccentricity"}, [] { return kepler_pair({.eccentricity = 1}); });
}

TEST_SUITE_END();
