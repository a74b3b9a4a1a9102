// GaussRadau and WisdomHolman.
#include "support/any_simulation.hpp"
#include "support/checks.hpp"
#include "support/executors.hpp"
#include "support/property.hpp"

#include <virial/core/random.hpp>
#include <virial/forces/relativity.hpp>
#include <virial/io/read_text.hpp>
#include <virial/models/elements.hpp>
#include <virial/models/frame.hpp>
#include <virial/models/orbits.hpp>
#include <virial/models/solar_system.hpp>

#include <cmath>
#include <numbers>

using namespace virial;
using namespace test;

namespace {

AnySim adaptive(Bodies<3> bodies, GaussRadau integrator = {}) {
    return {std::move(bodies), {.integrator = integrator}};
}

double drift_until(AnySim& sim, double end) {
    const double before = sim.diagnostics().energy();
    sim.advance_to(end);
    return relative_error(sim.diagnostics().energy(), before);
}

struct Thrust {
    static constexpr bool velocity_dependent = false;

    static void accelerate(const State<3>& state, VectorView<3, double> a) {
        a(0, 0) += state.time > 1 ? 2 : 0;
    }
};

struct Brake {
    static constexpr bool velocity_dependent = true;

    static void accelerate(const State<3>& state, VectorView<3, double> a) {
        a.add(0, -3 * state.bodies.velocities()[0]);
    }
};

} // namespace

TEST_SUITE_BEGIN("planets");

TEST_CASE("the Gauss-Radau rule is exact to degree 14, and so of order 15") {
    using namespace detail::radau;
    const auto miss = [](const Weights& weights, int degree, long double exact) {
        for (std::size_t j = 1; j < nodes.size(); ++j)
            exact -= (static_cast<long double>(weights.high[j]) + weights.low[j]) *
                     std::pow(static_cast<long double>(nodes[j]), degree);
        return static_cast<double>(std::abs(exact));
    };
    const double rounding =
        1e-20 + 8 * static_cast<double>(std::numeric_limits<long double>::epsilon());
    // Beyond degree 7 it rests on the nodes, which are rounded to double.
    for (int n = 1; n <= 14; ++n)
        CHECK(miss(once, n, 1.0L / (n + 1)) < rounding + (n > 7 ? 1e-17 : 0));
    for (int n = 1; n <= 13; ++n)
        CHECK(miss(twice, n, 1.0L / ((n + 1) * (n + 2))) < rounding + (n > 7 ? 1e-17 : 0));
    CHECK(miss(once, 15, 1.0L / 16) > 1e-10);
}

// From four steps an orbit on, the error nears what the iteration leaves. Below three, the next
// order counts.
TEST_CASE("GaussRadau's measured order is 15") {
    const auto miss = [](double steps) {
        const KeplerPair orbit;
        AnySim sim = adaptive(kepler_pair(orbit),
                              {.tolerance = 1e9, .longest_step = orbit.period() / steps});
        sim.advance_to(1000 * orbit.period());
        return largest_miss(sim.bodies(), kepler_pair(orbit));
    };
    const double order = std::log(miss(3.25) / miss(3.5)) / std::log(3.5 / 3.25);
    MESSAGE("order " << order);
    CHECK(std::abs(order - 15) < 0.1);
}

TEST_CASE("GaussRadau closes the figure-eight, and an orbit of eccentricity 0.9999") {
    AnySim eight = adaptive(figure_eight());
    CHECK(drift_until(eight, figure_eight_period) < 4e-15);
    CHECK(largest_miss(eight.bodies(), figure_eight()) < 5e-8);

    const KeplerPair orbit{.secondary_mass = 0.3, .eccentricity = 0.9999};
    for (const AnyIntegrator& integrator :
         {AnyIntegrator{GaussRadau{}}, AnyIntegrator{WisdomHolman{}}})
        for (const double orbits : {10, -10}) {
            AnySim sim{kepler_pair(orbit), {.dt = orbit.period() / 7.3, .integrator = integrator}};
            CHECK(drift_until(sim, orbits * orbit.period()) < 1e-10);
            CHECK(largest_miss(sim.bodies(), kepler_pair(orbit)) < 1e-10);
        }
}

TEST_CASE("the Pythagorean problem ends in a binary of 4 and 5, wherever it is placed") {
    for (const double offset : {0.0, 1024.0}) {
        Bodies<3> bodies = pythagorean();
        shift(bodies, {offset, 0, 0});
        AnySim sim = adaptive(bodies);
        CHECK(drift_until(sim, 70) < 1e-11);
        const Elements binary = elements_of(sim.bodies(), 1, 2);
        CHECK(std::abs(binary.semi_major_axis - 0.552) < 0.005);
        CHECK(std::abs(binary.eccentricity - 0.989) < 0.002);
        CHECK((sim.bodies()[0].position - Vector<3>{offset + 6.9335, 20.26, 0}).norm() < 0.02);
    }
}

TEST_CASE("GaussRadau's energy error grows as the square root of time") {
    constexpr int runs = 40;
    double early = 0;
    double late = 0;
    for (int run = 0; run < runs; ++run) {
        const KeplerPair orbit{.secondary_mass = 0.01 * (1 + run), .eccentricity = 0.3};
        AnySim sim = adaptive(kepler_pair(orbit));
        const double start = sim.diagnostics().energy();
        for (const auto& [orbits, sum] : {std::pair{25, &early}, {2500, &late}}) {
            sim.advance_to(orbits * orbit.period());
            *sum += square(sim.diagnostics().energy() / start - 1) / runs;
        }
    }
    const double exponent = std::log(late / early) / (2 * std::log(100));
    MESSAGE("rms " << std::sqrt(late) << ", exponent " << exponent);
    CHECK(std::abs(exponent - 0.5) < 0.1);
    CHECK(std::sqrt(late) < 2e-14);
}

TEST_CASE("relativity turns Mercury's perihelion by 43 arcseconds a century") {
    for (const AnyIntegrator& integrator :
         {AnyIntegrator{GaussRadau{}}, AnyIntegrator{WisdomHolman{}}}) {
        const auto perihelion = [&](bool relativity) {
            AnySim sim{solar_system(), {.dt = 2, .integrator = integrator}};
            if (relativity) sim.add_force(Relativity{units::au_day_solar_mass.light_speed()});
            CHECK(drift_until(sim, 36525) < 3e-11);
            const Elements orbit = elements_of(sim.bodies(), "Mercury", "Sun");
            return orbit.argument_of_pericentre;
        };
        CHECK(std::abs((perihelion(true) - perihelion(false)) * 648'000 / std::numbers::pi -
                       42.98) < 0.2);
    }
}

TEST_CASE("where a run stops or is looked at changes no bit") {
    for (const AnyIntegrator& integrator :
         {AnyIntegrator{GaussRadau{}}, AnyIntegrator{WisdomHolman{}}}) {
        AnySim whole{solar_system(), {.dt = 0.5, .integrator = integrator}};
        AnySim watched = whole;
        whole.advance_to(1000);
        watched.step(3);
        CHECK(watched.time() == 1.5);
        watched.advance_to(600, 7,
                           [](AnySim& sim) { static_cast<void>(sim.estimated_diagnostics()); });
        watched.advance_to(1000);
        CHECK((watched.bodies() == whole.bodies() && watched.steps() == whole.steps()));

        whole.set(3, {.mass = 1e-9, .position = {1.1, 0, 0}, .velocity = {0, 0.016, 0}});
        AnySim fresh{whole.bodies(), whole.settings(), whole.time()};
        for (AnySim* sim : {&whole, &fresh}) sim->advance_to(900);
        CHECK(whole.bodies() == fresh.bodies());
    }
}

TEST_CASE("GaussRadau follows drag and a sudden thrust, and rests where nothing acts") {
    AnySim braked = adaptive({{.mass = 1, .velocity = {1, 0, 0}}});
    braked.add_force(Brake{});
    braked.advance_to(2);
    CHECK(relative_error(braked.bodies()[0].velocity.x(), std::exp(-6.0)) < 1e-13);

    AnySim pushed = adaptive({{.mass = 1, .velocity = {0, 1, 0}}});
    pushed.add_force(Thrust{});
    pushed.advance_to(3);
    CHECK((pushed.bodies()[0].position - Vector<3>{4, 3, 0}).norm() < 1e-11);

    for (const Bodies<3>& bodies : {Bodies<3>{}, Bodies<3>{{.mass = 1}}, Bodies<3>{{}, {}}}) {
        AnySim sim = adaptive(bodies);
        sim.advance_to(1e9);
        CHECK((sim.time() == 1e9 && sim.bodies() == bodies && sim.steps() < 100));
    }
}

TEST_CASE("a body whose pulls cancel does not shrink the steps") {
    Bodies<3> bodies{{.mass = 1}};
    for (int i = 0; i < 7; ++i)
        add_in_orbit(bodies, {.mass = 1e-4}, 0,
                     {.semi_major_axis = 1, .true_anomaly = 2 * std::numbers::pi * i / 7});
    AnySim sim = adaptive(bodies);
    CHECK(drift_until(sim, 60) < 1e-14);
    CHECK(sim.steps() < 400);
}

TEST_CASE("points that fall onto one another stop GaussRadau just before they meet") {
    AnySim sim = adaptive({{.mass = 1, .position = {1, 2, 3}}, {.mass = 2, .position = {4, 2, 7}}});
    check_refusal({"no step is short enough", "body "}, [&] { sim.advance_to(100); });
    CHECK(relative_error(sim.time(), std::numbers::pi / 2 * std::sqrt(125.0 / 6)) < 1e-12);
    check_refusal({"body 0 and body 1"},
                  [] { adaptive({{.mass = 1}, {.mass = 1}}).advance_to(1); });
    check_refusal({"gauss-radau", "exact forces", "fmm"},
                  [] { AnySim({}, {.solver = Fmm{}, .integrator = GaussRadau{}}); });
}

TEST_CASE("with many bodies and tracers, both agree with order 8 on any executor") {
    Bodies<3> bodies{{.mass = 1}};
    Random random{4};
    for (int i = 0; i < 2400; ++i)
        add_in_orbit(bodies, {.mass = i % 8 == 0 ? 1e-9 : 0}, 0,
                     {1 + random.uniform(), 0.3 * random.uniform(), 3 * random.uniform(), 1.0 * i,
                      2.0 * i, 0.7 * i});
    const auto run = [&](const AnyIntegrator& integrator, const Executor& executor) {
        AnySim sim{bodies,
                   {.dt = 0.025,
                    .softening = {0.05},
                    .solver = Direct{},
                    .integrator = integrator,
                    .executor = executor}};
        sim.advance_to(0.2);
        return sim.bodies();
    };
    const Bodies<3> reference = run(KahanLi8{}, Serial{});
    for (const auto& [integrator, miss] :
         {std::pair{AnyIntegrator{GaussRadau{}}, 1e-13}, {WisdomHolman{}, 1e-7}}) {
        const Bodies<3> result = run(integrator, Serial{});
        CHECK(largest_miss(result, reference) < miss);
        CHECK(result == run(integrator, Backward{}));
    }
}

TEST_CASE("a Kepler drift is right for any eccentricity and any step") {
    check_property(
        [](std::uint64_t seed) {
            Random random{seed};
            Bodies<3> bodies{{.mass = 1}};
            std::vector<Elements> orbits;
            for (const double e : {0.0, 0.2, 0.9, 0.999, 1.0, 1.001, 1.5, 30.0, random.uniform(),
                                   3 * random.uniform()}) {
                orbits.push_back({0, e, 3 * random.uniform(), 1, 2, 3 * random.uniform() - 1.5,
                                  std::exp(4 * random.uniform() - 3)});
                add_in_orbit(bodies, {}, 0, orbits.back());
            }
            const double dt = std::exp(10 * random.uniform() - 7) * (seed % 2 == 0 ? 1 : -1);
            AnySim sim{bodies, {.dt = dt, .integrator = WisdomHolman{false}}};
            sim.step();
            for (std::size_t i = 0; i < orbits.size(); ++i) {
                const Elements& orbit = orbits[i];
                const double rate =
                    std::pow(orbit.pericentre, -1.5) *
                    (orbit.eccentricity == 1 ? std::sqrt(0.5)
                                             : std::pow(std::abs(1 - orbit.eccentricity), 1.5));
                const Vector<3> exact =
                    to_state(orbit.at_mean_anomaly(orbit.mean_anomaly() + rate * dt), 1).position;
                RC_ASSERT((sim.bodies()[i + 1].position - exact).norm() < 1e-9 * exact.norm());
            }
        },
        200);
}

TEST_CASE("WisdomHolman is of order 2, and its corrector removes most of the error") {
    AnySim exact = adaptive(solar_system());
    exact.advance_to(2000);
    const auto miss = [&](double dt, bool corrector) {
        AnySim sim{solar_system(), {.dt = dt, .integrator = WisdomHolman{corrector}}};
        sim.advance_to(2000);
        return largest_miss(sim.bodies(), exact.bodies());
    };
    CHECK(std::abs(std::log2(miss(1, false) / miss(0.5, false)) - 2) < 0.1);
    CHECK(miss(2, true) < miss(2, false) / 100);

    AnySim pinned{solar_system(), {.dt = 2, .integrator = WisdomHolman{}}};
    pinned.set_pinned(0);
    CHECK(drift_until(pinned, 1000) < 1e-12);
    CHECK((pinned.bodies()[0].position == solar_system()[0].position));
    pinned.set_pinned(4);
    check_refusal({"Mars", "pinned"}, [&] { pinned.step(); });
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("published" * doctest::skip(!std::filesystem::exists(VIRIAL_DATA_DIR)));

TEST_CASE("a Newtonian run from 1969 misses JPL's planets of 2015 by the known amounts") {
    const Bodies<3> jpl = read_text(data_file("solar_system_2015-03-02.txt"));
    CHECK(largest_miss(jpl, solar_system()) == 0);
    CHECK(largest_miss(read_text(data_file("pythagorean.txt")), pythagorean()) == 0);
    for (const AnyIntegrator& integrator :
         {AnyIntegrator{GaussRadau{}}, AnyIntegrator{WisdomHolman{}}}) {
        AnySim sim{read_text(data_file("solar_system_1969-07-28.txt")),
                   {.dt = 1, .integrator = integrator}};
        sim.advance_to(16'653);
        std::size_t i = 0;
        for (const double km : {129, 9919, 4159, 1945, 1903, 250, 105, 297, 264, 879}) {
            CHECK(relative_error((sim.bodies()[i].position - jpl[i].position).norm() * si::au / 1e3,
                                 km) < 0.01);
            ++i;
        }
    }
}

TEST_SUITE_END();
