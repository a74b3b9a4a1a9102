#pragma once

#include "engine.hpp"

#include <virial/io/write_text.hpp>
#include <virial/suggested_step.hpp>

#include <algorithm>
#include <chrono>
#include <limits>
#include <utility>

namespace cli {

template <int Dim>
virial::Diagnostics<3> in_space(const virial::Diagnostics<Dim>& sums) {
    if constexpr (Dim == 3) {
        return sums;
    } else {
        const auto lift = [](const virial::Vector<2>& v) {
            return virial::Vector<3>{v.x(), v.y(), 0};
        };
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

/// What does not depend on where a simulation's bodies are.
template <class Sim>
    requires virial::Dimension<Sim::dimension>
class EngineOver : public Engine {
public:
    explicit EngineOver(Sim sim) : sim_(std::move(sim)) {}

    [[nodiscard]] double time() const override { return sim_.time(); }
    [[nodiscard]] std::uint64_t steps() const override { return sim_.steps(); }

    virial::Diagnostics<3> diagnostics(bool exact) override {
        return in_space(exact ? sim_.diagnostics() : sim_.estimated_diagnostics());
    }

    [[nodiscard]] virial::Bodies<3> bodies() const override {
        return virial::with_dimension<3>(virial::Bodies<Sim::dimension>{sim_.bodies()});
    }

    [[nodiscard]] double dt() const override { return sim_.settings().dt; }

    void set_dt(double dt) override {
        auto settings = sim_.settings();
        settings.dt = dt;
        sim_.set_settings(settings);
    }

    std::optional<double> suggested_step(double accuracy) override {
        return virial::suggested_step(sim_, accuracy);
    }

    bool advance(double end, std::uint64_t steps, const Respond& /*respond*/) override {
        sim_.advance_to(end, sim_.steps() + steps, [](const auto& /*sim*/) { return false; });
        return true;
    }

    Timing forces(bool with_potential, int repeat, const std::filesystem::path& output) override {
        constexpr int Dim = Sim::dimension;
        using Real = typename Sim::Scalar;
        virial::VectorColumn<Dim, Real> acceleration;
        virial::Column<Real> potential;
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

        std::vector<virial::NamedColumn<Real>> columns;
        columns.reserve(Dim + 1);
        for (int k = 0; k < Dim; ++k)
            columns.push_back({std::string{"a"} + virial::axis_name[k], acceleration[k].view()});
        if (with_potential) columns.push_back({"potential", potential.view()});
        if (!output.empty()) write_columns(output, sim_.bodies(), columns);
        return {best, sim_.interactions()};
    }

protected:
    /// Gives a simulation from a checkpoint what that does not hold.
    static void prepare(Sim& sim, const Setup& setup) {
        auto settings = sim.settings();
        settings.executor = setup.executor;
        sim.set_settings(settings);
        for (const AnyField& field : setup.fields) add_field(sim, field);
    }

    Sim sim_;
};

/// Makes the `Concrete<Dim, Softening, Real>` that a setup asks for.
template <int Dim, template <int, class, class> class Concrete>
std::unique_ptr<Engine> engine_for(Setup setup) {
    return with_kernel(setup, [&]<virial::SofteningPolicy Softening>() -> std::unique_ptr<Engine> {
        if (setup.in_float)
            return std::make_unique<Concrete<Dim, Softening, float>>(std::move(setup));
        return std::make_unique<Concrete<Dim, Softening, double>>(std::move(setup));
    });
}

} // namespace cli
