// Compiled with -fno-exceptions -fno-rtti. It passes if the handler gets the message.
#include <cstdio>
#include <cstdlib>

#define VIRIAL_ERROR_HANDLER(message) (std::printf("handled: %s\n", message), std::exit(0))

#include <virial/virial.hpp>

int main() {
    virial::Simulation<3, virial::Direct, virial::AnyIntegrator> sim{virial::figure_eight(),
                                                                     {.dt = 0.1}};
    sim.advance_to(1);
    sim.add({.mass = -1});
    return 1;
}
