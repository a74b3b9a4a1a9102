// Kinds of input that have broken published codes, for every solver.
#include "support/checks.hpp"
#include "support/clouds.hpp"
#include "support/trial.hpp"

#include <cmath>
#include <map>
#include <tuple>

using namespace virial;
using namespace test;

namespace {

/// The work must be about that of an ordinary cloud of as many bodies.
void check_subquadratic(const Variant& variant, const Trial& trial) {
    const Outcome outcome = check_matches(variant, trial);
    if (variant.is_exact) return;
    static std::map<std::tuple<std::string, int, std::size_t>, std::uint64_t> plain;
    std::uint64_t& work = plain[{variant.name, variant.dim, trial.bodies.size()}];
    if (work == 0)
        work = evaluate(variant, {cloud(trial.bodies.size()), Plummer{1e-4}}).interactions.total();
    CHECK(outcome.interactions.total() <= 2 * work);
}

std::size_t many(const Variant& variant) {
    return variant.is_exact ? 1500 : variant.tolerance < 1e-3 ? 3000 : 12'000;
}

} // namespace

TEST_SUITE_BEGIN("hard_inputs");

TEST_CASE("softened bodies at one point match, in linear time") {
    for_all_variants([](const Variant& variant) {
        for (const double x : {0.0, 0.3}) {
            const auto at_point = [=](Body<3>& body, std::size_t, Random&) {
                body.position = {x, x, x};
            };
            for (const AnySoftening& softening : all_softenings(0.1))
                for (const std::size_t count : {2U, 700U})
                    check_matches(variant, {cloud(count, at_point), softening});
            if (!variant.is_exact)
                CHECK(check_matches(variant, {cloud(100'000, at_point), Plummer{0.1}})
                          .interactions.total() < 100'000 * std::uint64_t{500});
        }
        const auto half = cloud(many(variant), [](Body<3>& body, std::size_t i, Random&) {
            if (i % 2 == 0) body.position = {0.1, 0.2, 0.3};
        });
        check_subquadratic(variant, {half, Plummer{0.01}});
    });
}

TEST_CASE("softened bodies one ulp apart match") {
    for_all_variants([](const Variant& variant) {
        const double ulp = variant.in_float ? 0x1p-23 : 0x1p-52;
        for (const std::size_t count : {std::size_t{2}, many(variant)})
            check_subquadratic(variant,
                               {cloud(count,
                                      [=](Body<3>& body, std::size_t i, Random&) {
                                          body.position = {1 + ulp * static_cast<double>(i % 2),
                                                           1 + ulp * static_cast<double>(i % 3), 1};
                                      }),
                                Plummer{0.01}});
    });
}

TEST_CASE("two unsoftened bodies at one point are refused by name") {
    for_all_variants([](const Variant& variant) {
        for (const std::size_t count : {8U, 2000U})
            for (const AnySoftening& softening : all_softenings(0))
                for (const double mass : {1.0, 0.0}) {
                    Bodies<3> bodies = cloud(count);
                    bodies.set(3, {.mass = mass, .position = bodies[7].position});
                    check_refusal({"body 3 and body 7", "same point"},
                                  [&] { evaluate(variant, {bodies, softening}); });
                }
        check_refusal({"target 0 and body 0"},
                      [&] { evaluate(variant, {.bodies = cloud(9), .targets = cloud(9)}); });
    });
}

TEST_CASE("masses that differ by 1e12 and more match") {
    for_all_variants([](const Variant& variant) {
        check_matches(variant, {cloud(3000, [](Body<3>& body, std::size_t, Random& random) {
                          body.mass = std::pow(10, -12 * random.uniform());
                      })});
        for (const double light : {1e-12, 1e-28})
            check_matches(variant, {cloud(3000, [=](Body<3>& body, std::size_t i, Random&) {
                              body.mass = i == 0 ? 1 : light;
                          })});
    });
}

TEST_CASE("lines, planes and lattices match, with bodies at the centres of cells") {
    const auto lattice = [](std::size_t nx, std::size_t ny, std::size_t nz) {
        return cloud(nx * ny * nz, [=](Body<3>& body, std::size_t i, Random&) {
            const std::size_t row = i / nx;
            const std::size_t layer = row / ny;
            body.mass = 1;
            body.position = {static_cast<double>(i % nx), static_cast<double>(row % ny),
                             static_cast<double>(layer)};
        });
    };
    for_all_variants([&](const Variant& variant) {
        check_matches(variant, {lattice(2049, 1, 1)});
        check_matches(variant, {lattice(1, 2049, 1)});
        check_matches(variant, {lattice(65, 65, 1)});
        if (variant.dim == 3) check_matches(variant, {lattice(17, 17, 17)});
    });
}

TEST_CASE("a far outlier costs neither accuracy nor time") {
    for_all_variants([](const Variant& variant) {
        for (const double length : {0.0, 0.01})
            check_subquadratic(variant, {cloud(many(variant),
                                               [](Body<3>& body, std::size_t i, Random&) {
                                                   if (i == 0) body.position = {1e12, -3e11, 1e10};
                                               }),
                                         Plummer{length}});
    });
}

TEST_CASE("in double, a distant cluster, nested clumps and hard binaries keep accuracy and time") {
    for_all_variants([](const Variant& variant) {
        if (variant.in_float) return;
        check_subquadratic(variant, {cloud(many(variant), [](Body<3>& body, std::size_t, Random&) {
                               body.position += Vector<3>{1e8, -1e8, 1e8};
                           })});
        for (const std::size_t depth : {3U, 4U})
            check_subquadratic(
                variant, {cloud(many(variant), [=](Body<3>& body, std::size_t i, Random&) {
                    const double size =
                        std::pow(depth == 3 ? 1e-5 : 1e-9, static_cast<double>(i % depth));
                    body.position = size * (body.position + Vector<3>{0.3, 0.2, 0.1});
                })});
        Vector<3> last = Vector<3>::Zero();
        check_subquadratic(variant,
                           {cloud(many(variant), [&](Body<3>& body, std::size_t i, Random& random) {
                               if (i % 2 == 1) body.position = last + 1e-9 * random.direction<3>();
                               last = body.position;
                           })});
    });
}

TEST_CASE("bodies spaced over ninety orders of magnitude match") {
    for_all_variants([](const Variant& variant) {
        if (variant.in_float) return;
        check_matches(variant, {cloud(1200, [](Body<3>& body, std::size_t i, Random&) {
                          body.position = {std::exp2(static_cast<double>(i) / 4 - 150), 0, 0};
                      })});
    });
}

TEST_CASE("SI, galactic and atomic magnitudes have the accuracy of unit ones") {
    struct Scale {
        double mass, length, G;
    };
    for_all_variants([](const Variant& variant) {
        for (const Scale scale : {Scale{2e30, 7.5e12, 6.6743e-11},
                                  {2e33, 7.5e14, 6.6743e-8},
                                  {2e40, 3e20, 6.6743e-11},
                                  {1e-24, 1e-10, 6.6743e-11}})
            for (const AnySoftening& softening : all_softenings(0.01 * scale.length))
                check_matches(variant, {cloud(1000,
                                              [=](Body<3>& body, std::size_t, Random&) {
                                                  body.mass *= scale.mass;
                                                  body.position *= scale.length;
                                              }),
                                        softening, scale.G});
    });
}

TEST_CASE("softening larger than the cells, or different from body to body, keeps the accuracy") {
    for_all_variants([](const Variant& variant) {
        for (const double length : {0.2, 1.0, 30.0})
            for (const AnySoftening& softening : all_softenings(length))
                check_matches(variant, {cloud(3000), softening});
        for (const double length : {0.03, 1.0})
            for (const AnySoftening& softening :
                 {AnySoftening{RadiusPlummer{0}}, AnySoftening{Spline{}}}) {
                check_matches(variant, {cloud(2000,
                                              [=](Body<3>& body, std::size_t, Random& random) {
                                                  body.radius = body.softening =
                                                      length * std::pow(10, -2 * random.uniform());
                                              }),
                                        softening});
                check_matches(variant, {cloud(2000,
                                              [=](Body<3>& body, std::size_t, Random&) {
                                                  body.radius = body.softening =
                                                      body.position.x() > 0.1 ? length
                                                                              : 0.4 * length;
                                              }),
                                        softening});
            }
    });
}

TEST_CASE("a force beyond the range of float is refused by name") {
    for_all_variants([](const Variant& variant) {
        const Trial trial{{{.mass = 1e30}, {.mass = 1e30, .position = {1e-10, 0, 0}}}};
        if (variant.in_float)
            check_refusal({"body 0", "overflows"}, [&] { evaluate(variant, trial); });
        else check_matches(variant, trial);
    });
}

TEST_SUITE_END();
