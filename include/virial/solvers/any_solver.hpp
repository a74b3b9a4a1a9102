#pragma once

#include <virial/solvers/automatic.hpp>
#include <virial/solvers/barnes_hut.hpp>
#include <virial/solvers/choice.hpp>
#include <virial/solvers/direct.hpp>
#include <virial/solvers/fmm.hpp>

namespace virial::inline VIRIAL_ISA {

/// Any of the library's solvers for one CPU.
using AnySolver = SolverChoice<Automatic, Direct, BarnesHut, Fmm>;

} // namespace virial::inline VIRIAL_ISA
