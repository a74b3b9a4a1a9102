#include "support/checks.hpp"
#include "support/property.hpp"

#include <virial/core/bodies.hpp>
#include <virial/core/dimension.hpp>
#include <virial/core/summation.hpp>
#include <virial/core/units.hpp>

#include <limits>
#include <numbers>

using namespace virial;
using namespace test;

TEST_SUITE_BEGIN("core");

TEST_CASE("property: ids, order and values survive any adding, editing and removing") {
    check_property([](const std::vector<std::uint16_t>& actions, bool own_ids) {
        Bodies<2> bodies{{.mass = 1}, {.mass = 2}};
        if (own_ids) bodies.set_ids({70, 5});
        std::vector<std::pair<BodyId, Body<2>>> model{{bodies.id(0), bodies[0]},
                                                      {bodies.id(1), bodies[1]}};
        BodyId newest = own_ids ? 70 : 1;
        for (const unsigned action : actions) {
            const Body<2> body{.mass = 1.0 * action,
                               .position = {1.0 * action, 2},
                               .radius = action % 7 == 0 ? 1.0 : 0,
                               .name = action % 5 == 0 ? "x" : ""};
            if (model.empty() || action % 3 == 0) {
                model.emplace_back(bodies.add(body), body);
                RC_ASSERT(model.back().first == ++newest);
                continue;
            }
            const auto chosen =
                model.begin() + static_cast<std::ptrdiff_t>(action / 3 % model.size());
            if (action % 3 == 1) {
                bodies.set(chosen->first, chosen->second = body);
            } else {
                bodies.remove(chosen->first);
                RC_ASSERT(!bodies.contains(chosen->first));
                model.erase(chosen);
            }
        }
        RC_ASSERT(bodies.size() == model.size());
        for (std::size_t i = 0; i < model.size(); ++i) {
            RC_ASSERT(bodies.index_of(model[i].first) == i);
            RC_ASSERT(bool{bodies[i] == model[i].second});
        }
    });
}

TEST_CASE("bad values are refused with the body and the field, and change nothing") {
    constexpr double nan = std::numeric_limits<double>::quiet_NaN();
    constexpr double infinity = std::numeric_limits<double>::infinity();
    Bodies<3> bodies{{.mass = 1, .name = "Sun"}};
    const Bodies<3> before = bodies;
    check_refusal({"body 1 (Mars)", "position y"},
                  [&] { bodies.add({.position = {0, nan, 0}, .name = "Mars"}); });
    check_refusal({"body 0", "velocity z"}, [&] { bodies.set(0, {.velocity = {0, 0, infinity}}); });
    check_refusal({"mass", "finite"}, [&] { bodies.add({.mass = nan}); });
    check_refusal({"mass", "negative"}, [&] { bodies.add({.mass = -1}); });
    check_refusal({"radius", "negative"}, [&] { bodies.add({.radius = -1}); });
    check_refusal({"softening", "negative"}, [&] { bodies.add({.softening = -1}); });
    check_refusal({"position x", "limit"}, [&] { bodies.add({.position = {1e200, 0, 0}}); });
    check_refusal({"id 4"}, [&] { bodies.remove(4); });
    check_refusal({"2 ids for 1"}, [&] { bodies.set_ids({1, 2}); });
    check_refusal({"limit"}, [&] { bodies.reserve(max_bodies + 1); });
    CHECK((bodies == before));
    CHECK(bodies.add({}) == 1);
    check_refusal({"id 3"}, [&] { bodies.set_ids({3, 3}); });
    CHECK(bodies.find("Sun") == 0);
    CHECK(!bodies.find("Mars"));
}

TEST_CASE("conversions refuse what they would lose") {
    check_refusal({"body 0", "mass", "float"},
                  [] { return Bodies<3, float>{Bodies<3>{{.mass = 1e42}}}; });
    check_refusal({"body 0", "too small"},
                  [] { return Bodies<3, float>{Bodies<3>{{.mass = 1e-60}}}; });
    check_refusal({"body 0", "not 2D"},
                  [] { return with_dimension<2>(Bodies<3>{{.velocity = {0, 0, 1}}}); });
    const Bodies<2> flat{{.mass = 1, .position = {2, 3}, .radius = 4, .name = "a"}};
    CHECK((with_dimension<2>(with_dimension<3>(flat)) == flat));
}

TEST_CASE("compensated sums keep what plain ones lose") {
    const auto total = []<class Policy>(Policy) {
        typename Policy::template Sum<double> sum;
        for (const double term : {1.0, 1e100, 1.0, -1e100}) sum.add(term);
        return sum.leading() + sum.remainder();
    };
    CHECK(total(Neumaier{}) == 2);
    CHECK(total(Naive{}) == 0);
}

TEST_CASE("each system of units has its known G") {
    CHECK(units::si.G() == 6.67430e-11);
    CHECK(relative_error(units::au_year_solar_mass.G(), square(0.01720209895 * 365.25)) < 1e-9);
    CHECK(relative_error(units::kpc_km_s.G(), 4.30091727e-6) < 1e-8);
    const Units cluster = units::nbody(si::parsec, 1e4 * si::solar_mass);
    CHECK(relative_error(cluster.G(), 1) < 1e-15);
    CHECK(relative_error(cluster.time / si::year, 1.491e5) < 1e-3);
    CHECK(relative_error(si::parsec, si::au * 648'000 / std::numbers::pi) < 1e-15);
}

TEST_SUITE_END();
