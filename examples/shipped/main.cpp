// A binary for other people's processors: it has three builds of cluster.cpp, and runs the best.
#include "cluster.hpp"

#include <cstdio>
#include <cstdlib>
#include <exception>

int main(int argc, char** argv) try {
    const std::size_t count = argc > 1 ? std::strtoull(argv[1], nullptr, 10) : 3000;
    const Outcome outcome =
        virial::dispatch([&](auto target) { return run_cluster(target, count); });
    std::printf("%s: energy drift %.1e, %.3g s a step\n", outcome.instruction_set,
                outcome.energy_drift, outcome.seconds);
} catch (const std::exception& error) {
    std::puts(error.what());
    return 1;
}
