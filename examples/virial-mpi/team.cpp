#include "virial/team.hpp"

#include "virial/files.hpp"

#include <virial/mpi/generate.hpp>
#include <virial/mpi/snapshots.hpp>
#if defined(VIRIAL_WITH_HDF5)
#include <virial/mpi/hdf5.hpp>
#endif

#include <algorithm>

namespace cli::team {

using namespace virial;

const char* const program = "virial-mpi";
const char* const limits =
    "Over MPI, the solver is fmm or barnes-hut, all bodies share one fixed step, and output is "
    "Gadget or HDF5.\nThere are no events and no relativity.";

bool leads() { return mpi::rank() == 0; }
double total(double own) { return detail::Team{MPI_COMM_WORLD}.total(own); }
double largest(double own) { return std::ranges::max(detail::Team{MPI_COMM_WORLD}.gather(own)); }

Snapshot read(const Options& options) {
    if (format_by_content(options.input) == Format::hdf5) {
        choose_format("hdf5", options.input);
#if defined(VIRIAL_WITH_HDF5)
        return mpi::read_hdf5(options.input);
#endif
    }
    return mpi::read_snapshot(options.input, {options.columns});
}

Preset make(const Options& options, std::optional<double> G, std::optional<Units> units) {
    Options draw = options;
    const bool is_large = options.count > mpi::draw_size;
    if (is_large && options.input == "preset:cold-disc")
        fail("preset:cold-disc has one central body, so it cannot be drawn in parts; convert it to "
             "a file with virial");
    if (is_large) draw.count = 100;
    Preset preset = make_preset(draw, G, units);
    if (is_large)
        preset.snapshot.bodies = mpi::generate(
            *options.count, options.seed.value_or(1), [&](std::size_t count, std::uint64_t seed) {
                draw.count = count;
                draw.seed = seed;
                return make_preset(draw, G, units).snapshot.bodies;
            });
    else if (!leads()) preset.snapshot.bodies = {};
    return preset;
}

} // namespace cli::team
