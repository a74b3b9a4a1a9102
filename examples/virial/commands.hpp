#pragma once

#include "engine.hpp"
#include "options.hpp"
#include "report.hpp"

#include <cstddef>

namespace cli {

Report run(const Options& options);
Report resume(const Options& options);
Report forces(const Options& options);
Report info(const Options& options);
Report convert(const Options& options);

/// Whether to sum the potential energy over all pairs. If not, it says so.
bool use_exact_energy(const Options& options, const Setup& setup, std::size_t most_bodies);

} // namespace cli
