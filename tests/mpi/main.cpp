// Every rank runs every test. The first reports all, and the others only their failures.
#define DOCTEST_CONFIG_IMPLEMENT
#include <virial/mpi/team.hpp>

#include <doctest/doctest.h>

int main(int argc, char** argv) {
    const virial::mpi::Session session;
    doctest::Context context{argc, argv};
    context.setOption("minimal", virial::mpi::rank() > 0);
    return context.run();
}
