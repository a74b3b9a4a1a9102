// The promise: 99% of the relative errors are below the tolerance, and 99.99% below ten times it.
#include "support/checks.hpp"
#include "support/clouds.hpp"
#include "support/trial.hpp"
#include "support/workloads.hpp"

#include <virial/models/hernquist_king.hpp>
#include <virial/models/spheres.hpp>

#include <algorithm>
#include <initializer_list>
#include <numbers>

using namespace virial;
using namespace test;

namespace {

void check_promise(const Trial& trial, int dim, std::initializer_list<double> tolerances,
                   bool in_float = false) {
    const Outcome exact = evaluate({.name = "direct", .solver = Direct{}, .dim = dim}, trial);
    for (const double tolerance : tolerances)
        for (const auto& solver : solvers_to(tolerance)) {
            if (tolerance < 1e-4 && solver.name() == "barnes-hut")
                continue; // Nearly a direct sum, at this size.
            INFO(std::string{solver.name()} << " in " << dim << "D at " << tolerance);
            const Outcome outcome = evaluate(
                {.name = "tree", .solver = solver, .dim = dim, .in_float = in_float}, trial);
            std::vector<double> errors(exact.acceleration.size());
            for (std::size_t i = 0; i < errors.size(); ++i)
                errors[i] = (outcome.acceleration[i] - exact.acceleration[i]).norm() /
                            exact.acceleration[i].norm();
            std::ranges::sort(errors);
            CHECK(errors[errors.size() * 99 / 100] < tolerance);
            CHECK(errors[errors.size() * 9999 / 10'000] < 10 * tolerance);
        }
}

void check_workload(const char* name) {
    INFO(std::string{name});
    const Trial trial{.bodies = workload(name, 12'000), .with_potential = false};
    check_promise(trial, 3, {1e-1, 1e-3, 1e-4, 1e-6});
    check_promise(trial, 2, {1e-2, 2e-5, 1e-7});
}

} // namespace

TEST_SUITE_BEGIN("tolerance");

TEST_CASE("the promise holds on the usual workloads") {
    for (const char* name : smooth_workloads) check_workload(name);
}

TEST_CASE("the promise holds on rough workloads") {
    for (const char* name : rough_workloads) check_workload(name);
}

TEST_CASE("the promise holds under every softening, global or by body") {
    for (const AnySoftening& softening : all_softenings(0.03))
        for (const int dim : {2, 3}) {
            check_promise({workload("clumps", 6000), softening}, dim, {1e-2, 1e-5});
            check_promise({cloud(6000, give_sizes), softening}, dim, {1e-2, 1e-5});
        }
}

TEST_CASE("the promise holds on an even ring, where the neighbours' pulls cancel") {
    for (const double jitter : {0.0, 0.01}) {
        const auto on_ring = [=](Body<3>& body, std::size_t i, Random& random) {
            const double angle = 2 * std::numbers::pi / 16'000 *
                                 (static_cast<double>(i) + jitter * random.uniform());
            body.mass = 1;
            body.position = {std::cos(angle), std::sin(angle), 0};
        };
        check_promise({.bodies = cloud(16'000, on_ring), .with_potential = false}, 3,
                      {1e-2, 1e-3, 1e-4, 1e-5});
    }
}

TEST_CASE("in float too, the promise holds on an even ring and far from the origin") {
    const auto on_ring = [](Body<3>& body, std::size_t i, Random&) {
        const double angle = 2 * std::numbers::pi / 8000 * static_cast<double>(i);
        body.mass = 1;
        body.position = {std::cos(angle), std::sin(angle), 0};
    };
    for (const Bodies<3, float> rounded : {cloud(8000, on_ring), workload("far-pair", 8000)})
        check_promise({.bodies = rounded, .with_potential = false}, 3, {1e-3, 1e-4}, true);
}

TEST_CASE("the promise holds on bodies stacked at the points of a lattice") {
    const auto stacked = [](Body<3>& body, std::size_t, Random& random) {
        body.position = (2 * plummer_point(random)).array().round();
    };
    check_promise({cloud(12'000, stacked), Plummer{0.01}}, 3, {1e-2, 1e-3, 1e-4, 1e-6});
}

TEST_CASE("potentials keep the tolerance where every decade of distance adds as much to them") {
    const Trial trial{cloud(8000, [](Body<3>& body, std::size_t, Random& random) {
        body.mass = std::pow(10, -20 * random.uniform());
        body.position = body.mass * random.direction<3>();
    })};
    for (const double tolerance : {1e-3, 1e-6})
        for (const auto& solver : solvers_to(tolerance))
            check_matches({.name = "tree", .solver = solver, .tolerance = tolerance}, trial);
}

TEST_CASE("the promise holds inside a shell, where the forces cancel") {

    check_promise({.bodies = shell(1, 1.01, 20'000), .targets = shell(0, 0.8, 3000)}, 3,
                  {1e-1, 1e-3, 1e-6});
}

TEST_CASE("the promise holds in the core of a softened cluster, where the forces cancel") {
    const Bodies<3> king = king_sphere({.count = 20'000});
    for (const double size : {2e-3, 2e-2, 0.15})
        check_promise({.bodies = king, .softening = Plummer{0.05}, .targets = shell(0, size, 1000)},
                      3, {1e-1, 1e-2, 1e-3});
    Bodies<3> with_clump = king;
    for (const Bodies<3> clump = shell(0, 5e-3, 2000); with_clump.size() < 22'000;)
        with_clump.add({1e-12, clump.positions()[with_clump.size() - king.size()]});
    check_promise({with_clump, Plummer{0.05}}, 3, {1e-2, 1e-3});
    check_promise({.bodies = uniform_sphere({.count = 30'000}),
                   .softening = Plummer{0.05},
                   .targets = shell(0, 1, 2000)},
                  3, {1e-3, 1e-4});
}

TEST_CASE("the promise holds where distant pulls cancel beyond what float resolves") {
    for (const double size : {1e-3, 2e-3})
        check_promise({.bodies = plummer_sphere({.count = 20'000, .seed = 1}),
                       .softening = Plummer{3},
                       .targets = shell(0, size, 500)},
                      3, {1e-6});
}

TEST_CASE("the FMM's work for a body does not grow with their number") {
    const auto per_body = [](std::size_t count) {
        return evaluate({.name = "fmm", .solver = Fmm{}}, {workload("plummer", count)})
                   .interactions.total() /
               count;
    };
    CHECK(per_body(200'000) <= per_body(20'000));
}

TEST_CASE("Automatic chooses by the counts alone") {
    const Automatic automatic;
    CHECK(automatic.choose<3, double>(300).name() == "direct");
    CHECK(automatic.choose<3, double>(2000).name() == "barnes-hut");
    CHECK(automatic.choose<3, double>(100'000).name() == "fmm");
    CHECK(automatic.choose<3, float>(2000).name() == "direct");
    CHECK(automatic.choose<3, double>(10, 10'000'000).name() == "direct");
    CHECK(automatic.choose<3, double>(1'000'000, 10, false).name() == "direct");
    CHECK(Automatic{1e-7}.choose<3, float>(2000).name() == "barnes-hut");
    CHECK(Automatic{1e-4}.choose<2, double>(100'000).get_if<Fmm>()->tolerance == 1e-4);
}

TEST_CASE("a tolerance out of range is refused") {
    for (const double tolerance : {-1.0, 1e-8, 0.5}) {
        check_refusal({"tolerance"}, [=] { Fmm{tolerance}.validate(); });
        check_refusal({"tolerance"}, [=] { Automatic{tolerance}.validate(); });
        check_refusal({"tolerance"}, [=] { BarnesHut{.tolerance = tolerance}.validate(); });
    }
    check_refusal({"quadrupoles"},
                  [] { BarnesHut{.quadrupoles = false, .tolerance = 1e-3}.validate(); });
}

TEST_SUITE_END();
