#pragma once

#include "engine.hpp"
#include "options.hpp"
#include "report.hpp"

#include <cstddef>

namespace cli {

Report run(const Options& options);
Report forces(const Options& options);
Report info(const Options& options);
Report convert(const Options& options);

/// The start of a report: what is computed, and how.
Report describe(const Setup& setup);

/// Whether to sum the potential energy over all pairs. If not, it says so.
bool use_exact_energy(const Options& options, const Setup& setup, std::size_t most_bodies);

/// Refuses at once an output that could not be written at the end.
void require_writable(const std::string& path);

} // namespace cli
