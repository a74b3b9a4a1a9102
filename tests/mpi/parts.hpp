#pragma once

#include "compiled/solvers.hpp"

#include <virial/mpi/mpi.hpp>

#include <cstddef>

namespace test {

using Trees = virial::SolverChoice<virial::Fmm, virial::BarnesHut>;

inline virial::detail::Team world() { return virial::detail::Team{MPI_COMM_WORLD}; }

/// The bodies that are dealt to this rank in turn, or with `one_rank`, all to the last.
template <int Dim, class Real>
virial::Bodies<Dim, Real> part_of(virial::Bodies<Dim, Real> bodies, bool one_rank = false) {
    const std::size_t ranks = virial::mpi::ranks();
    bodies.remove_if([&, rank = virial::mpi::rank()](std::size_t i) {
        return (one_rank ? ranks - 1 : i % ranks) != rank;
    });
    return bodies;
}

} // namespace test
