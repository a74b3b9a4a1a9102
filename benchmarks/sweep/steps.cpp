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
    if (sim.bodies().size() <= 10) return 256;
    return sim.bodies().size() <= small || sim.settings().integrator.pace() == Pace::batched ? 16
                                                                                             : 1;
}

double step_of(Sim& sim) {
    const std::uint64_t batch = batch_for(sim);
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
    const std::uint64_t batch = batch_for(sim);
    sim.step(batch);
    Sim still = start(all, Verlet{}, are_orbits);
    VectorColumn<3, double> out;
    out.resize(all.size());
    return {own,
            calls / static_cast<double>(batch) * seconds([&] { still.evaluate({out.view()}); })};
}

/// The drifts of all bodies about the first, with no change of coordinates.
double kepler_drifts(const Bodies<3>& all) {
    detail::Jacobi<3> jacobi;
    detail::JacobiVectors<3> x;
    detail::JacobiVectors<3> v;
    detail::JacobiVectors<3> a;
    jacobi.arrange(all);
    jacobi.weigh(all.masses(), 1, false);
    jacobi.resize(x, 1);
    jacobi.resize(v);
    jacobi.resize(a);
    jacobi.from_inertial(detail::Motion::position(all), x);
    jacobi.from_inertial(detail::Motion::velocity(all), v);
    const Executor serial = Serial{};
    return seconds([&] { jacobi.kick_and_drift(x, v, a, 0, 2, serial); });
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

void event_row(const AnyIntegrator& integrator, bool are_orbits, std::size_t most) {
    row(detail::join("Events under ", integrator.name()),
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
        const bool drifts = name == WisdomHolman::name;
        row("A step of " + name, drifts ? "Its evaluations and Kepler drifts" : "Its evaluations",
            name == Verlet::name || drifts ? large : medium, [&](std::size_t count) {
                const Bodies<3>& all = are_orbits ? planets(count) : cluster(count);
                Times times = against_evaluations(all, integrator, are_orbits);
                if (drifts) times.least += kepler_drifts(all);
                return times;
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
    row("The same, with an event at every step",
        "A call of `step()`, and an evaluation for the search", medium, [](std::size_t count) {
            Bodies<3> all = planets(count);
            // A tracer that keeps within a swollen Sun.
            Body<3> sun = all[0];
            sun.radius = 0.3;
            all.set(all.id(0), sun);
            all.remove(all.id(count - 1));
            add_in_orbit(all, {}, 0, {.semi_major_axis = 0.25});
            Sim sim = start(all, WisdomHolman{}, true);
            const double plain = seconds([&] { sim.step(); });
            Events events{sim, {.collisions = true}};
            const double own = seconds([&] {
                events.advance_to(1e9, [](const Event& /*event*/) { return Response::proceed; }, 4);
            });
            return Times{own / 4, plain + step_of(start(all, Verlet{}, true))};
        });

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
