#pragma once

#include <virial/simd/dispatch.hpp>

#include <cstddef>

struct Outcome {
    const char* instruction_set;
    double energy_drift;
    double seconds; ///< Of the fastest step.
};

/// cluster.cpp defines it once for each instruction set.
template <class Architecture>
Outcome run_cluster(virial::CompiledFor<Architecture> target, std::size_t count);
