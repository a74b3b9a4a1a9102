// A few steps over MPI. It prints what the ranks counted in a step, as one JSON object.
#include "compiled/solvers.hpp"

#include <virial/mpi/mpi.hpp>

#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <string>

using namespace virial;

namespace {

constexpr int warm_steps = 9; // Past the second migration.

double mean(const std::vector<double>& all) {
    return std::accumulate(all.begin(), all.end(), 0.0) / static_cast<double>(all.size());
}

/// The mean seconds of a step. Eight are a whole interval between migrations.
double time_steps(auto& sim, int steps) {
    const auto start = std::chrono::steady_clock::now();
    sim.step(steps);
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / steps;
}

} // namespace

int main(int argc, char** argv) {
    const mpi::Session session;
    if (argc != 5)
        return std::fputs("usage: bench_ranks BODIES plummer|merger TOLERANCE plain|ranks\n",
                          stderr),
               2;
    const std::size_t count = std::stoul(argv[1]);
    const std::string_view model = argv[2];
    const Fmm fmm{std::stod(argv[3])};
    Bodies<3> bodies = mpi::generate(count, 1, [&](std::size_t some, std::uint64_t seed) {
        return model == "plummer" ? plummer_sphere({some, seed})
                                  : merger({.galaxy = {.count = some, .seed = seed}});
    });
    const double softening = model == "plummer" ? 0.005 : 0.05;
    if (std::string_view{argv[4]} == "plain") {
        Simulation<3, Fmm, Verlet> sim{
            std::move(bodies),
            {.dt = softening / 4, .softening = {softening}, .solver = fmm, .executor = Serial{}}};
        sim.step();
        std::printf("{\"seconds\": %g}\n", time_steps(sim, 8));
        return 0;
    }

    std::uint64_t bytes = 0;
    Simulation<3, mpi::Distributed<Fmm>, Verlet> sim{
        std::move(bodies),
        {.dt = softening / 4,
         .softening = {softening},
         .solver = {.local = fmm, .bytes_sent = &bytes},
         .executor = Serial{}}};
    sim.step(warm_steps);
    bytes = 0;
    const detail::Team team{MPI_COMM_WORLD};
    double seconds = 0;
    double imbalance = 0;
    for (int step = 0; step < 8; ++step) {
        seconds += time_steps(sim, 1) / 8;
        const auto work = team.gather(static_cast<double>(sim.interactions().total()));
        imbalance += (std::ranges::max(work) / mean(work) - 1) / 8;
    }

    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    std::string line = detail::join("{\"seconds\": ", seconds, ", \"imbalance\": ", imbalance);
    for (const auto& [name, value] : {std::pair{"bytes", static_cast<double>(bytes) / 8},

                                      {"memory", 1024 * static_cast<double>(usage.ru_maxrss)}}) {
        const std::vector<double> all = team.gather(value);
        line += detail::join(", \"", name, "\": ", mean(all), ", \"most_", name,
                             "\": ", *std::ranges::max_element(all));
    }
    if (team.rank() == 0) std::printf("%s}\n", line.c_str());
}
