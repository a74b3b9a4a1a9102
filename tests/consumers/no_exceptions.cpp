// Compiled with -fno-exceptions -fno-rtti, and with the macros of <windows.h>. It passes if the
// handler gets the message.
#include <cstdio>
#include <cstdlib>

#define VIRIAL_ERROR_HANDLER(message) (std::printf("handled: %s\n", message), std::exit(0))

// Unlike Microsoft's, these headers cannot all bear the macros.
#include <Eigen/Core>
#include <xsimd/xsimd.hpp>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <ranges>
#include <set>
#include <span>
#include <unordered_map>
#include <variant>

#define min(a, b) (((a) < (b)) ? (a) : (b))
#define max(a, b) (((a) > (b)) ? (a) : (b))
#define near
#define far
#define small char

#include <virial/virial.hpp>

int main() {
    virial::Simulation<3, virial::Direct, virial::AnyIntegrator> sim{virial::figure_eight(),
                                                                     {.dt = 0.1}};
    sim.advance_to(1);
    sim.add({.mass = -1});
    return 1;
}
