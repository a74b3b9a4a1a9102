// Counts every allocation, so it is a program of its own.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include "compiled/solvers.hpp"

#include <virial/virial.hpp>

#include <atomic>
#include <cstdlib>
#include <new>

namespace {

std::atomic<std::size_t> allocations{0};
std::atomic<std::size_t> live_bytes{0};
constexpr std::size_t header = 64;

[[gnu::noinline]] void* take(std::size_t size) {
    auto* block =
        static_cast<char*>(std::aligned_alloc(header, virial::round_up(size + header, header)));
    if (block == nullptr) throw std::bad_alloc{};
    *reinterpret_cast<std::size_t*>(block) = size;
    ++allocations;
    live_bytes += size;
    return block + header;
}

[[gnu::noinline]] void give_back(void* memory) {
    if (memory == nullptr) return;
    char* block = static_cast<char*>(memory) - header;
    live_bytes -= *reinterpret_cast<std::size_t*>(block);
    std::free(block);
}

} // namespace

void* operator new(std::size_t size) { return take(size); }
void* operator new(std::size_t size, std::align_val_t /*unused*/) { return take(size); }
void operator delete(void* memory) noexcept { give_back(memory); }
void operator delete(void* memory, std::size_t /*unused*/) noexcept { give_back(memory); }
void operator delete(void* memory, std::align_val_t /*unused*/) noexcept { give_back(memory); }

using namespace virial;
using Sim = Simulation<3, AnySolver, AnyIntegrator>;

TEST_CASE("a warm simulation does not allocate") {
    for (const std::string& solver : AnySolver::names())
        for (const std::string integrator : {"verlet", "rk4"})
            for (const std::size_t count : {5U, 6000U}) {
                Sim sim{plummer_sphere({.count = count}),
                        {.dt = 0.01,
                         .softening = {0.05},
                         .solver = AnySolver{solver},
                         .integrator = AnyIntegrator{integrator}}};
                if (count > 5) sim.add({});
                sim.step();
                const std::size_t before = allocations;
                sim.advance_to(0.045);
                const std::size_t after = allocations;
                CHECK_MESSAGE(after == before, solver << " with " << integrator);
            }
}

TEST_CASE("a warm frame does not allocate, with the wall, impacts, trails and a reversal") {
    for (const std::size_t count : {14U, 6000U}) {
        RealTime play{Sim{plummer_sphere({.count = count}),
                          {.dt = 1.0 / 120, .softening = {0.05}, .solver = Automatic{1e-2}}},
                      {.wall = SoftWall{.radius = 1}}};
        play.frame(0.02);
        const std::size_t before = allocations;
        play.clock().reverse();
        for (int frame = 0; frame < 8; ++frame) play.frame(0.1);
        const std::size_t after = allocations;
        CHECK(after == before);
        CHECK_FALSE(play.impacts().empty());
    }
}

TEST_CASE("a simulation in double takes at most 250 bytes a body") {
    constexpr std::size_t count = 100'000;
    for (const auto& [solver, integrator] :
         {std::pair<std::string, std::string>{"barnes-hut", "verlet"},
          {"barnes-hut", "rk4"},
          {"fmm", "verlet"}}) {
        const std::size_t before = live_bytes;
        Sim sim{plummer_sphere({.count = count}),
                {.dt = 0.01, .solver = AnySolver{solver}, .integrator = AnyIntegrator{integrator}}};
        sim.step();
        const std::size_t bytes = (live_bytes - before) / count;
        MESSAGE(solver << " with " << integrator << ": " << bytes << " bytes a body");
        CHECK(bytes <= 250);
    }
}
