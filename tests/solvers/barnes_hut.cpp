#include "support/checks.hpp"
#include "support/clouds.hpp"
#include "support/trial.hpp"

#include <cmath>

using namespace virial;
using namespace test;

namespace {

double rms_error(const BarnesHut& solver, const Trial& trial) {
    const Outcome exact = evaluate({.name = "direct", .solver = Direct{}}, trial);
    const Outcome tree = evaluate({.name = "tree", .solver = solver}, trial);
    double sum = 0;
    for (std::size_t i = 0; i < exact.acceleration.size(); ++i)
        sum += (tree.acceleration[i] - exact.acceleration[i]).squaredNorm() /
               exact.acceleration[i].squaredNorm();
    return std::sqrt(sum / static_cast<double>(exact.acceleration.size()));
}

void for_exact_variants(const BarnesHut& solver, const auto& test) {
    for_all_variants([&](Variant variant) {
        if (!variant.is_exact) return;
        variant.solver = solver;
        test(variant);
    });
}

} // namespace

TEST_SUITE_BEGIN("solvers");

TEST_CASE("theta = 0 is the direct sum to round-off, with as many interactions") {
    for_exact_variants({.theta = 0}, [](const Variant& variant) {
        for (const AnySoftening& softening : all_softenings(0.01)) {
            const Outcome outcome = check_matches(variant, {cloud(1000, give_sizes), softening});
            CHECK(outcome.interactions.bodies == 1000 * 999);
            CHECK(outcome.interactions.cells == 0);
        }
    });
    CHECK(evaluate({.name = "direct", .solver = Direct{}}, {cloud(1000)}).interactions.bodies ==
          1000 * 999);
}

TEST_CASE("no body attracts itself, whatever theta") {
    for (const double theta : {0.6, 1.0, 2.0, 1e3})
        for_exact_variants({.theta = theta}, [](const Variant& variant) {
            check_matches(variant, {{{.mass = 1}, {.mass = 100, .position = {1, 1, 1}}}});
            // The lone body shares the root with a point-like heap that draws the centre of mass
            // away.
            Variant in_float_inside = variant;
            in_float_inside.tolerance = 2e-6;
            check_matches(
                in_float_inside,
                {cloud(500, [](Body<3>& body, std::size_t i,
                               Random&) { body.position = Vector<3>::Constant(i == 0 ? 0 : 1); }),
                 Plummer{0.01}});
        });
}

TEST_CASE("the error falls steeply with theta, and quadrupoles lower it") {
    const Trial trial{cloud(8000), Plummer{0.01}};
    CHECK(rms_error({.theta = 0.5}, trial) < 5e-4);
    CHECK(rms_error({.theta = 0.25}, trial) < rms_error({.theta = 0.5}, trial) / 8);
    CHECK(rms_error({.theta = 0.5}, trial) <
          rms_error({.theta = 0.5, .quadrupoles = false}, trial) / 3);
    CHECK(rms_error({.theta = 0.5, .quadrupoles = false}, trial) < 3e-3);
}

TEST_CASE("softening leaves no error floor") {
    for (const AnySoftening& softening : all_softenings(0.5))
        CHECK(rms_error({.theta = 0.08}, {cloud(8000), softening}) < 1e-6);
}

TEST_CASE("the work grows as N log N") {
    const auto per_body = [](std::size_t count) {
        const Outcome outcome = evaluate({.name = "tree", .solver = BarnesHut{}}, {cloud(count)});
        return outcome.interactions.total() / count;
    };
    CHECK(per_body(80'000) < 3 * per_body(5000) / 2 + 1000);
}

TEST_SUITE_END();
