#include "support/any_simulation.hpp"
#include "support/checks.hpp"

#include <virial/forces/fields.hpp>
#include <virial/forces/relativity.hpp>
#include <virial/forces/soft_wall.hpp>
#include <virial/models/solar_system.hpp>

#include <cmath>

using namespace virial;
using namespace test;

namespace {

double potential_at(const auto& field, const Vector<3>& x) {
    const Bodies<3> bodies{{2, x}};
    return field.potential_energy(State<3>{bodies, 0, 3}) / 6;
}

void check_gradient(const auto& field) {
    for (const Vector<3>& x :
         {Vector<3>{0.7, -0.4, 0.3}, Vector<3>{1.03, 2.01, 3.02}, Vector<3>{30, 5, -60}}) {
        const Bodies<3> bodies{{2, x}};
        VectorColumn<3, double> a;
        a.resize(1);
        field.accelerate(State<3>{bodies, 0, 3}, a.view());
        for (int k = 0; k < 3; ++k) {
            const Vector<3> step = 1e-5 * Vector<3>::Unit(k);
            CHECK(relative_error(a[k][0] / 3,
                                 (potential_at(field, x - step) - potential_at(field, x + step)) /
                                     2e-5) < 1e-6);
        }
    }
}

} // namespace

TEST_SUITE_BEGIN("systems");

TEST_CASE("external fields have their textbook potentials, and pull down the gradient") {
    CHECK(potential_at(PointMass{10, 4}, {0, 3, 0}) == doctest::Approx(-2).epsilon(1e-15));
    CHECK(potential_at(Nfw{5, 2}, {0, 0, 2}) == doctest::Approx(-2.5 * std::log(2)).epsilon(1e-15));
    CHECK(potential_at(Nfw{5, 2}, {0, 0, 0}) == -2.5);
    CHECK(potential_at(MiyamotoNagai{26, 7, 3}, {5, 0, 4}) == doctest::Approx(-2).epsilon(1e-15));
    CHECK(relative_error(Nfw::of(7, 200, 10).at(0.0, 200.0).along * 200 * 200 * 200, 7) < 1e-14);
    check_gradient(PointMass{2, 0.1, {1, 2, 3}});
    check_gradient(Nfw{2, 1.5, {1, 2, 3}});
    check_gradient(MiyamotoNagai{2, 1.5, 0.2, {1, 2, 3}});
    check_refusal({"radius"}, [] { Nfw{1, 0}.validate(); });
}

TEST_CASE("the library's forces give all stages at once what they give one at a time") {
    Bodies<3> bodies = solar_system(1);
    while (bodies.size() < 21)
        bodies.add({1e-9, {0.3 * static_cast<double>(bodies.size()), 0.5, 0.1}, {0, 0.4, 0}});
    const auto compare = [&](const auto& force) {
        AnySim at_once{bodies, {.integrator = GaussRadau{}}};
        AnySim in_turn = at_once;
        AnySim without = at_once;
        at_once.add_force(force);
        in_turn.add_force(force);
        in_turn.add_force(SoftWall{.radius = 1e9});
        for (AnySim* sim : {&at_once, &in_turn, &without}) sim->advance_to(0.5);
        CHECK(largest_miss(at_once.bodies(), in_turn.bodies()) < 1e-12);
        CHECK(largest_miss(at_once.bodies(), without.bodies()) > 1e-5);
    };
    compare(PointMass{0.01, 0.1, {1, 2, 3}});
    compare(Nfw{1, 20, {0.1, 0, 0}});
    compare(MiyamotoNagai{0.01, 1.5, 0.2});
    compare(Relativity{0.1});
}

TEST_SUITE_END();
