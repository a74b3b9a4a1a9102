// Compiled once for each VIRIAL_DIM.
#include "compiled/solvers.hpp"
#include "engine_over.hpp"
#include "files.hpp"

#include <virial/diagnostics/profile.hpp>
#include <virial/io/checkpoint.hpp>

namespace cli {
namespace {

using namespace virial;

template <int Dim, class Softening, class Real>
class EngineOf final : public EngineOver<AnySimulation<Dim, Softening, Real>> {
    using Sim = AnySimulation<Dim, Softening, Real>;
    using Base = EngineOver<Sim>;
    using Base::sim_;

public:
    explicit EngineOf(Setup setup)
        : Base(setup.checkpoint.empty()
                   ? simulation_of<Dim, Softening, Real>(std::move(setup))
                   : load_checkpoint_with<Sim>(setup.checkpoint,
                                               [&](Sim& sim) { Base::prepare(sim, setup); })) {}

    [[nodiscard]] Report describe() const override {
        const auto settings = sim_.settings();
        return description(sim_.bodies().size(), Dim, settings.G, Softening::name,
                           settings.solver.name());
    }

    [[nodiscard]] AnyIntegrator integrator() const override { return sim_.settings().integrator; }
    [[nodiscard]] std::vector<double> radii() const override {
        return lagrangian_radii(this->bodies());
    }

    void watch(const EventSettings& settings, double energy_lost) override {
        events_.emplace(sim_, settings, energy_lost);
    }

    bool advance(double end, std::uint64_t steps, const Respond& respond) override {
        return events_ ? events_->advance_to(end, respond, steps)
                       : Base::advance(end, steps, respond);
    }

    [[nodiscard]] double energy_lost() const override {
        return events_ ? events_->energy_lost() : 0;
    }

    [[nodiscard]] std::filesystem::path write(const std::filesystem::path& path,
                                              const WriteOptions& options) const override {
        write_bodies(path, this->bodies(), Dim, options);
        return path;
    }

    void save(const std::filesystem::path& path, std::string note) const override {
        save_checkpoint(path, sim_, std::move(note));
    }

private:
    std::optional<Events<Sim>> events_;
};

} // namespace

template <int Dim>
std::unique_ptr<Engine> make_engine(Setup setup) {
    return engine_for<Dim, EngineOf>(std::move(setup));
}

template std::unique_ptr<Engine> make_engine<VIRIAL_DIM>(Setup);

} // namespace cli
