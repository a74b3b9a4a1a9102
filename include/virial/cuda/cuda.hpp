#pragma once

// The component virial::cuda, with the rest of the library. Compile it with nvcc.

#include <virial/cuda/dynamics.hpp>
#include <virial/cuda/solvers.hpp>
#include <virial/virial.hpp>
