// Other people's files, in the folder VIRIAL_DATA_DIR, against their published values.
#include "compiled/solvers.hpp"
#include "support/checks.hpp"

#include <virial/integrators/any_integrator.hpp>
#include <virial/io/read_text.hpp>
#include <virial/models/star_system.hpp>
#include <virial/simulation.hpp>
#include <virial/solvers/direct.hpp>

using namespace virial;
using namespace test;

namespace {

Bodies<3> load(const char* name) { return read_text(data_file(name)); }

} // namespace

TEST_SUITE_BEGIN("published" * doctest::skip(!std::filesystem::exists(VIRIAL_DATA_DIR)));

TEST_CASE("the star system is the preset") {
    const Bodies<3> bodies = load("star_system.csv");
    const Bodies<3> preset = star_system();
    REQUIRE(bodies.size() == preset.size());
    for (std::size_t i = 0; i < bodies.size(); ++i) {
        Body<3> body = preset[i];
        CHECK((body.velocity - bodies[i].velocity).norm() < 1e-14);
        body.velocity = bodies[i].velocity;
        CHECK(body == bodies[i]);
    }
}

TEST_CASE("the NBabel cluster") {
    const Bodies<3> bodies = load("nbabel_1k.txt");
    CHECK(bodies.size() == 1024);
    CHECK(total_mass(bodies) == 1);
    CHECK(std::abs(diagnostics(bodies).energy() + 0.25) < 1e-14);
}

TEST_CASE("the Benchmarks Game's planets") {
    Simulation<3, Direct, SymplecticEuler> sim{load("benchmarks_game.txt"), {.dt = 0.01}};
    CHECK(std::abs(sim.diagnostics().energy() + 0.169075164) < 5e-10);
    sim.step(1000);
    CHECK(std::abs(sim.diagnostics().energy() + 0.169087605) < 5e-10);
#if defined(NDEBUG)
    sim.step(50'000'000 - 1000);
    CHECK(std::abs(sim.diagnostics().energy() + 0.169059907) < 5e-10);
#endif
}

TEST_CASE("the outer solar system of Hairer, Lubich and Wanner") {
    Simulation<3, Direct, Verlet> sim{load("hlw_outer_solar_system.txt"),
                                      {.dt = 10, .G = 2.95912208286e-4}};
    CHECK(std::abs(sim.diagnostics().energy() + 3.215453183e-8) < 5e-18);
    sim.advance_to(200'000);
    CHECK(relative_error(sim.diagnostics().energy(), -3.215453183e-8) < 2e-5);
}

TEST_CASE("the Pythagorean problem's energy") {
    CHECK(relative_error(diagnostics(load("pythagorean.txt")).energy(), -769.0 / 60) < 1e-15);
}

TEST_CASE("a star system softened by its radii") {
    Simulation<3, Direct, Verlet, RadiusPlummer> sim{load("star_system.csv"), {.dt = 1.0 / 120}};
    CHECK(std::abs(sim.diagnostics().kinetic_energy - 73.489222) < 1e-6);
    CHECK(std::abs(sim.diagnostics().energy() + 145.266297) < 1e-6);
    sim.advance_to(10);
    CHECK((sim.bodies()[1].position - Vector<3>{-2.8551895, -1.15931445, 0.26593392}).norm() <
          1e-7);
}

TEST_SUITE_END();
