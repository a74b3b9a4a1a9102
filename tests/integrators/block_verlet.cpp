#include "support/any_simulation.hpp"
#include "support/checks.hpp"
#include "support/executors.hpp"

#include <virial/models/hernquist_king.hpp>
#include <virial/models/orbits.hpp>
#include <virial/models/spheres.hpp>
#include <virial/suggested_step.hpp>

#include <cmath>

using namespace virial;
using namespace test;

namespace {

/// A cusp with a black hole, and some tracers.
Bodies<3> nucleus(std::size_t count) {
    Bodies<3> bodies = hernquist_sphere({.count = count});
    for (BodyId id = 0; id < 100; ++id) {
        Body<3> body = bodies.get(id);
        body.mass = 0;
        bodies.set(id, body);
    }
    bodies.add({.mass = 0.05});
    return bodies;
}

} // namespace

TEST_SUITE_BEGIN("blocks");

TEST_CASE("with all bodies on one level, BlockVerlet is Verlet at that step") {
    const Bodies<3> pair = kepler_pair({.secondary_mass = 1});
    AnySim blocks{pair, {.dt = 1.0 / 8, .softening = {0.01}, .integrator = BlockVerlet{0.2}}};
    AnySim plain{pair, {.dt = 1.0 / 64, .softening = {0.01}}};
    blocks.advance_to(2);
    plain.advance_to(2);
    CHECK(largest_miss(blocks.bodies(), plain.bodies()) < 1e-14);
}

TEST_CASE("block steps follow an eccentric orbit at second order") {
    const Bodies<3> pair = kepler_pair({.secondary_mass = 0.1, .eccentricity = 0.95});
    AnySim exact{pair, {.softening = {0.01}, .integrator = GaussRadau{}}};
    exact.advance_to(-5);
    const auto miss = [&](double accuracy) {
        AnySim sim{pair, {.dt = 1, .softening = {0.01}, .integrator = BlockVerlet{accuracy}}};
        sim.advance_to(-5);
        return largest_miss(sim.bodies(), exact.bodies());
    };
    CHECK(std::abs(std::log2(miss(0.02) / miss(0.01)) - 2) < 0.1);
}

TEST_CASE("every solver gives the active bodies their forces, on any executor") {
    const auto run = [](const AnySolver& solver, const Executor& executor) {
        AnySim sim{nucleus(2500),
                   {.dt = 1.0 / 64,
                    .softening = {0.01},
                    .solver = solver,
                    .integrator = BlockVerlet{},
                    .executor = executor}};
        sim.step();
        return sim.bodies();
    };
    AnySim fine{nucleus(2500), {.dt = 1.0 / 4096, .softening = {0.01}, .solver = Direct{}}};
    fine.advance_to(1.0 / 64);
    for (const AnySolver& solver : {AnySolver{Direct{}}, AnySolver{BarnesHut{}},
                                    AnySolver{BarnesHut{.tolerance = 1e-3}}, AnySolver{Fmm{}}}) {
        INFO(solver.name());
        const Bodies<3> bodies = run(solver, Serial{});
        CHECK(largest_miss(bodies, fine.bodies()) < 2e-4);
        CHECK(bodies == run(solver, Backward{}));
    }
}

TEST_CASE(
    "around a black hole, block steps keep the energy where Verlet at their longest step fails") {
    const auto drift = [](const AnyIntegrator& integrator) {
        AnySim sim{nucleus(1000), {.dt = 1.0 / 32, .softening = {0.005}, .integrator = integrator}};
        const double before = sim.diagnostics().energy();
        sim.advance_to(1);
        return relative_error(sim.diagnostics().energy(), before);
    };
    CHECK(drift(BlockVerlet{}) < 1e-3);
    CHECK(drift(Verlet{}) > 1e-1);
    check_refusal({"needs softening", "body 0"},
                  [] { AnySim(kepler_pair(), {.dt = 1, .integrator = BlockVerlet{}}).step(); });
}

TEST_CASE("the suggested step foresees that bodies far apart will meet, and that a cold cloud will "
          "collapse") {
    AnySim sim{{{.mass = 1}, {.mass = 1, .position = {10, 0, 0}}}, {.dt = 1, .softening = {0.1}}};
    auto settings = sim.settings();
    settings.dt = suggested_step(sim).value();
    CHECK(relative_error(settings.dt, 0.05 * std::sqrt(0.001 / 0.385)) < 1e-14);
    sim.set_settings(settings);
    const double before = sim.diagnostics().energy();
    sim.advance_to(50);
    CHECK(relative_error(sim.diagnostics().energy(), before) < 1e-3);
    AnySim cold{uniform_sphere({.count = 300}), {.dt = 1, .softening = {0.02}}};
    settings = cold.settings();
    settings.dt = suggested_step(cold).value();
    cold.set_settings(settings);
    const double start = cold.diagnostics().energy();
    cold.advance_to(3);
    CHECK(relative_error(cold.diagnostics().energy(), start) < 1e-3);

    AnySim hard{kepler_pair(), {.dt = 1}};
    CHECK_FALSE(suggested_step(hard).has_value());
}

TEST_SUITE_END();
