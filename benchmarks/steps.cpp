// Whole steps of few bodies, the exact energy, and what a long run conserves.
#include "compiled/solvers.hpp"

#include <virial/virial.hpp>

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cmath>

namespace {

using namespace virial;

/// A star and light planets on circular orbits. report.py gives REBOUND the same.
Simulation<3, Direct, Verlet> planets(std::int64_t count) {
    Bodies<3> bodies{{.mass = 1}};
    for (std::int64_t i = 1; i < count; ++i) {
        const auto angle = static_cast<double>(i);
        const double r = 1 + angle / 2;
        bodies.add({1e-5, r * Vector<3>{std::cos(angle), std::sin(angle), 0},
                    Vector<3>{-std::sin(angle), std::cos(angle), 0} / std::sqrt(r)});
    }
    return {bodies, {.dt = 1e-3}};
}

void verlet_step(benchmark::State& state) {
    auto sim = planets(state.range(0));
    constexpr int batch = 1000;
    while (state.KeepRunningBatch(batch)) sim.step(batch);
}
BENCHMARK(verlet_step)->Arg(5)->Arg(10)->Arg(16)->MinTime(0.05);

void verlet_step_singly(benchmark::State& state) {
    auto sim = planets(state.range(0));
    for ([[maybe_unused]] auto iteration : state) sim.step();
}
BENCHMARK(verlet_step_singly)->Arg(5)->Arg(16)->MinTime(0.05);

template <SummationPolicy Summation>
void exact_energy(benchmark::State& state) {
    const Bodies<3> bodies = plummer_sphere({.count = 8192});
    for ([[maybe_unused]] auto iteration : state)
        benchmark::DoNotOptimize(potential_energy<Summation>(bodies, 1, Plummer{0.01}, Serial{}));
}
BENCHMARK(exact_energy<Neumaier>)->MinTime(0.1);
BENCHMARK(exact_energy<Naive>)->MinTime(0.1);

/// A Plummer sphere of 5,000 bodies, over 1,000 steps.
void drift(benchmark::State& state, const AnySolver& solver) {
    Simulation<3, AnySolver, Verlet> sim{plummer_sphere({.count = 5000}),
                                         {.dt = 1.0 / 128, .softening = {0.05}, .solver = solver}};
    const Diagnostics<3> before = sim.diagnostics();
    for ([[maybe_unused]] auto iteration : state) sim.step(1000);
    const Diagnostics<3> after = sim.diagnostics();
    state.counters["energy"] = std::abs(after.energy() / before.energy() - 1);
    state.counters["momentum"] = (after.momentum - before.momentum).norm();
}
BENCHMARK_CAPTURE(drift, direct, Direct{})->Iterations(1);
BENCHMARK_CAPTURE(drift, barnes_hut, BarnesHut{})->Iterations(1);
BENCHMARK_CAPTURE(drift, fmm, Fmm{})->Iterations(1);

/// A frame of one step against its evaluation of the forces, which take turns. Each is the best
/// of 20.
void real_time_step(benchmark::State& state) {
    const auto count = static_cast<std::size_t>(state.range(0));
    RealTime play{Simulation<3, Automatic, Verlet>{plummer_sphere({.count = count}),
                                                   {.dt = 1.0 / 128,
                                                    .softening = {0.01},
                                                    .solver = {.tolerance = 1e-2},
                                                    .executor = OpenMp{2}}}};
    const auto settings = play.simulation().settings();
    Gravity<3, Automatic> gravity{{.softening = settings.softening,
                                   .solver = settings.solver,
                                   .executor = settings.executor}};
    VectorColumn<3, double> acceleration;
    acceleration.resize(count);
    const auto keep_best = [](double& best, const auto& call) {
        const auto start = std::chrono::steady_clock::now();
        call();
        best = std::min(
            best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    };
    double step = 1e30;
    double forces = 1e30;
    for ([[maybe_unused]] auto iteration : state) {
        keep_best(step, [&] { play.frame(1.0 / 128); });
        keep_best(forces,
                  [&] { gravity.evaluate(sources_of(play.bodies()), {acceleration.view()}); });
    }
    state.counters["steps_a_second"] = 1 / step;
    state.counters["step_over_forces"] = step / forces;
}
BENCHMARK(real_time_step)
    ->Arg(10'000)
    ->Arg(50'000)
    ->Arg(100'000)
    ->Arg(200'000)
    ->Arg(1'000'000)
    ->Iterations(20);

} // namespace

BENCHMARK_MAIN();
