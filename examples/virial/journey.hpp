#pragma once

#include "engine.hpp"
#include "plan.hpp"

#include <string>

namespace cli {

/// Takes a run to `plan.until`, and writes what the plan asks for on the way. A run that is `fresh`
/// also records its start. `checkpoint` may be empty.
Report travel(Engine& engine, Plan plan, const std::string& checkpoint, bool fresh);

} // namespace cli
