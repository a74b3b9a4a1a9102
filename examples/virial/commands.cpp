#include "commands.hpp"

#include "engine.hpp"
#include "files.hpp"
#include "team.hpp"

#include <virial/diagnostics/profile.hpp>
#include <virial/io/file.hpp>

#include <algorithm>
#include <utility>
#include <vector>

namespace cli {

namespace {

void write_profile(const std::string& path, const std::vector<virial::Shell>& shells) {
    virial::FileReplacement file{path};
    file.write("inner,outer,bodies,mass,density\n");
    for (const virial::Shell& shell : shells)
        file.write(virial::detail::join(shell.inner, ",", shell.outer, ",", shell.count, ",",
                                        shell.mass, ",", shell.density, "\n"));
    file.commit();
}

/// Refuses a table that would replace the input, or that is named as a file of bodies.
void require_table(const std::string& path, const char* option, const Options& options) {
    if (same_file(path, options.input))
        virial::fail(option, " would replace the input, ", options.input);
    if (choose_format({}, path) != virial::Format::text)
        virial::fail("cannot write ", path, ": ", option, " is CSV here");
    require_writable(path);
}

} // namespace

Report description(std::size_t bodies, int dim, double G, std::string_view kernel,
                   std::string_view solver) {
    return {
        {"bodies", bodies}, {"dimensions", dim}, {"G", G}, {"kernel", kernel}, {"solver", solver}};
}

bool use_exact_energy(const Options& options, const Setup& setup, std::size_t most_bodies) {
    if (options.energy != "auto") return options.energy == "exact";
    std::size_t massive = 0;
    for (std::size_t i = 0; i < setup.bodies.size(); ++i) massive += setup.bodies.masses()[i] > 0;
    if (team::total(static_cast<double>(massive)) <= static_cast<double>(most_bodies) ||
        setup.solver.get_if<virial::Direct>() != nullptr)
        return true;
    note("with over ", most_bodies,
         " bodies, the energy is the solver's estimate (--energy exact sums all pairs)");
    return false;
}

namespace {

Report forces(const Options& options) {
    require_table(options.output, "--output", options);
    if (!options.fields.empty())
        virial::fail("forces gives the bodies' own gravity, so --field does not apply");
    const auto engine = start_engine(load(options));
    Report report = engine->describe();
    const Timing timing = engine->forces(options.potential, options.repeat, options.output);
    const auto all = [](std::uint64_t own) {
        return static_cast<std::uint64_t>(team::total(static_cast<double>(own)));
    };
    report["body_interactions"] = all(timing.interactions.bodies);
    report["cell_interactions"] = all(timing.interactions.cells);
    report["seconds"] = timing.seconds;
    return report;
}

Report info(const Options& options) {
    using namespace virial;
    require_table(options.profile, "--profile", options);
    Setup setup = load(options);
    if (!options.component.empty())
        setup.bodies =
            select(std::move(setup.bodies),
                   static_cast<Component>(std::ranges::find(component_names, options.component) -
                                          component_names.begin()));
    const bool exact = use_exact_energy(options, setup, 100'000);
    const int dim = setup.dim;
    const bool has_fields = !setup.fields.empty();
    const auto engine = start_engine(std::move(setup));
    const auto sums = engine->diagnostics(exact);
    const Bodies<3> bodies = engine->bodies();
    if (!options.profile.empty())
        write_profile(options.profile, dim == 2 ? density_profile(with_dimension<2>(bodies))
                                                : density_profile(bodies));

    Report report = engine->describe();
    for (std::size_t type = 0; type < component_names.size(); ++type)
        if (const auto count =
                std::ranges::count(bodies.components(), static_cast<Component>(type)))
            report[std::string{component_names[type]} + "_bodies"] = count;
    report["time"] = engine->time();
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
    if (has_fields) report["field_energy"] = sums.extra_energy;
    report["energy"] = sums.energy();
    report["energy_method"] = exact ? "exact" : "estimate";
    report["virial_ratio"] = sums.virial_ratio();
    const Vector<3> centre = density_centre(bodies);
    report["density_centre"] = list(centre);
    report["radii_10_50_90"] = lagrangian_radii(bodies, {0.1, 0.5, 0.9}, centre);
    return report;
}

Report convert(const Options& options) {
    choose_format(options.format, options.output);
    require_writable(options.output);
    const Setup setup = load(options);
    const virial::WriteOptions writing = writing_for(setup, options);
    write_bodies(options.output, setup.bodies, setup.dim, writing);
    note_losses(*writing.format, setup.bodies, setup.G);
    if (writing.format == virial::Format::text && setup.start != 0)
        note("csv does not hold the time; run the file with --start ", setup.start);
    return {{"bodies", setup.bodies.size()}, {"dimensions", setup.dim}};
}

} // namespace

Report carry_out(const Options& options) {
    const std::string& name = options.command;
    return (name == "run"      ? run
            : name == "resume" ? resume
            : name == "forces" ? forces
            : name == "info"   ? info
                               : convert)(options);
}

} // namespace cli
