#pragma once

#include "virial/options.hpp"
#include "virial/report.hpp"

namespace view {

/// Shows the input until the user quits or the frames are done, and reports the last state.
cli::Report show(const cli::Options& options);

} // namespace view
