#pragma once

#include "engine.hpp"
#include "options.hpp"
#include "report.hpp"

#include <cstddef>

namespace cli {

Report run(const Options& options);
Report resume(const Options& options);

/// Whichever command the options name.
Report carry_out(const Options& options);

/// Whether to sum the potential energy over all pairs. If not, it says so.
bool use_exact_energy(const Options& options, const Setup& setup, std::size_t most_bodies);

} // namespace cli
