// Compiled once for each VIRIAL_DIM.
#include "compiled/zones.hpp"

#include "compiled/solvers.hpp"

VIRIAL_SOLVERS(, VIRIAL_DIM, virial::Plummer);
VIRIAL_SOLVERS(, VIRIAL_DIM, virial::RadiusPlummer);
VIRIAL_SOLVERS(, VIRIAL_DIM, virial::Spline);
