// Compiled once for each VIRIAL_DIM and VIRIAL_SOFTENING.
#include "compiled/zones.hpp"

#include "compiled/solvers.hpp"

VIRIAL_SOLVERS(, VIRIAL_DIM, VIRIAL_SOFTENING);
