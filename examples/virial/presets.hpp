#pragma once

#include "options.hpp"

#include <virial/io/snapshot.hpp>

namespace cli {

struct Preset {
    virial::Snapshot snapshot;
    std::optional<double> softening; ///< Unless the options give another.
    std::string kernel{};
};

/// `G` and `units` are those of the options, if any.
Preset make_preset(const Options& options, std::optional<double> G,
                   std::optional<virial::Units> units);

/// Refuses the settings of presets.
void require_no_shape(const Options& options, const char* remark = "");

} // namespace cli
