#pragma once

// Each feature against a yardstick of what its work needs at least, on one thread.

#include "compiled/solvers.hpp"

#include <virial/virial.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <functional>
#include <string>

namespace sweep {

inline constexpr std::size_t small = 1000;
inline constexpr std::size_t medium = 100'000;
inline constexpr std::size_t large = 10'000'000;

struct Times {
    double own;
    double least;
};

/// Prints a row of the table, for 10 bodies, and a hundred times as many up to `most`.
void row(const std::string& feature, const char* yardstick, std::size_t most,
         const std::function<Times(std::size_t)>& measure);

/// Keeps the compiler from dropping a result.
void keep(const auto& value) { __asm__ volatile("" : : "r"(&value) : "memory"); }

/// The best mean of several batches. A call that takes over a second runs twice.
double seconds(const auto& call) {
    double best = 1e30;
    double total = 0;
    for (std::size_t batch = 1, round = 0; round < 2 || total < 0.1; ++round) {
        const auto start = std::chrono::steady_clock::now();
        for (std::size_t i = 0; i < batch; ++i) call();
        const double took =
            std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
        best = std::min(best, took / static_cast<double>(batch));
        total += took;
        if (took < 1e-3) batch *= 2;
    }
    return best;
}

/// A concentrated King sphere with unequal masses and sizes, on which nothing was tuned.
const virial::Bodies<3>& cluster(std::size_t count);
/// The solar system, filled up with asteroids as tracers.
const virial::Bodies<3>& planets(std::size_t count);

inline constexpr double softening = 2e-4;

void forces();
void steps();
void bodies();

} // namespace sweep
