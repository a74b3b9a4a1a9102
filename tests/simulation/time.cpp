#include "compiled/solvers.hpp"
#include "support/checks.hpp"
#include "support/property.hpp"

#include <virial/integrators/verlet.hpp>
#include <virial/models/orbits.hpp>
#include <virial/simulation.hpp>
#include <virial/solvers/direct.hpp>

#include <limits>
#include <vector>

using namespace virial;
using namespace test;

namespace {

using Sim = Simulation<2, Direct, Verlet>;

Sim coasting(double dt, double start = 0) {
    return {{{.mass = 1, .velocity = {1, 0}}}, {.dt = dt}, start};
}

} // namespace

TEST_SUITE_BEGIN("simulation");

TEST_CASE("an end time of 1 is reached exactly, in the fewest steps") {
    for (const auto& [dt, steps] :
         {std::pair{0.1, 10U}, {0.2, 5U}, {0.3, 4U}, {7.0, 1U}, {1.0 / 49, 49U}}) {
        Sim sim = coasting(dt);
        sim.advance_to(1);
        sim.advance_to(1);
        CHECK(sim.time() == 1);
        CHECK(sim.steps() == steps);
        CHECK(sim.bodies()[0].position.x() == doctest::Approx(1).epsilon(1e-14));
    }
}

TEST_CASE("property: decimal start and end times a whole number of steps apart take just those") {
    check_property(
        [] {
            const int dt = *rc::gen::inRange(1, 1000);
            const int start = *rc::gen::inRange(-100'000, 100'000);
            const int steps = *rc::gen::inRange(-300, 300);
            Sim sim = coasting(dt / 1000.0, start / 1000.0);
            sim.advance_to((start + steps * dt) / 1000.0);
            RC_ASSERT(sim.steps() == static_cast<std::uint64_t>(std::abs(steps)));
        },
        500);
}

TEST_CASE("time runs backward, by a negative dt or an earlier end") {
    Sim sim = coasting(-0.25, -1);
    sim.step(2);
    CHECK(sim.time() == -1.5);
    sim.advance_to(-2.1);
    sim.advance_to(3);
    CHECK(sim.time() == 3);
    CHECK(sim.bodies()[0].position.x() == doctest::Approx(4));
}

TEST_CASE("time comes from a count, also beyond 2^31 steps") {
    Sim sim = coasting(0.1);
    sim.step(1'000'000);
    CHECK(sim.time() == 100'000);

    detail::Clock clock{0, 0.1};
    CHECK(clock.plan(1e9).whole_steps == 10'000'000'000);
    CHECK(!clock.plan(1e9).short_step);
    clock.tick(10'000'000'000, clock.time(10'000'000'000));
    CHECK(clock.time() == 1e9);
    CHECK(clock.plan(1e9 + 1).whole_steps == 10);
}

TEST_CASE("a time that cannot be reached is an error, not a hang") {
    constexpr double nan = std::numeric_limits<double>::quiet_NaN();
    check_refusal({"dt", "zero"}, [] { return coasting(0); });
    check_refusal({"dt", "finite"}, [] { return coasting(nan); });
    check_refusal({"start time"}, [] { return coasting(1, nan); });
    check_refusal({"too small"}, [] { return coasting(1, 1e20); });
    Sim sim = coasting(1);
    check_refusal({"end time"}, [&] { sim.advance_to(nan); });
    check_refusal({"end time"}, [&] { sim.advance_to(std::numeric_limits<double>::infinity()); });
    check_refusal({"too small"}, [&] { sim.advance_to(1e20); });
    check_refusal({"negative"}, [&] { sim.step(-1); });
    check_refusal({"interval"}, [&] { sim.advance_to(1, 0, [](Sim&) {}); });
    CHECK(sim.steps() == 0);
}

TEST_CASE("an observer is called every k steps, and may stop the run or edit it") {
    Sim sim = coasting(1);
    std::vector<double> times;
    CHECK(sim.advance_to(8.5, 3, [&](const Sim& now) { times.push_back(now.time()); }));
    CHECK(times == std::vector{3.0, 6.0, 8.5});
    CHECK(!sim.advance_to(100, 5, [](const Sim& now) { return now.time() < 12; }));
    CHECK(sim.steps() == 15);
    CHECK(sim.advance_to(30.5, 1, [](Sim& now) { now.add({.position = {0, now.time()}}); }));
    CHECK(sim.bodies().size() == 17);
}

TEST_SUITE_END();
