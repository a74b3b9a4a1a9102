#include "support/checks.hpp"
#include "support/property.hpp"

#include <virial/core/random.hpp>
#include <virial/realtime/frame_clock.hpp>
#include <virial/realtime/impacts.hpp>
#include <virial/realtime/stability.hpp>

#include <cmath>
#include <vector>

using namespace virial;
using namespace test;

TEST_SUITE_BEGIN("realtime");

TEST_CASE("every speed is kept at 15 and at 60 frames a second") {
    for (const int rate : {15, 60}) {
        FrameClock clock;
        for (int i = 0; i < 5; ++i) clock.slower();
        for (int power = -3; power <= 6; ++power, clock.faster()) {
            REQUIRE(clock.scale() == std::exp2(power));
            int steps = 0;
            for (int frame = 0; frame < rate; ++frame) steps += clock.tick(1.0 / rate);
            CHECK(std::abs(steps - 120 * std::exp2(power)) <= 1);
        }
        CHECK(clock.scale() == 64);
    }
}

TEST_CASE("a long frame is capped, and steps over the budget are dropped") {
    FrameClock clock{{.step = 1.0 / 128, .longest_frame = 0.125, .step_budget = 20}};
    CHECK(clock.tick(1e6) == 16);
    clock.faster();
    CHECK(clock.tick(5) == 20);
    CHECK(clock.tick(0) == 0);
    CHECK(clock.tick(1.25 / 256) == 1);
    CHECK(clock.fraction() == 0.25);
    check_refusal({"frame time"}, [&] { static_cast<void>(clock.tick(-1)); });
    check_refusal({"frame time"}, [&] { static_cast<void>(clock.tick(std::nan(""))); });
    check_refusal({"budget"}, [] { FrameClock{{.step_budget = 0}}; });
}

TEST_CASE("a reversal ramps through zero at 3 a second, and speed keys keep the sign") {
    FrameClock clock;
    clock.reverse();
    for (int frame = 1; frame <= 10; ++frame) {
        static_cast<void>(clock.tick(0.1));
        CHECK(clock.scale() == doctest::Approx(std::max(1 - 0.3 * frame, -1.0)));
    }
    clock.faster();
    CHECK(clock.scale() == -2);
    CHECK(clock.tick(0.1) <= -23);
}

TEST_CASE("property: the moment that is drawn is the integral of the scale") {
    check_property(
        [](std::uint32_t seed) {
            Random random{seed};
            FrameClock clock;
            double expected = -1; // In steps. Drawing lags by one.
            int at = 0;
            int last_direction = 1;
            for (int frame = 0; frame < 2000; ++frame) {
                if (random.uniform() < 0.003) clock.reverse();
                const double seconds = 0.002 * random.uniform();
                const double before = clock.scale();
                const int steps = clock.tick(seconds);
                expected += 120 * seconds * (before + clock.scale()) / 2;
                at += steps;
                if (steps != 0) last_direction = steps > 0 ? 1 : -1;
                RC_ASSERT(std::abs(at - last_direction * (1 - clock.fraction()) - expected) < 2e-3);
            }
        },
        20);
}

TEST_CASE("stability has three states") {
    using enum Stability::State;
    CHECK(Stability{-104, -100}.state() == stable);
    CHECK(Stability{-96, -100}.state() == stable);
    CHECK(Stability{-94, -100}.state() == divergent);
    CHECK(Stability{-125, -100}.state() == damping);
    CHECK(Stability{-125, -100}.retained() == 0.75);
    CHECK(Stability{-500, -100}.retained() == 0);
    CHECK(Stability{0, 0}.state() == stable);
    CHECK(Stability{1, 0}.state() == divergent);
}

TEST_CASE("a frame keeps each body's fastest impact") {
    Impacts<2> impacts;
    for (int frame = 0; frame < 2; ++frame) {
        impacts.clear(5);
        for (const double speed : {1.0, 3.0 - frame, 1.5})
            impacts.record(4, {.body = 40, .speed = speed});
        impacts.record(0, {.body = 7, .speed = 0.1});
        REQUIRE(impacts.all().size() == 2);
        CHECK(impacts.all()[0].speed == 3 - frame);
        CHECK(impacts.all()[1].body == 7);
    }
}

TEST_CASE("shockwaves grow and fade, and only the newest eight live") {
    Shockwaves<3> waves;
    std::vector<Impact<3>> impacts;
    for (BodyId id = 0; id <= 10; ++id)
        impacts.push_back({.body = id, .speed = id == 10 ? 0.2 : 1});
    waves.advance(0.1, impacts);
    waves.advance(0.6, {});
    REQUIRE(waves.all().size() == 8);
    CHECK(waves.all().front().impact.body == 2);
    CHECK(waves.all().back().impact.body == 9);
    CHECK(waves.all()[0].radius == doctest::Approx(3));
    CHECK(waves.all()[0].opacity == doctest::Approx(0.75));
    waves.advance(0.61, {});
    CHECK(waves.all().empty());

    Shockwaves<3> spaced{{.least_interval = 0.25}};
    for (int frame = 0; frame < 7; ++frame) spaced.advance(0.1, std::span{impacts}.first(1));
    CHECK(spaced.all().size() == 3);
}

TEST_SUITE_END();
