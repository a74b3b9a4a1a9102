#include "support/any_simulation.hpp"
#include "support/checks.hpp"
#include "support/discs.hpp"
#include "support/property.hpp"

#include <virial/diagnostics/profile.hpp>
#include <virial/models/hernquist_king.hpp>
#include <virial/models/merger.hpp>
#include <virial/models/spheres.hpp>

#include <cmath>
#include <cstdint>
#include <numbers>

using namespace virial;
using namespace test;

namespace {

/// The mean of `quantity(R, radial, azimuthal and vertical velocity)` in a ring of a disc.
double ring_mean(const Bodies<3>& disc, double radius, const auto& quantity) {
    double sum = 0;
    double count = 0;
    for (std::size_t i = 0; i < disc.size(); ++i) {
        const Vector<3> x = disc.positions()[i];
        const Vector<3> v = disc.velocities()[i];
        const double r = std::hypot(x[0], x[1]);
        if (std::abs(r - radius) > 0.1) continue;
        sum += quantity(
            Vector<3>{(x[0] * v[0] + x[1] * v[1]) / r, (x[0] * v[1] - x[1] * v[0]) / r, v[2]});
        ++count;
    }
    return sum / count;
}

} // namespace

TEST_SUITE_BEGIN("systems");

TEST_CASE("Lagrangian radii and the density profile of a Plummer sphere, off centre and with a "
          "satellite") {
    Bodies<3> bodies = plummer_sphere({.count = 60'000, .radius = 1, .mass_fraction = 1});
    const Vector<3> centre = density_centre(bodies);
    const auto radii = lagrangian_radii(bodies);
    for (std::size_t i = 0; i < 3; ++i)
        CHECK(relative_error(radii[i],
                             1 / std::sqrt(std::pow(0.1 + 0.4 * static_cast<double>(i), -2.0 / 3) -
                                           1)) < 0.02);
    for (const Shell& shell : density_profile(bodies, {8, 0.5, 4})) {
        const auto within = [](double r) { return std::pow(r, 3) * std::pow(1 + r * r, -1.5); };
        CHECK(relative_error(shell.mass, within(shell.outer) - within(shell.inner)) < 0.05);
        CHECK(relative_error(shell.density * 4.18879020478639 *
                                 (std::pow(shell.outer, 3) - std::pow(shell.inner, 3)),
                             shell.mass) < 1e-12);
    }
    shift(bodies, {50, 0, 0});
    bodies.append(plummer_sphere({.count = 6000, .mass = 0.1}));
    CHECK((density_centre(bodies) - centre - Vector<3>{50, 0, 0}).norm() < 0.05);

    Bodies<3> small = plummer_sphere({.count = 33});
    shift(small, {40, 0, 0});
    small.append(plummer_sphere({.count = 100, .mass = 3}));
    CHECK(density_centre(small).norm() < 1);

    const Bodies<2> pair_and_escaper{{1, {1, 0}}, {1, {100, 0}}, {1, {3, 0}}};
    CHECK((density_centre(pair_and_escaper) - Vector<2>{2, 0}).norm() < 1e-12);

    const Bodies<2> few{{1, {1, 0}}, {0, {0, 2}}, {2, {3, 0}}, {1, {0, -4}}};
    CHECK(lagrangian_radii(few, {0, 0.25, 0.26, 0.75, 1}, Vector<2>{0, 0}) ==
          std::vector<double>{1, 1, 3, 3, 4});
}

TEST_CASE("the density centre does not depend on the order of the bodies") {
    check_property(
        [] {
            const auto seed = *rc::gen::arbitrary<std::uint64_t>();
            Bodies<3> bodies = plummer_sphere({.count = 1500, .seed = seed});
            shift(bodies, {20, 0, 0});
            bodies.append(plummer_sphere({.count = 1500, .seed = seed + 1}));
            Bodies<3> reversed;
            for (std::size_t i = bodies.size(); i-- > 0;)
                reversed.add({bodies.masses()[i], bodies.positions()[i]});
            RC_ASSERT((density_centre(reversed) - density_centre(bodies)).norm() < 1e-12);
        },
        20);
}

TEST_CASE("Eddington's formula gives Hernquist's own distribution function") {
    const auto radii = detail::log_grid(1e-5, 1e6, 1300);
    const auto depth = detail::tabulate(radii, [](double x) { return 1 / (1 + x); });
    const auto f =
        detail::distribution_function(detail::tabulate(radii, detail::hernquist_density), depth);
    for (std::size_t i = 100; i < 900; i += 25) {
        const double q2 = depth[i];
        const double exact =
            (3 * std::asin(std::sqrt(q2)) +
             std::sqrt(q2 * (1 - q2)) * (1 - 2 * q2) * (8 * q2 * q2 - 8 * q2 - 3)) /
            (8 * std::sqrt(2) * std::pow(std::numbers::pi, 3) * std::pow(1 - q2, 2.5));
        CHECK(relative_error(f[i], exact) < 0.01);
    }
}

TEST_CASE("King's models have their published concentrations") {
    for (const auto& [depth, concentration] :
         {std::pair{3.0, 0.672}, {6.0, 1.255}, {9.0, 2.119}, {12.0, 2.739}})
        CHECK(std::abs(std::log10(detail::KingProfile{depth}.radii.back() / std::sqrt(3)) -
                       concentration) < 2e-3);
    check_refusal({"W0"}, [] { king_sphere({.depth = 40}); });
}

TEST_CASE("both spheres are in N-body units, in virial equilibrium, and scale") {
    for (const Bodies<3>& bodies :
         {hernquist_sphere({.count = 20'001}), king_sphere({.count = 20'001})}) {
        const Diagnostics<3> sums = diagnostics(bodies);
        CHECK(std::abs(sums.total_mass - 1) + sums.centre_of_mass.norm() + sums.momentum.norm() <
              1e-13);
        CHECK(relative_error(sums.energy(), -0.25) < 0.04);
        CHECK(std::abs(sums.virial_ratio() - 1) < 0.02);
    }
    const Diagnostics<3> unit = diagnostics(king_sphere());
    CHECK(relative_error(diagnostics(king_sphere({.mass = 5, .radius = 3, .G = 7}), 7).energy(),
                         unit.energy() * 175 / 3) < 1e-12);
    CHECK(hernquist_sphere({.count = 0}).empty());
}

TEST_CASE("the potential of a thin exponential disc is Freeman's") {
    // -(R / 2) (I0 K1 - I1 K0) at R / 2.
    CHECK(relative_error(detail::ExponentialDisc::Rings{2}.potential(1e-3), -0.5241044) < 2e-3);
    CHECK(relative_error(detail::ExponentialDisc::Rings{24}.potential(1e-3), -1.0 / 24) < 5e-3);
}

TEST_CASE("a galaxy has its masses, its scale length and its Toomre Q") {
    const Bodies<3> bodies = galaxy({.count = 200'000, .halo_share = 0.25});
    const Bodies<3> disc = select(bodies, Component::disc);
    CHECK((disc.size() == 120'000 && std::abs(total_mass(disc) - 1) < 1e-13));
    CHECK(std::abs(total_mass(select(bodies, Component::bulge)) - 0.25) < 1e-13);
    CHECK(std::abs(total_mass(bodies) - 21.25) < 1e-12);
    CHECK(relative_error(scale_length(bodies), 1) < 0.02);
    // The square of a circular orbit's angular momentum, in the bodies' own field.
    const auto spin2 = [&](double radius) {
        Bodies<3> ring;
        for (int i = 0; i < 200; ++i)
            ring.add({0, {radius * std::cos(2.4 * i), radius * std::sin(2.4 * i), 0.14}});
        VectorColumn<3, double> a;
        a.resize(ring.size());
        Gravity<3, Direct>{{.softening = {0.05}}}.evaluate_at({ring.positions()},
                                                              sources_of(bodies), {a.view()});
        double sum = 0;
        for (std::size_t i = 0; i < ring.size(); ++i)
            sum -= a.view()[i].head<2>().dot(ring.positions()[i].head<2>());
        return square(radius) * sum / 200;
    };
    const double spread =
        std::sqrt(ring_mean(disc, 2.5, [](const Vector<3>& v) { return square(v[0]); }));
    const double kappa = std::sqrt((spin2(3) - spin2(2)) / std::pow(2.5, 3));
    CHECK(relative_error(spread * kappa / (3.36 * std::exp(-2.5) / (2 * std::numbers::pi)), 1.5) <
          0.05);
}

TEST_CASE("a merger has its mass ratio, orbit and spins") {
    check_refusal({"a count of 5"}, [] { merger({.galaxy = {.count = 5}}); });
    const Bodies<3> bodies = merger(
        {.galaxy = {.count = 8000, .radius = 2},
         .mass_ratio = 3,
         .orbit = {.pericentre = 5, .eccentricity = 0.9, .second = {std::numbers::pi / 2, 0}}});
    Bodies<3> points;
    for (const bool is_first : {true, false}) {
        Bodies<3> own = bodies;
        own.remove_if([&](std::size_t i) { return (i < 6000) != is_first; });
        const Moments<3> sums = moments(own);
        points.add({sums.total_mass, sums.centre_of_mass, sums.centre_of_mass_velocity});
        own = select(own, Component::disc);
        move_to_centre_of_mass(own);
        CHECK(angular_momentum(own).normalized().dot(is_first ? Vector<3>{0, 0, 1}
                                                              : Vector<3>{0, -1, 0}) > 0.999);
    }
    const Elements orbit = elements_of(points, 1, 0);
    CHECK(relative_error(points[0].mass / points[1].mass, 3) < 1e-13);
    CHECK(std::abs(orbit.pericentre - 10) + std::abs(orbit.eccentricity - 0.9) + orbit.inclination <
          1e-11);
    CHECK(relative_error((points[1].position - points[0].position).norm(), 120) < 1e-12);
    CHECK(orbit.true_anomaly < 0);
    check_refusal({"separation"},
                  [] { merger({.galaxy = {.count = 10}, .orbit = {.separation = 1}}); });
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("equilibrium");

// With this few bodies single radii are noisy, so each is averaged over a third of the run.
// benchmarks/galaxies.py follows them one by one, with more.
TEST_CASE("the spheres keep their radii over ten dynamical times") {
    // The models are for unsoftened gravity, so a cusp needs a shorter length than a core.
    for (const auto& [bodies, fine] :
         {std::pair{hernquist_sphere({.count = 16'000}), 2}, {king_sphere({.count = 12'000}), 1}}) {
        AnySim sim{bodies,
                   {.dt = 1.0 / 32 / fine, .softening = {0.015 / fine}, .solver = Fmm{3e-2}}};
        std::array<Vector<3>, 3> thirds{Vector<3>::Zero(), Vector<3>::Zero(), Vector<3>::Zero()};
        for (std::size_t i = 0; i < 60; ++i, sim.step(8 * fine))
            thirds[i / 20] += Vector<3>{lagrangian_radii(sim.bodies()).data()} / 20;
        const Vector<3> start{lagrangian_radii(bodies).data()};
        MESSAGE(thirds[0].cwiseQuotient(start).transpose()
                << " then " << thirds[2].cwiseQuotient(start).transpose());
        for (int k = 0; k < 3; ++k) CHECK(relative_error(thirds[2][k], start[k]) < 0.03);
    }
}

TEST_CASE("the disc keeps its scale length over three rotations") {
    AnySim sim{galaxy({.count = 16'000, .softening = 0.2, .halo_share = 0.7}),
               {.dt = 0.1, .softening = {0.2}, .solver = Fmm{3e-2}}};
    const double before = scale_length(sim.bodies());
    sim.advance_to(45);
    MESSAGE(before << " then " << scale_length(sim.bodies()));
    CHECK(relative_error(scale_length(sim.bodies()), before) < 0.1);
}

TEST_SUITE_END();
