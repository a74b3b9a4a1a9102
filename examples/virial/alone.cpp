#include "files.hpp"
#include "team.hpp"

namespace cli::team {

const char* const program = "virial";
const char* const limits = "";

bool leads() { return true; }
double total(double own) { return own; }
double largest(double own) { return own; }

virial::Snapshot read(const Options& options) {
    return read_bodies(options.input, options.columns);
}

Preset make(const Options& options, std::optional<double> G, std::optional<virial::Units> units) {
    return make_preset(options, G, units);
}

} // namespace cli::team
