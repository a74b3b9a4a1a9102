// What every solver must do, in 2D and 3D, in float and double.
#include "support/checks.hpp"
#include "support/clouds.hpp"
#include "support/executors.hpp"
#include "support/property.hpp"
#include "support/trial.hpp"

using namespace virial;
using namespace test;

TEST_SUITE_BEGIN("solvers");

TEST_CASE("forces and potentials match the reference under every softening") {
    for_all_variants([](const Variant& variant) {
        for (const AnySoftening& softening : all_softenings(0.01))
            for (const bool with_potential : {false, true})
                check_matches(variant, {.bodies = cloud(2500, give_sizes),
                                        .softening = softening,
                                        .G = 2.5,
                                        .with_potential = with_potential});
        for (const AnySoftening& softening : all_softenings(0))
            check_matches(variant, {cloud(1500), softening});
    });
}

TEST_CASE("any count of bodies works, also just off a SIMD width or a tile") {
    for_all_variants([](const Variant& variant) {
        for (const std::size_t count : {0U,  1U,  2U,  3U,  4U,   5U,   7U,   8U,   9U,   15U,
                                        16U, 17U, 31U, 33U, 127U, 129U, 255U, 257U, 513U, 1025U}) {
            CAPTURE(count);
            check_matches(variant, {.bodies = cloud(count), .with_potential = count % 3 != 0});
            check_matches(variant,
                          {.bodies = cloud(count), .targets = cloud(count % 20, give_sizes, 2)});
        }
    });
}

TEST_CASE("the field at points that are not bodies matches, inside and far outside") {
    const auto targets = cloud(
        700,
        [](Body<3>& body, std::size_t i, Random& random) {
            give_sizes(body, i, random);
            if (i % 3 == 0) body.position *= 1e3;
        },
        2);
    for_all_variants([&](const Variant& variant) {
        for (const AnySoftening& softening : all_softenings(0.01)) {
            check_matches(
                variant,
                {.bodies = cloud(2000, give_sizes), .softening = softening, .targets = targets});
            check_matches(variant,
                          {.bodies = cloud(2000), .softening = softening, .targets = targets});
        }
    });
}

TEST_CASE("tracers feel forces, exert none and cost only sources times targets") {
    const auto mixed = cloud(2000, [](Body<3>& body, std::size_t i, Random&) {
        if (i % 3 == 0 || body.position.x() > 0.5) body.mass = 0;
        if (i % 300 == 0) body.position = {0.25, 0.5, 0}; // several at one point, unsoftened
    });
    const auto only = [](std::size_t massive) {
        return cloud(
            3000, [=](Body<3>& body, std::size_t i, Random&) { body.mass = i < massive ? 1 : 0; });
    };
    for_all_variants([&](const Variant& variant) {
        check_matches(variant, {mixed});
        CHECK(check_matches(variant, {only(0)}).interactions.total() == 0);
        CHECK(check_matches(variant, {only(2)}).interactions.total() <= 2 * 3000 + 100);
        const Outcome planets = check_matches(variant, {only(9)});
        if (variant.name == "auto") CHECK(planets.interactions.total() == 9 * 2999);
    });
}

TEST_CASE("the bits are the same on any executor") {
    for_all_variants([](const Variant& variant) {
        Trial trial{.bodies = cloud(variant.is_exact               ? 3000
                                    : variant.tolerance < 1e-3     ? 6000
                                    : variant.name == "barnes-hut" ? 40'000
                                                                   : 12'000,
                                    [](Body<3>& body, std::size_t i, Random&) {
                                        if (i % 10 == 0) body.mass = 0;
                                    }),
                    .softening = Plummer{0.01},
                    .executor = Serial{}};
        const Outcome serial = evaluate(variant, trial);
        for (const Executor& executor : other_executors()) {
            trial.executor = executor;
            const Outcome other = evaluate(variant, trial);
            CHECK((other.acceleration == serial.acceleration));
            CHECK((other.potential == serial.potential));
            CHECK(other.interactions.total() == serial.interactions.total());
        }
    });
}

TEST_CASE("property: units that differ by powers of two give the same digits") {
    for_all_variants([](const Variant& variant) {
        check_property(
            [&](std::uint32_t seed) {
                const auto count = *rc::gen::inRange<std::size_t>(2, 600);
                const double length = std::ldexp(1.0, *rc::gen::inRange(-20, 20));
                const double mass = std::ldexp(1.0, *rc::gen::inRange(-20, 20));
                const auto in_units = [&](double l, double m) {
                    return evaluate(variant, {cloud(
                                                  count,
                                                  [=](Body<3>& body, std::size_t, Random&) {
                                                      body.position *= l;
                                                      body.mass *= m;
                                                  },
                                                  seed),
                                              Plummer{0.01 * l}});
                };
                const Outcome plain = in_units(1, 1);
                const Outcome scaled = in_units(length, mass);
                for (std::size_t i = 0; i < count; ++i)
                    RC_ASSERT(
                        (scaled.acceleration[i] * square(length) / mass - plain.acceleration[i])
                            .norm() <= 1e-12 * plain.acceleration[i].norm());
            },
            15);
    });
}

TEST_CASE("property: random clouds with random softening match the reference") {
    for_all_variants([](const Variant& variant) {
        check_property(
            [&](std::uint32_t seed) {
                const auto count = *rc::gen::inRange<std::size_t>(0, 500);
                const double length = std::pow(10.0, *rc::gen::inRange(-6, 2));
                check_matches(variant,
                              {cloud(count, give_sizes, seed), all_softenings(length)[seed % 3]});
            },
            15);
    });
}

TEST_SUITE_END();
