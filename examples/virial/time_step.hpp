#pragma once

#include "engine.hpp"
#include "options.hpp"

namespace cli {

/// Gives a run its time step if the options do not, and says which.
void choose_step(Engine& engine, const Options& options, bool softened, double G);

} // namespace cli
