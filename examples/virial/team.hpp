#pragma once

// The processes of a run: one in alone.cpp, or the ranks of virial-mpi. All run the same commands,
// each on its part of the bodies, and all make these calls together.

#include "presets.hpp"

#include <virial/io/snapshot.hpp>

namespace cli::team {

extern const char* const program;
/// What of the help does not apply to it.
extern const char* const limits;

/// Only the first process writes the files that are not of bodies.
bool leads();

double total(double own);
double largest(double own);
inline bool any(bool holds) { return largest(holds ? 1 : 0) > 0; }

/// This process's part of the input.
virial::Snapshot read(const Options& options);
Preset make(const Options& options, std::optional<double> G, std::optional<virial::Units> units);

} // namespace cli::team
