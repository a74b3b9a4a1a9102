// What every integrator must do, and how each behaves over many orbits.
#include "compiled/solvers.hpp"
#include "support/checks.hpp"

#include <virial/integrators/any_integrator.hpp>
#include <virial/models/orbits.hpp>
#include <virial/models/spheres.hpp>
#include <virial/simulation.hpp>
#include <virial/solvers/direct.hpp>

#include <cmath>
#include <functional>
#include <map>

using namespace virial;
using namespace test;

namespace {

using Sim = Simulation<2, Direct, AnyIntegrator>;

struct Expected {
    int order;
    int evaluations;
};

void for_all_integrators(const std::function<void(const AnyIntegrator&, Expected)>& test) {
    const std::map<std::string, Expected> expected{{"euler", {1, 1}},
                                                   {"symplectic-euler", {1, 1}},
                                                   {"constant-acceleration", {1, 1}},
                                                   {"verlet", {2, 1}},
                                                   {"rk4", {4, 4}},
                                                   {"yoshida4", {4, 3}},
                                                   {"omelyan4", {4, 4}},
                                                   {"blanes-moan6", {6, 11}},
                                                   {"kahan-li8", {8, 17}}};
    for (const std::string& name : AnyIntegrator::names()) {
        // Those that choose or keep steps of their own have their own tests.
        if (AnyIntegrator{name}.pace() != Pace::single || name == BlockVerlet::name) continue;
        INFO(name);
        test(AnyIntegrator{name}, expected.at(name));
    }
}

/// The order at which `error(dt)` falls, from steps small enough for the leading term to rule.
void check_order(int order, const std::function<double(double)>& error) {
    const double dt = order == 1 ? 1e-4 : order <= 4 ? 1e-2 : order == 6 ? 0.1 : 0.125;
    CHECK(std::abs(std::log2(error(dt) / error(dt / 2)) - order) < 0.1);
}

/// Where Kepler's equation puts the secondary, relative to the primary.
Vector<2> kepler_solution(const KeplerPair& orbit, double time) {
    const double e = orbit.eccentricity;
    const double mean_anomaly = 2 * std::numbers::pi * time / orbit.period(); // from apocentre
    double anomaly = mean_anomaly;
    for (int i = 0; i < 50; ++i)
        anomaly -= (anomaly + e * std::sin(anomaly) - mean_anomaly) / (1 + e * std::cos(anomaly));
    return {std::cos(anomaly) + e, std::sqrt(1 - e * e) * std::sin(anomaly)};
}

template <bool VelocityDependent>
struct Push {
    static constexpr bool velocity_dependent = VelocityDependent;
    std::function<Vector<2>(const State<2>&)> law;

    void accelerate(const State<2>& state, VectorView<2, double> a) const { a.add(0, law(state)); }
};

struct Spring {
    static constexpr bool velocity_dependent = false;

    static void accelerate(const State<2>& state, VectorView<2, double> a) {
        a.add(0, -state.bodies[0].position);
    }
    static double potential_energy(const State<2>& state) {
        return state.bodies[0].mass * state.bodies[0].position.squaredNorm() / 2;
    }
};

Sim lone_body(const AnyIntegrator& integrator, double dt) {
    return {{{.mass = 2, .position = {1, 0}, .velocity = {0, 1}}},
            {.dt = dt, .integrator = integrator}};
}

} // namespace

static_assert(PotentialForce<Spring, 2> && !PotentialForce<Push<true>, 2> &&
              !ExtraForce<Spring, 3>);
static_assert(!IntegratorPolicy<Direct>);

TEST_SUITE_BEGIN("integrators");

TEST_CASE("orders of convergence on a Kepler orbit, forward and backward") {
    const KeplerPair orbit{.secondary_mass = 0.5, .eccentricity = 0.4};
    for_all_integrators([&](const AnyIntegrator& integrator, Expected expected) {
        for (const double end : {2.0, -2.0})
            check_order(expected.order, [&](double dt) {
                Sim sim{kepler_pair<2>(orbit), {.dt = dt, .integrator = integrator}};
                sim.advance_to(end);
                return (sim.bodies()[1].position - sim.bodies()[0].position -
                        kepler_solution(orbit, end))
                    .norm();
            });
    });
}

TEST_CASE("the order holds under a force that depends on time") {
    for_all_integrators([](const AnyIntegrator& integrator, Expected expected) {
        check_order(expected.order, [&](double dt) {
            Sim sim = lone_body(integrator, expected.order > 4 ? 2 * dt : dt);
            sim.add_force(Push<false>{
                [](const State<2>& state) { return Vector<2>{std::cos(3 * state.time), 0}; }});
            sim.advance_to(1);
            return std::abs(sim.bodies()[0].position.x() - (1 + (1 - std::cos(3.0)) / 9));
        });
    });
}

TEST_CASE("a force that depends on velocity keeps the order, or is refused") {
    const Push<true> drag{
        [](const State<2>& state) -> Vector<2> { return -3 * state.bodies[0].velocity; }};
    for_all_integrators([&](const AnyIntegrator& integrator, Expected expected) {
        if (!integrator.accepts_velocity_dependence()) {
            check_refusal({"velocity"}, [&] { lone_body(integrator, 1).add_force(drag); });
            Sim sim = lone_body(Rk4{}, 1);
            sim.add_force(drag);
            check_refusal({"velocity"},
                          [&] { sim.set_settings({.dt = 1, .integrator = integrator}); });
            return;
        }
        check_order(expected.order, [&](double dt) {
            Sim sim = lone_body(integrator, dt);
            sim.add_force(drag);
            sim.advance_to(1);
            return std::hypot(sim.bodies()[0].velocity.y() - std::exp(-3.0),
                              sim.bodies()[0].position.y() - (1 - std::exp(-3.0)) / 3);
        });
    });
}

TEST_CASE("a step costs the stated number of evaluations") {
    for_all_integrators([](const AnyIntegrator& integrator, Expected expected) {
        int calls = 0;
        Sim sim = lone_body(integrator, 0.1);
        sim.add_force(Push<false>{[&](const State<2>&) { return Vector<2>{++calls, 0}; }});
        sim.step();
        calls = 0;
        for (int i = 0; i < 10; ++i) sim.step();
        CHECK(calls == 10 * expected.evaluations);
    });
}

TEST_CASE("one step on a spring is each scheme's own formula") {
    const std::map<std::string, Vector<2>> expected{
        // x and vx after a step of 1/2 from rest at x = 1
        {"euler", {1, -0.5}},
        {"symplectic-euler", {0.75, -0.5}},
        {"constant-acceleration", {0.875, -0.5}},
        {"verlet", {0.875, -0.46875}},
        {"rk4", {0.875 + 1.0 / 384, -0.5 + 1.0 / 48}}};
    for_all_integrators([&](const AnyIntegrator& integrator, Expected) {
        if (!expected.contains(std::string{integrator.name()})) return;
        Sim sim = lone_body(integrator, 0.5);
        sim.add_force(Spring{});
        sim.step();
        const Vector<2> got{sim.bodies()[0].position.x(), sim.bodies()[0].velocity.x()};
        CHECK((got - expected.at(std::string{integrator.name()})).norm() < 1e-15);
    });
}

TEST_CASE("an extra force's potential is part of the energy until the force is removed") {
    Sim sim = lone_body(Verlet{}, 1e-3);
    const ForceId spring = sim.add_force(Spring{});
    CHECK(sim.diagnostics().extra_energy == 1);
    sim.advance_to(5);
    CHECK(relative_error(sim.diagnostics().energy(), 2) < 1e-9);
    sim.remove_force(spring);
    const Vector<2> velocity = sim.bodies()[0].velocity;
    sim.step();
    CHECK((sim.bodies()[0].velocity == velocity));
    CHECK(sim.diagnostics().extra_energy == 0);
    check_refusal({"no extra force"}, [&] { sim.remove_force(spring); });
}

TEST_CASE("a force that gives NaN stops the run at that step") {
    for_all_integrators([](const AnyIntegrator& integrator, Expected expected) {
        Sim sim = lone_body(integrator, 1);
        sim.add_force(Push<false>{
            [](const State<2>& state) { return Vector<2>{std::sqrt(2.2 - state.time), 0}; }});
        check_refusal({"from t = ", "body 0", "nan"}, [&] { sim.advance_to(10); });
        // The stages of a composition reach beyond their step.
        CHECK((sim.time() == 2 || sim.time() == 3 || (sim.time() == 1 && expected.order >= 4)));
        CHECK(sim.bodies()[0].velocity.allFinite());
    });
}

TEST_CASE("over 400 eccentric orbits, only the symplectic schemes bound the energy error") {
    const KeplerPair orbit{.eccentricity = 0.6};
    const auto growth = [&](const AnyIntegrator& integrator, int steps_per_orbit) {
        Sim sim{kepler_pair<2>(orbit),
                {.dt = orbit.period() / steps_per_orbit, .integrator = integrator}};
        const double start = sim.diagnostics().energy();
        double worst = 0;
        const auto worst_by = [&](int orbits) {
            sim.advance_to(orbits * orbit.period(), 13, [&](const Sim& now) {
                worst = std::max(worst, relative_error(now.diagnostics().energy(), start));
            });
            return worst;
        };
        const double early = worst_by(10);
        return worst_by(400) / early;
    };
    CHECK(growth(Verlet{}, 400) < 1.05);
    CHECK(growth(SymplecticEuler{}, 400) < 1.05);
    for (const char* name : {"yoshida4", "omelyan4", "blanes-moan6", "kahan-li8"})
        CHECK(growth(AnyIntegrator{name}, 100) < 1.05);
    CHECK(growth(Rk4{}, 400) > 20);
    CHECK(growth(Euler{}, 4000) > 1.5);
    CHECK(growth(ConstantAcceleration{}, 4000) > 1.5);
}

TEST_CASE("Direct with Verlet keeps both momenta to round-off, and retraces its steps") {
    for (const std::size_t count : {5U, 16U, 300U}) {
        Bodies<3> bodies = plummer_sphere({.count = count});
        bodies.set(0, {.mass = 0.5, .velocity = {0.1, 0.2, 0.3}});
        Simulation<3, Direct, Verlet> sim{bodies, {.dt = 1.0 / 256, .G = 0.9, .softening = {0.1}}};
        sim.advance_to(2);
        CHECK((momentum(sim.bodies()) - momentum(bodies)).norm() < 3e-15);
        CHECK((angular_momentum(sim.bodies()) - angular_momentum(bodies)).norm() < 3e-15);
        sim.advance_to(0);
        for (std::size_t i = 0; i < count; ++i)
            CHECK((sim.bodies()[i].position - bodies[i].position).norm() < 1e-11);
    }
}

TEST_CASE("the figure-eight has its published energy, and closes") {
    Sim sim{figure_eight<2>(), {.dt = 1e-3, .integrator = Rk4{}}};
    CHECK(std::abs(sim.diagnostics().energy() + 1.28714199) < 1e-8);
    sim.advance_to(figure_eight_period);
    for (std::size_t i = 0; i < 3; ++i)
        CHECK((sim.bodies()[i].position - figure_eight<2>()[i].position).norm() < 5e-8);
}

TEST_SUITE_END();
