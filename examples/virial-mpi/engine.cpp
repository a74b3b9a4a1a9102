// Compiled once for each VIRIAL_DIM.
#include "compiled/solvers.hpp"
#include "virial/engine_over.hpp"
#include "virial/team.hpp"

#include <virial/diagnostics/profile.hpp>
#include <virial/mpi/checkpoint.hpp>
#include <virial/mpi/snapshots.hpp>
#if defined(VIRIAL_WITH_HDF5)
#include <virial/mpi/hdf5.hpp>
#endif

namespace cli {
namespace {

using namespace virial;

using Trees = SolverChoice<Fmm, BarnesHut>;
using FixedSteps = IntegratorChoice<Verlet, Euler, SymplecticEuler, ConstantAcceleration, Rk4,
                                    Yoshida4, Omelyan4, BlanesMoan6, KahanLi8>;

template <int Dim, class Softening, class Real>
using Shared = Simulation<Dim, mpi::Distributed<Trees>, FixedSteps, Softening, Real>;

/// The same policy from a shorter list.
template <class Choice>
Choice among(const auto& given) {
    return given.visit([](const auto& policy) -> Choice {
        if constexpr (std::constructible_from<Choice, decltype(policy)>) return policy;
        else fail(policy.name, " cannot be distributed; use virial");
    });
}

/// From an even sample of about this many bodies.
std::vector<double> sampled_radii(const Bodies<3>& bodies) {
    constexpr std::size_t most = 200'000;
    const auto stride =
        1 + static_cast<std::size_t>(team::total(static_cast<double>(bodies.size()))) / most;
    std::vector<std::vector<std::array<double, 4>>> lists(mpi::ranks());
    for (std::size_t i = 0; i < bodies.size(); ++i)
        if (Random{static_cast<std::uint64_t>(bodies.id(i))}.bits() % stride == 0)
            lists[0].push_back({bodies.masses()[i], bodies.positions()(i, 0),
                                bodies.positions()(i, 1), bodies.positions()(i, 2)});
    Bodies<3> sample;
    for (const auto& [mass, x, y, z] : detail::Team{MPI_COMM_WORLD}.exchange(lists))
        sample.add({mass, {x, y, z}});
    return lagrangian_radii(sample);
}

template <int Dim, class Softening, class Real>
class SharedEngine final : public EngineOver<Shared<Dim, Softening, Real>> {
    using Sim = Shared<Dim, Softening, Real>;
    using Base = EngineOver<Sim>;
    using Base::sim_;

public:
    explicit SharedEngine(Setup setup) : Base(start(std::move(setup))) {}

    [[nodiscard]] Report describe() const override {
        const auto settings = sim_.settings();
        Report report = description(settings.solver.team().total(sim_.bodies().size()), Dim,
                                    settings.G, Softening::name, settings.solver.local.name());
        report["ranks"] = mpi::ranks();
        return report;
    }

    [[nodiscard]] AnyIntegrator integrator() const override {
        return AnyIntegrator{sim_.settings().integrator.name()};
    }
    [[nodiscard]] std::vector<double> radii() const override {
        return sampled_radii(this->bodies());
    }

    void watch(const EventSettings& /*settings*/, double /*energy_lost*/) override {
        fail("events need all the bodies in one process");
    }
    [[nodiscard]] double energy_lost() const override { return 0; }

    [[nodiscard]] std::filesystem::path write(const std::filesystem::path& path,
                                              const WriteOptions& options) const override {
#if defined(VIRIAL_WITH_HDF5)
        if (options.format == Format::hdf5) return mpi::write_hdf5(path, sim_.bodies(), options);
#endif
        return mpi::write_snapshot(path, sim_.bodies(), options);
    }

    void save(const std::filesystem::path& path, std::string note) const override {
        mpi::save_checkpoint(path, sim_, std::move(note));
    }

private:
    static Sim start(Setup setup) {
        if (!setup.checkpoint.empty())
            return mpi::load_checkpoint_with<Sim>(setup.checkpoint,
                                                  [&](Sim& sim) { Base::prepare(sim, setup); });
        Sim sim{with_dimension<Dim>(std::move(setup.bodies)),
                {setup.dt,
                 setup.G,
                 setup.softening ? Softening{*setup.softening} : Softening{},
                 {among<Trees>(setup.solver)},
                 among<FixedSteps>(setup.integrator)},
                setup.start};
        Base::prepare(sim, setup);
        return sim;
    }
};

} // namespace

template <int Dim>
std::unique_ptr<Engine> make_engine(Setup setup) {
    return engine_for<Dim, SharedEngine>(std::move(setup));
}

template std::unique_ptr<Engine> make_engine<VIRIAL_DIM>(Setup);

} // namespace cli
