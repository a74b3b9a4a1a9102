#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include "compiled/solvers.hpp"

#include <virial/integrators/verlet.hpp>
#include <virial/models/spheres.hpp>
#include <virial/parallel/tbb.hpp>
#include <virial/simulation.hpp>

#include <doctest/doctest.h>

#include <atomic>

using namespace virial;

TEST_CASE("oneTBB gives the bits of one thread, and keeps to its arena") {
    const auto after = [](const Executor& executor) {
        Simulation<3, Fmm, Verlet> sim{plummer_sphere({.count = 20'000}),
                                       {.dt = 0.01, .softening = {0.01}, .executor = executor}};
        sim.step(2);
        return sim.bodies();
    };
    tbb::task_arena arena{3};
    CHECK((after(OneTbb{}) == after(Serial{})));
    CHECK((after(OneTbb{&arena}) == after(Serial{})));
    std::atomic<int> inside{0};
    Executor{OneTbb{&arena}}.for_each(
        100, [&](std::size_t /*i*/) { inside += tbb::this_task_arena::max_concurrency() == 3; });
    CHECK(inside == 100);
}
