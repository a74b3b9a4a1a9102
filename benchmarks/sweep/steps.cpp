#include "sweep.hpp"

#include <cstdint>

namespace sweep {
namespace {

using namespace virial;
using Sim = Simulation<3, Automatic, AnyIntegrator>;

/// Orbits take steps of two days.
Sim start(const Bodies<3>& all, const AnyIntegrator& integrator, bool are_orbits) {
    const bool adapts = integrator.pace() == Pace::adaptive;
    return {all,
            {adapts       ? 0
             : are_orbits ? 2
                          : 1e-6,
             1,
             {are_orbits ? 0 : softening},
             {},
             integrator,
             Serial{}}};
}

/// Steps are taken as a run takes them, many in a call.
std::uint64_t batch_for(const Sim& sim) {
    return sim.bodies().size() > small ? 1 : sim.bodies().size() > 10 ? 16 : 256;
}

double step_of(Sim& sim) {
    const std::uint64_t batch = sim.settings().integrator.pace() == Pace::batched
                                    ? std::max<std::uint64_t>(batch_for(sim), 16)
                                    : batch_for(sim);
    return seconds([&] { sim.step(batch); }) / static_cast<double>(batch);
}

double step_of(Sim&& sim) { return step_of(sim); }

struct Counter {
    double* calls;
    static constexpr bool velocity_dependent = false;
    void accelerate(const State<3>& /*state*/, VectorView<3, double> /*out*/) const { ++*calls; }
};

Times against_evaluations(const Bodies<3>& all, const AnyIntegrator& integrator, bool are_orbits) {
    Sim sim = start(all, integrator, are_orbits);
    const double own = step_of(sim);
    double calls = 0;
    sim.add_force(Counter{&calls});
    sim.step();
    calls = 0;
    const std::uint64_t batch = integrator.pace() == Pace::batched ? 16 : batch_for(sim);
    sim.step(batch);
    Sim still = start(all, Verlet{}, are_orbits);
    VectorColumn<3, double> out;
    out.resize(all.size());
    return {own,
            calls / static_cast<double>(batch) * seconds([&] { still.evaluate({out.view()}); })};
}

void force_row(const char* name, const auto& force, const AnyIntegrator& integrator,
               std::size_t most) {
    row(detail::join("`", name, "` under ", integrator.name()),
        "The step without it, on 10 bodies and tracers", most, [&](std::size_t count) {
            Sim sim = start(planets(count), integrator, true);
            sim.add_force(force);
            return Times{step_of(sim), step_of(start(planets(count), integrator, true))};
        });
}

void event_row(const AnyIntegrator& integrator, bool are_orbits, std::size_t most,
               const char* remark = "") {
    row(detail::join("Events under ", integrator.name(), remark),
        "The step, and an evaluation for the search", most, [&](std::size_t count) {
            const Bodies<3>& all = are_orbits ? planets(count) : cluster(count);
            Sim sim = start(all, integrator, are_orbits);
            Events events{sim, {.encounter_distance = 1e-6, .escape_distance = 1e3}};
            const std::uint64_t batch = batch_for(sim);
            const double own = seconds([&] {
                events.advance_to(
                    1e6, [](const Event& /*event*/) { return Response::proceed; }, batch);
            });
            return Times{own / static_cast<double>(batch),
                         step_of(start(all, integrator, are_orbits)) +
                             step_of(start(all, Verlet{}, are_orbits))};
        });
}

} // namespace

void steps() {
    for (const std::string& name : AnyIntegrator::names()) {
        const AnyIntegrator integrator{name};
        const bool are_orbits = integrator.pace() != Pace::single;
        row("A step of " + name, "Its evaluations",
            name == "verlet" || name == "wisdom-holman" ? large : medium, [&](std::size_t count) {
                return against_evaluations(are_orbits ? planets(count) : cluster(count), integrator,
                                           are_orbits);
            });
    }
    force_row("PointMass", PointMass{1e-9}, Verlet{}, large);
    force_row("Nfw", Nfw{1e-9}, Verlet{}, large);
    force_row("MiyamotoNagai", MiyamotoNagai{1e-9}, Verlet{}, large);
    force_row("SoftWall", SoftWall{100}, Verlet{}, large);
    force_row("Relativity", Relativity{173}, Rk4{}, large);
    force_row("Relativity", Relativity{173}, GaussRadau{}, medium);
    force_row("MiyamotoNagai", MiyamotoNagai{1e-9}, GaussRadau{}, medium);
    event_row(Verlet{}, false, large);
    event_row(GaussRadau{}, true, medium);
    event_row(WisdomHolman{}, true, medium);
    event_row(WisdomHolman{.corrector = false}, true, medium, ", no corrector");
    row("Add a body, step, and remove it", "Two steps", medium, [](std::size_t count) {
        Sim sim = start(cluster(count), Verlet{}, false);
        const double plain = seconds([&] { sim.step(); });
        return Times{seconds([&] {
                         const BodyId id = sim.add({.mass = 1e-9});
                         sim.step();
                         sim.remove(id);
                     }),
                     2 * plain};
    });
    row("A `RealTime` frame of one step", "The step", medium, [](std::size_t count) {
        RealTime play{start(cluster(count), Verlet{}, false)};
        return Times{seconds([&] { play.frame(1e-6); }),
                     step_of(start(cluster(count), Verlet{}, false))};
    });
}

} // namespace sweep
