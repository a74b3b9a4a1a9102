// Compiled once for each VIRIAL_DIM and VIRIAL_SOFTENING.
#include "engine.hpp"

#include "compiled/solvers.hpp"

#include <virial/io/write_text.hpp>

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
public:
    explicit EngineOf(Setup setup) : sim_(simulation_of<Dim, Softening, Real>(std::move(setup))) {}

    [[nodiscard]] double time() const override { return sim_.time(); }
    [[nodiscard]] std::uint64_t steps() const override { return sim_.steps(); }

    Diagnostics<3> diagnostics(bool exact) override {
        return in_space(exact ? sim_.diagnostics() : sim_.estimated_diagnostics());
    }

    void advance(double end, std::uint64_t last_step) override {
        sim_.advance_to(end, last_step, [](const auto& /*sim*/) { return false; });
    }

    void write(const std::filesystem::path& path) const override {
        write_text(path, sim_.bodies());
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
    AnySimulation<Dim, Softening, Real> sim_;
};

} // namespace

template <int Dim, SofteningPolicy Softening>
std::unique_ptr<Engine> make_engine(Setup setup) {
    if (setup.in_float) return std::make_unique<EngineOf<Dim, Softening, float>>(std::move(setup));
    return std::make_unique<EngineOf<Dim, Softening, double>>(std::move(setup));
}

template std::unique_ptr<Engine> make_engine<VIRIAL_DIM, VIRIAL_SOFTENING>(Setup);

} // namespace cli
