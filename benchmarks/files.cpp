// Files against a plain copy of the same bytes, models, and events.
#include "compiled/solvers.hpp"

#include <virial/io/hdf5.hpp>
#include <virial/virial.hpp>

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <functional>
#include <string>

#if defined(__GLIBC__)
#include <malloc.h>
#endif

namespace {

using namespace virial;
namespace fs = std::filesystem;

double best_of(
    int rounds, const std::function<void()>& work, const std::function<void()>& before = [] {}) {
    double best = 1e30;
    for (int round = 0; round < rounds; ++round) {
        before();
        const auto start = std::chrono::steady_clock::now();
        work();
        best = std::min(
            best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    return best;
}

/// All files are new and stay in the system's cache. A checkpoint waits for the disk, and so does
/// its copy.
void file(benchmark::State& state, const std::string& extension) {
    using Sim = Simulation<3, Direct, Verlet>;
    const Sim sim{merger({.galaxy = {.count = static_cast<std::size_t>(state.range(0))}}),
                  {.dt = 1}};
    const fs::path path = fs::temp_directory_path() / ("virial-benchmark." + extension);
    const fs::path copy = path.string() + ".copy";
    const int rounds = state.range(0) > 1'000'000 ? 2 : 7;
    for ([[maybe_unused]] auto iteration : state) {
        const double write = best_of(
            rounds,
            [&] {
                if (extension == "ckpt") save_checkpoint(path, sim);
                else if (extension == "hdf5") write_hdf5(path, sim.bodies());
                else write_snapshot(path, sim.bodies());
            },
            [&] { fs::remove(path); });
        const double read = best_of(rounds, [&] {
            if (extension == "ckpt") load_checkpoint<Sim>(path);
            else if (extension == "hdf5") read_hdf5(path);
            else read_snapshot(path);
        });
        const double plain =
            best_of(rounds, [&] { fs::copy_file(path, copy); }, [&] { fs::remove(copy); });
        const double lasting = extension != "ckpt" ? plain
                                                   : best_of(
                                                         rounds,
                                                         [&] {
                                                             fs::copy_file(path, copy);
                                                             detail::make_durable(copy);
                                                         },
                                                         [&] { fs::remove(copy); });
        const double megabytes = static_cast<double>(fs::file_size(path)) / 1e6;
        state.counters["read_MB_s"] = megabytes / read;
        state.counters["write_MB_s"] = megabytes / write;
        state.counters["read_over_copy"] = read / plain;
        state.counters["write_over_copy"] = write / lasting;
    }
    fs::remove(path);
    fs::remove(copy);
}

void model(benchmark::State& state, const std::function<Bodies<3>(std::size_t)>& make) {
    for ([[maybe_unused]] auto iteration : state)
        benchmark::DoNotOptimize(make(static_cast<std::size_t>(state.range(0))));
}

/// The time that looking for all three kinds adds to a step, for each body.
void events(benchmark::State& state) {
    Bodies<3> bodies = plummer_sphere({.count = static_cast<std::size_t>(state.range(0))});
    bodies.set(0, {.mass = 1e-6, .radius = 1e-6});
    Simulation<3, Fmm, Verlet> sim{bodies,
                                   {.dt = 1.0 / 1024, .softening = {0.01}, .executor = Serial{}}};
    Events watch{sim, {.collisions = true, .encounter_distance = 1e-4, .escape_distance = 50}};
    for ([[maybe_unused]] auto iteration : state) {
        const double plain = best_of(3, [&] { sim.step(); });
        const double watched = best_of(3, [&] {
            watch.advance_to(1, [](const Event& /*event*/) { return Response::proceed; }, 1);
        });
        state.counters["ns_per_body"] =
            1e9 * (watched - plain) / static_cast<double>(bodies.size());
        state.counters["over_plain"] = watched / plain;
    }
}
BENCHMARK(events)->Arg(10'000)->Arg(100'000)->Arg(1'000'000)->Iterations(1);

} // namespace

int main(int argc, char** argv) {
#if defined(__GLIBC__)
    // Each round gets untouched memory, as a program that reads one file does.
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
#endif
    const auto add = [](const std::string& name, const auto& work, const auto& argument) {
        benchmark::RegisterBenchmark(name.c_str(), work, argument)
            ->Arg(1'000'000)
            ->Arg(10'000'000)
            ->Iterations(1)
            ->Unit(benchmark::kSecond);
    };
    for (const std::string extension : {"csv", "gadget", "tipsy", "hdf5", "ckpt"})
        add("file/" + extension, file, extension);
    add("model/plummer", model, [](std::size_t count) { return plummer_sphere({.count = count}); });
    add("model/hernquist", model,
        [](std::size_t count) { return hernquist_sphere({.count = count}); });
    add("model/king", model, [](std::size_t count) { return king_sphere({.count = count}); });
    add("model/galaxy", model, [](std::size_t count) { return galaxy({.count = count}); });
    add("model/merger", model,
        [](std::size_t count) { return merger({.galaxy = {.count = count}}); });
    benchmark::Initialize(&argc, argv);
    benchmark::RunSpecifiedBenchmarks();
}
