// Compiled once for each VIRIAL_DIM.
#include "engine.hpp"

#include "compiled/solvers.hpp"

#include <virial/io/checkpoint.hpp>
#include <virial/io/write_text.hpp>
#include <virial/suggested_step.hpp>

#include <algorithm>
#include <chrono>
#include <limits>
#include <utility>
#include <vector>

namespace cli {
namespace {

using namespace virial;

template <int Dim>
Diagnostics<3> in_space(const Diagnostics<Dim>& sums) {
    if constexpr (Dim == 3) {
        return sums;
    } else {
        const auto lift = [](const Vector<2>& v) { return Vector<3>{v.x(), v.y(), 0}; };
        return {{sums.total_mass,
                 lift(sums.centre_of_mass),
                 lift(sums.centre_of_mass_velocity),
                 sums.kinetic_energy,
                 lift(sums.momentum),
                 {0, 0, sums.angular_momentum}},
                sums.potential_energy,
                sums.extra_energy};
    }
}

template <int Dim, SofteningPolicy Softening, Precision Real>
class EngineOf final : public Engine {
    using Sim = AnySimulation<Dim, Softening, Real>;

public:
    explicit EngineOf(Setup setup)
        : sim_(setup.checkpoint.empty() ? simulation_of<Dim, Softening, Real>(std::move(setup))
                                        : restore(setup)) {}

    [[nodiscard]] double time() const override { return sim_.time(); }
    [[nodiscard]] std::uint64_t steps() const override { return sim_.steps(); }

    Diagnostics<3> diagnostics(bool exact) override {
        return in_space(exact ? sim_.diagnostics() : sim_.estimated_diagnostics());
    }

    [[nodiscard]] Bodies<3> bodies() const override {
        return with_dimension<3>(Bodies<Dim>{sim_.bodies()});
    }

    [[nodiscard]] Report describe() const override {
        const auto settings = sim_.settings();
        return description(sim_.bodies().size(), Dim, settings.G, Softening::name,
                           settings.solver.name());
    }
    [[nodiscard]] AnyIntegrator integrator() const override { return sim_.settings().integrator; }

    [[nodiscard]] double dt() const override { return sim_.settings().dt; }
    void set_dt(double dt) override {
        auto settings = sim_.settings();
        settings.dt = dt;
        sim_.set_settings(settings);
    }
    std::optional<double> suggested_step(double accuracy) override {
        return virial::suggested_step(sim_, accuracy);
    }

    void watch(const EventSettings& settings, double energy_lost) override {
        events_.emplace(sim_, settings, energy_lost);
    }
    bool advance(double end, std::uint64_t steps, const Respond& respond) override {
        if (events_) return events_->advance_to(end, respond, steps);
        sim_.advance_to(end, sim_.steps() + steps, [](const auto& /*sim*/) { return false; });
        return true;
    }
    void save(const std::filesystem::path& path, std::string note) const override {
        save_checkpoint(path, sim_, std::move(note));
    }
    [[nodiscard]] double energy_lost() const override {
        return events_ ? events_->energy_lost() : 0;
    }

    Timing forces(bool with_potential, int repeat, const std::filesystem::path& output) override {
        VectorColumn<Dim, Real> acceleration;
        Column<Real> potential;
        acceleration.resize(sim_.bodies().size());
        if (with_potential) potential.resize(sim_.bodies().size());

        double best = std::numeric_limits<double>::max();
        for (int i = 0; i < repeat; ++i) {
            const auto start = std::chrono::steady_clock::now();
            sim_.evaluate({acceleration.view(), potential.view()});
            best = std::min(
                best,
                std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
        }

        std::vector<NamedColumn<Real>> columns;
        columns.reserve(Dim + 1);
        for (int k = 0; k < Dim; ++k)
            columns.push_back({std::string{"a"} + axis_name[k], acceleration[k].view()});
        if (with_potential) columns.push_back({"potential", potential.view()});
        if (!output.empty()) write_columns(output, sim_.bodies(), columns);
        return {best, sim_.interactions()};
    }

private:
    static Sim restore(const Setup& setup) {
        return load_checkpoint_with<Sim>(setup.checkpoint, [&](Sim& sim) {
            auto settings = sim.settings();
            settings.executor = setup.executor;
            sim.set_settings(settings);
            for (const AnyField& field : setup.fields) add_field(sim, field);
        });
    }

    Sim sim_;
    std::optional<Events<Sim>> events_;
};

} // namespace

template <int Dim>
std::unique_ptr<Engine> make_engine(Setup setup) {
    return with_kernel(setup, [&]<SofteningPolicy Softening>() -> std::unique_ptr<Engine> {
        if (setup.in_float)
            return std::make_unique<EngineOf<Dim, Softening, float>>(std::move(setup));
        return std::make_unique<EngineOf<Dim, Softening, double>>(std::move(setup));
    });
}

template std::unique_ptr<Engine> make_engine<VIRIAL_DIM>(Setup);

} // namespace cli
