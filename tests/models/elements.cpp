#include "support/checks.hpp"
#include "support/property.hpp"

#include <virial/core/random.hpp>
#include <virial/models/elements.hpp>
#include <virial/models/solar_system.hpp>

#include <numbers>

using namespace virial;
using namespace test;

TEST_SUITE_BEGIN("systems");

TEST_CASE("the elements of Vallado's example 2-5") {
    constexpr double degree = std::numbers::pi / 180;
    const Elements orbit =
        to_elements({{6524.834, 6862.875, 6448.296}, {4.901327, 5.533756, -1.976341}}, 398600.4418);
    CHECK(relative_error(orbit.semi_major_axis, 36127.343) < 1e-6);
    CHECK(std::abs(orbit.eccentricity - 0.832853) < 1e-6);
    CHECK(std::abs(orbit.inclination / degree - 87.870) < 2e-3);
    CHECK(std::abs(orbit.ascending_node / degree - 227.898) < 2e-3);
    CHECK(std::abs(orbit.argument_of_pericentre / degree - 53.38) < 1e-2);
    CHECK(std::abs(orbit.true_anomaly / degree - 92.335) < 2e-3);
}

TEST_CASE("states and elements convert both ways, for every kind of orbit") {
    check_property(
        [](std::uint64_t seed) {
            Random random{seed};
            for (const double e : {0.0, 1e-12, 0.3, 0.9999, 1.0, 1.0001, 8.0})
                for (const double inclination : {0.0, 1e-10, 0.7, 2.5, std::numbers::pi}) {
                    const Elements given{0,
                                         e,
                                         inclination,
                                         6 * random.uniform(),
                                         6 * random.uniform(),
                                         3 * random.uniform() - 1.5,
                                         2};
                    const Orbit state = to_state(given, 3);
                    const Elements found = to_elements(state, 3);
                    const Orbit again = to_state(found, 3);
                    RC_ASSERT((again.position - state.position).norm() < 1e-13);
                    RC_ASSERT((again.velocity - state.velocity).norm() < 1e-13);
                    RC_ASSERT(std::abs(found.eccentricity - e) +
                                  std::abs(found.inclination - inclination) +
                                  std::abs(found.pericentre - 2) <
                              1e-13);
                    RC_ASSERT(std::abs(given.at_mean_anomaly(given.mean_anomaly()).true_anomaly -
                                       given.true_anomaly) < 1e-10);
                    RC_ASSERT(std::abs(found.at_mean_anomaly(found.mean_anomaly()).true_anomaly -
                                       found.true_anomaly) < 1e-10);
                    if (inclination == 0 || inclination == std::numbers::pi)
                        RC_ASSERT(found.ascending_node == 0 && state.position.z() == 0);
                }
        },
        30);
}

TEST_CASE("orbits about a named primary") {
    const Elements earth = elements_of(solar_system(), "Earth-Moon", "Sun");
    CHECK(std::abs(earth.semi_major_axis - 1) < 3e-5);
    CHECK(std::abs(earth.eccentricity - 0.0167) < 1e-4);
    CHECK(std::abs(earth.inclination * 180 / std::numbers::pi - 23.437) < 2e-3);
    CHECK(
        relative_error(
            elements_of(solar_system(si::G, units::si), 3, 0, si::G).period(si::G * si::solar_mass),
            365.256 * si::day) < 5e-5);

    Bodies<2> flat{{.mass = 3, .position = {1, 1}, .name = "star"}};
    add_in_orbit(flat, {.mass = 1}, "star",
                 {.semi_major_axis = 4, .inclination = std::numbers::pi});
    CHECK(flat[1] == Body<2>{1, {5, 1}, {0, -1}});
    check_refusal({"2D"}, [&] { add_in_orbit(flat, {}, 0, {1, 0, 0.5, 0, 0, 1}); });
    check_refusal({"'sun'"}, [&] { elements_of(flat, 1, "sun"); });
    check_refusal({"negative semi-major axis"}, [] { to_state({1, 2}, 1); });
    check_refusal({"asymptote"}, [] { to_state({-1, 2, 0, 0, 0, 3}, 1); });
    check_refusal({"angular momentum"}, [] { to_elements({{1, 0, 0}, {2, 0, 0}}, 1); });
}

TEST_SUITE_END();
