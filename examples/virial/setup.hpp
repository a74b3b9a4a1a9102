#pragma once

#include "engine.hpp"
#include "options.hpp"

#include <memory>

namespace cli {

/// Loads the input, and settles what the options leave open. Notable choices go to standard error.
Setup load(const Options& options);

std::unique_ptr<Engine> start_engine(Setup setup);

} // namespace cli
