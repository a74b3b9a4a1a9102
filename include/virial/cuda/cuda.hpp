#pragma once

// The component virial::cuda, for `Gravity` and `Simulation`. Compile it with nvcc.

#include <virial/cuda/dynamics.hpp>
#include <virial/cuda/solvers.hpp>
#include <virial/simulation.hpp>
