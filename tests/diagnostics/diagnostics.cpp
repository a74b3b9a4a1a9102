#include "support/checks.hpp"
#include "support/clouds.hpp"
#include "support/executors.hpp"
#include "support/reference.hpp"

#include <virial/diagnostics/diagnostics.hpp>

using namespace virial;
using namespace test;

TEST_SUITE_BEGIN("diagnostics");

TEST_CASE_TEMPLATE("two bodies have the values worked out by hand", Real, float, double) {
    const Bodies<3, Real> bodies{{1, {0, 0, 0}, {0, 0, 2}}, {3, {4, 0, 3}, {0, 1, 0}}};
    CHECK(total_mass(bodies) == 4);
    CHECK((centre_of_mass(bodies) == Vector<3>{3, 0, 2.25}));
    CHECK((centre_of_mass_velocity(bodies) == Vector<3>{0, 0.75, 0.5}));
    CHECK((momentum(bodies) == Vector<3>{0, 3, 2}));
    CHECK((angular_momentum(bodies) == Vector<3>{-9, 0, 12}));
    CHECK(kinetic_energy(bodies) == 3.5);
    CHECK(relative_error(potential_energy(bodies, 2, Plummer{12}), -6.0 / 13) < 1e-15);
    CHECK(relative_error(virial_ratio(bodies), 7 / 0.6) < 1e-15);
    CHECK(relative_error(diagnostics(bodies).energy(), 2.9) < 1e-15);
    CHECK(angular_momentum(Bodies<2, Real>{{3, {4, 5}, {1, 2}}}) == 9);
}

TEST_CASE("with no mass, everything is zero") {
    for (const Bodies<2>& bodies : {Bodies<2>{}, Bodies<2>{{.velocity = {1, 1}}, {}}}) {
        const Diagnostics<2> sums = diagnostics(bodies);
        CHECK(sums.energy() == 0);
        CHECK(sums.virial_ratio() == 0);
        CHECK(sums.centre_of_mass.isZero());
    }
}

TEST_CASE("the potential energy matches the reference under every softening, on any executor") {
    const Bodies<3> bodies = cloud(701, [](Body<3>& body, std::size_t i, Random& random) {
        give_sizes(body, i, random);
        if (i % 9 == 0) body.mass = 0;
        if (i % 100 == 0) body.position.setZero();
    });
    const auto check = [&](const auto& softening, const auto& pull) {
        long double exact = 0;
        for (std::size_t i = 0; i < bodies.size(); ++i)
            for (std::size_t j = 0; j < i; ++j) {
                const auto [a, b] = std::pair{bodies[i], bodies[j]};
                exact -= 3 * a.mass * b.mass * pull((a.position - b.position).norm(), a, b).depth;
            }
        const double serial = potential_energy(bodies, 3, softening, Serial{});
        CHECK(relative_error(serial, static_cast<double>(exact)) < 1e-15);
        for (const Executor& executor : other_executors())
            CHECK(potential_energy(bodies, 3, softening, executor) == serial);
    };
    check(Plummer{0.01}, [](double r, auto&, auto&) { return reference::plummer(r, 0.01); });
    check(RadiusPlummer{0.03}, [](double r, auto& a, auto& b) {
        return reference::plummer(r, std::max(0.03, 2 * (a.radius + b.radius)));
    });
    check(Spline{}, [](double r, auto& a, auto& b) {
        return reference::spline(r, std::max(a.softening, b.softening));
    });
    check_refusal({"body 100 and body 200"}, [&] { return potential_energy(bodies); });
}

TEST_CASE("compensation keeps small terms beside large ones") {
    Bodies<2> bodies;
    for (int i = 0; i < 16'000; ++i) bodies.add({.mass = i < 16 ? 1 : 0x1p-55, .velocity = {1, 0}});
    const double exact = 16 + 15'984 * 0x1p-55;
    CHECK(total_mass(bodies) == exact);
    CHECK(momentum(bodies).x() == exact);
    CHECK(kinetic_energy(bodies) == exact / 2);
    CHECK(total_mass<Naive>(bodies) == 16);
}

TEST_SUITE_END();
