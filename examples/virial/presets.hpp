#pragma once

#include "options.hpp"

#include <virial/io/snapshot.hpp>

namespace cli {

struct Preset {
    virial::Snapshot snapshot;
    std::optional<double> softening; ///< For a model that is not meant to run without.
};

/// `G` and `units` are those of the options, if any.
Preset make_preset(const Options& options, std::optional<double> G,
                   std::optional<virial::Units> units);

/// Refuses the settings of presets.
void require_no_shape(const Options& options);

} // namespace cli
