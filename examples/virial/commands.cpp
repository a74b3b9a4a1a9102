#include "commands.hpp"

#include "engine.hpp"

#include <virial/io/file.hpp>

#include <filesystem>
#include <utility>

namespace cli {

Report describe(const Setup& setup) {
    return {{"bodies", setup.bodies.size()},
            {"dimensions", setup.dim},
            {"G", setup.G},
            {"kernel", setup.kernel},
            {"solver", setup.solver.name()}};
}

bool use_exact_energy(const Options& options, const Setup& setup, std::size_t most_bodies) {
    if (options.energy != "auto") return options.energy == "exact";
    std::size_t massive = 0;
    for (std::size_t i = 0; i < setup.bodies.size(); ++i) massive += setup.bodies.masses()[i] > 0;
    if (massive <= most_bodies || setup.solver.get_if<virial::Direct>() != nullptr) return true;
    note("with over ", most_bodies,
         " bodies, the energy is the solver's estimate (--energy exact sums all pairs)");
    return false;
}

void require_writable(const std::string& path) {
    if (path.empty()) return;
    const std::string extension = std::filesystem::path{path}.extension().string();
    for (const char* other : {".hdf5", ".h5", ".tipsy", ".gadget", ".json", ".npy", ".xlsx"})
        if (extension == other)
            virial::fail("cannot write ", path, ": the only output format is CSV");
    if (!std::filesystem::is_other(path)) const virial::FileReplacement trial{path};
}

Report forces(const Options& options) {
    require_writable(options.output);
    if (std::error_code error; std::filesystem::equivalent(options.input, options.output, error))
        virial::fail("--output would replace the input, ", options.input, ", with its forces");
    Setup setup = load(options);
    Report report = describe(setup);
    const Timing timing =
        start_engine(std::move(setup))->forces(options.potential, options.repeat, options.output);
    report["body_interactions"] = timing.interactions.bodies;
    report["cell_interactions"] = timing.interactions.cells;
    report["seconds"] = timing.seconds;
    return report;
}

Report info(const Options& options) {
    Setup setup = load(options);
    Report report = describe(setup);
    const bool exact = use_exact_energy(options, setup, 100'000);
    const int dim = setup.dim;
    const auto sums = start_engine(std::move(setup))->diagnostics(exact);
    const auto list = [dim](const virial::Vector<3>& v) {
        return std::vector<double>(v.data(), v.data() + dim);
    };
    report["total_mass"] = sums.total_mass;
    report["centre_of_mass"] = list(sums.centre_of_mass);
    report["centre_of_mass_velocity"] = list(sums.centre_of_mass_velocity);
    report["momentum"] = list(sums.momentum);
    report["angular_momentum"] =
        dim == 2 ? Report(sums.angular_momentum.z()) : Report(list(sums.angular_momentum));
    report["kinetic_energy"] = sums.kinetic_energy;
    report["potential_energy"] = sums.potential_energy;
    report["energy"] = sums.energy();
    report["energy_method"] = exact ? "exact" : "estimate";
    report["virial_ratio"] = sums.virial_ratio();
    return report;
}

Report convert(const Options& options) {
    require_writable(options.output);
    Setup setup = load(options);
    Report report{{"bodies", setup.bodies.size()}, {"dimensions", setup.dim}};
    if (setup.G != 1) note("CSV does not hold G; read the file with --G ", setup.G);
    start_engine(std::move(setup))->write(options.output);
    return report;
}

} // namespace cli
