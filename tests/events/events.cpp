#include "support/any_simulation.hpp"
#include "support/checks.hpp"
#include "support/property.hpp"

#include <virial/core/random.hpp>
#include <virial/events/events.hpp>
#include <virial/forces/fields.hpp>
#include <virial/models/elements.hpp>
#include <virial/models/orbits.hpp>
#include <virial/models/spheres.hpp>

#include <functional>
#include <set>
#include <vector>

using namespace virial;
using namespace test;

namespace {

using Respond = std::function<Response(const Event&)>;

Respond collect(std::vector<Event>& all, Response response = Response::proceed) {
    return [&all, response](const Event& event) {
        all.push_back(event);
        return response;
    };
}

} // namespace

TEST_SUITE_BEGIN("events");

TEST_CASE("bodies that pass through one another within a step collide, at the right time") {
    AnySim sim{{{.mass = 1, .position = {-3, 0.1, 0}, .velocity = {10, 0, 0}, .radius = 0.06},
                {.mass = 3, .radius = 0.05, .name = "big"}},
               {.dt = 1, .G = 0}};
    Events events{sim, {.collisions = true}};
    std::vector<Event> all;
    CHECK(events.advance_to(2, collect(all, Response::merge)));
    REQUIRE(all.size() == 1);
    CHECK((all[0].kind == Event::Kind::collision && all[0].first == 1 && all[0].second == 0));
    CHECK(
        (relative_error(all[0].time, 0.3) < 1e-12 && relative_error(all[0].distance, 0.1) < 1e-12));
    REQUIRE(sim.bodies().size() == 1);
    const Body<3> body = sim.bodies().get(1);
    CHECK((body.mass == 4 && body.name == "big" && body.velocity == Vector<3>{2.5, 0, 0}));
    CHECK((body.position - Vector<3>{4.25, 0.025, 0}).norm() < 1e-15);
    CHECK(relative_error(body.radius, std::cbrt(0.000341)) < 1e-14);
    CHECK(events.energy_lost() == 37.5);
}

TEST_CASE("an encounter is told once an orbit, along the curved path, and can stop the run") {
    const KeplerPair orbit{.eccentricity = 0.9};
    for (const double distance : {0.0999, 0.1001, 0.5}) {
        AnySim sim{kepler_pair(orbit), {.integrator = GaussRadau{}}};
        AnySim plain = sim;
        std::vector<Event> all;
        CHECK(Events{sim, {.encounter_distance = distance}}.advance_to(3 * orbit.period(),
                                                                       collect(all)));
        CHECK(all.size() == (distance > 0.1 ? 3 : 0));
        plain.advance_to(sim.time());
        CHECK(plain.bodies() == sim.bodies());
    }
    AnySim sim{kepler_pair(orbit), {.integrator = GaussRadau{}}};
    std::vector<Event> all;
    CHECK_FALSE(
        Events{sim, {.encounter_distance = 0.1001}}.advance_to(100, collect(all, Response::stop)));
    CHECK(std::abs(sim.time() - orbit.period() / 2) < 0.01);
    check_refusal({"radii"}, [&] { Events{sim, {.collisions = true}}; });
}

TEST_CASE("comets hit the Sun when they should, however long the steps of WisdomHolman are") {
    Bodies<3> bodies{{.mass = 1, .radius = 0.005}};
    for (const double e : {0.998, 1.0, 1.01})
        for (const double pericentre : {0.004, 0.0051})
            add_in_orbit(bodies, {}, 0, {0, e, 1, 2, 3, -2.98, pericentre});
    bodies.add({.position = {1, 0, 0}, .velocity = {0.5, 0, 0}});
    const auto hits = [&](const AnyIntegrator& integrator, double dt) {
        AnySim sim{bodies, {.dt = dt, .integrator = integrator}};
        std::vector<Event> all;
        Events{sim, {.collisions = true}}.advance_to(10, collect(all, Response::merge));
        return all;
    };
    const std::vector<Event> expected = hits(GaussRadau{}, 0);
    REQUIRE(expected.size() == 4);
    for (const double dt : {0.01, 0.3, 10.0}) {
        const std::vector<Event> all = hits(WisdomHolman{}, dt);
        REQUIRE(all.size() == 4);
        for (std::size_t i = 0; i < all.size(); ++i)
            CHECK((all[i].second == expected[i].second &&
                   std::abs(all[i].time - expected[i].time) < 1e-3));
    }
}

TEST_CASE("WisdomHolman coasts past no event that a look at every step finds") {
    std::size_t found = 0;
    check_property(
        [&](std::uint64_t seed) {
            Random random{seed};
            const auto between = [&](double low, double high) {
                return low * std::pow(high / low, random.uniform());
            };
            // Tracers that are aimed at the primary. The corrector cannot follow those.
            const bool plunges = seed % 5 < 2;
            const Vector<3> drift = between(0.01, 10) * random.direction<3>();
            Bodies<3> bodies{{.mass = 1, .velocity = drift, .radius = between(0.002, 0.05)}};
            for (int i = 0; i < 22; ++i) {
                const Vector<3> x = between(0.3, 3) * random.direction<3>();
                const Vector<3> way = random.direction<3>();
                const Vector<3> across = (way - way.dot(x) / x.dot(x) * x).normalized();
                Vector<3> v = between(0.8, 1.2) / std::sqrt(x.norm()) * across;
                if (i >= 5 && plunges)
                    v = between(0.01, 0.3) * across - between(0.1, 30) * x.normalized();
                bodies.add({i < 5 ? between(1e-9, 1e-6) : 0, x, drift + v, between(1e-4, 0.05)});
            }
            const EventSettings settings{true, seed % 2 == 0 ? between(0.02, 0.3) : 0,
                                         between(1, 4)};
            const double dt = (seed % 3 == 0 ? -1 : 1) * between(0.005, 0.1);
            const double end = 40.5 * dt;
            AnySim sim{bodies, {.dt = dt, .integrator = WisdomHolman{.corrector = !plunges}}};
            AnySim plain = sim;
            std::vector<Event> all;
            Events{sim, settings}.advance_to(end, collect(all));

            std::vector<detail::IndexPair> pairs;
            for (std::uint32_t j = 0; j < 6; ++j)
                for (std::uint32_t i = j + 1; i < bodies.size(); ++i) pairs.emplace_back(i, j);
            std::vector<Event> expected;
            detail::Detector<3, double> detector;
            for (EventSettings now = settings; plain.time() != end; now.from_start = false) {
                detector.begin(plain.bodies(), plain.time(), now);
                plain.advance_to(end, 1, [](const AnySim& /*sim*/) { return false; });
                for (const Event& event :
                     detector.end(plain.bodies(), plain.time(), now, {}, {{1, pairs}}))
                    expected.push_back(event);
            }
            RC_ASSERT(plain.bodies() == sim.bodies() && plain.steps() == sim.steps());
            // Nor can a cubic, which swings out to meet planets that the tracer does not.
            for (std::vector<Event>* events : {&all, &expected})
                std::erase_if(*events, [&](const Event& event) {
                    return plunges && event.first != 0 && event.first != event.second;
                });
            RC_ASSERT(all.size() == expected.size());
            for (std::size_t i = 0; i < all.size(); ++i)
                RC_ASSERT(all[i].time == expected[i].time && all[i].second == expected[i].second);
            found += all.size();
        },
        300);
    CHECK(found > 1000);
}

TEST_CASE("WisdomHolman takes the steps between events in batches") {
    struct Counter {
        int* calls;
        enum : bool { velocity_dependent = false };
        void accelerate(const State<3>& /*state*/, VectorView<3, double> /*out*/) const {
            ++*calls;
        }
    };
    int calls = 0;
    AnySim sim{kepler_pair({}), {.dt = 0.05, .integrator = WisdomHolman{}}};
    sim.add_force(Counter{&calls});
    std::vector<Event> all;
    Events{sim, {.encounter_distance = 0.5, .escape_distance = 2}}.advance_to(50, collect(all));
    CHECK((all.empty() && sim.steps() == 1000 && calls < 1020));
}

TEST_CASE("the tree finds the same pairs as a search of all") {
    check_property(
        [](std::uint64_t seed) {
            Random random{seed};
            Bodies<3> bodies;
            for (std::size_t i = 0, count = 1 + seed % 700; i < count; ++i)
                bodies.add({.mass = random.uniform() < 0.3 ? 1.0 : 0.0,
                            .position = i % 50 == 49
                                            ? Vector<3>{1, 1, 1}
                                            : Vector<3>{random.uniform() * random.direction<3>()},
                            .velocity = 0.2 * random.direction<3>(),
                            .radius = 0.1 * std::pow(random.uniform(), 8)});
            std::set<std::pair<BodyId, BodyId>> expected;
            for (std::size_t i = 0; i < bodies.size(); ++i)
                for (std::size_t j = 0; j < i; ++j) {
                    const Vector<3> x = bodies.positions()[i] - bodies.positions()[j];
                    const Vector<3> v = bodies.velocities()[i] - bodies.velocities()[j];
                    const double nearest =
                        (x + std::clamp(-x.dot(v) / v.dot(v), 0.0, 1.0) * v).norm();
                    if (bodies.masses()[i] + bodies.masses()[j] > 0 &&
                        nearest < bodies.radii()[i] + bodies.radii()[j])
                        expected.emplace(j, i);
                }
            AnySim sim{bodies, {.dt = 1, .G = 0, .softening = {1}}};
            std::vector<Event> all;
            Events{sim, {.collisions = true}}.advance_to(1, collect(all));
            RC_ASSERT(all.size() == expected.size());
            for (const Event& event : all)
                RC_ASSERT(expected.contains(std::minmax(event.first, event.second)));
        },
        25);
}

TEST_CASE("mergers keep mass and momentum, and the energy that they and removals take is booked") {
    Bodies<3> bodies;
    for (const Bodies<3> cloud = plummer_sphere({.count = 150}); bodies.size() < cloud.size();) {
        Body<3> body = cloud[bodies.size()];
        body.radius = 0.05;
        bodies.add(body);
    }
    for (const bool open : {false, true}) {
        AnySim sim{bodies, {.integrator = GaussRadau{}}};
        if (open) sim.add_force(Nfw{0.5, 2});
        const double before = sim.diagnostics().energy();
        Events events{sim, {.collisions = true, .escape_distance = open ? 2.0 : 0.0}};
        events.advance_to(1, Respond{[](const Event& event) {
                              return event.kind == Event::Kind::escape ? Response::remove
                                                                       : Response::merge;
                          }});
        CHECK(sim.bodies().size() < 120);
        CHECK(relative_error(sim.diagnostics().energy() + events.energy_lost(), before) < 1e-13);
        if (open) {
            CHECK(total_mass(sim.bodies()) < 0.95);
        } else {
            CHECK(std::abs(total_mass(sim.bodies()) - 1) < 1e-15);
            CHECK(momentum(sim.bodies()).norm() < 1e-15);
        }
    }
}

TEST_SUITE_END();
