#pragma once

// The component virial::mpi, with the rest of the library.

#include <virial/mpi/checkpoint.hpp>
#include <virial/mpi/distributed.hpp>
#include <virial/mpi/generate.hpp>
#include <virial/mpi/snapshots.hpp>
#include <virial/virial.hpp>
