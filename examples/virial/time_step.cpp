#include "time_step.hpp"

#include "team.hpp"

#include <virial/physics/pericentre.hpp>
#include <virial/suggested_step.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <optional>

namespace cli {
namespace {

using namespace virial;

/// The largest of 1, 2, 5, 10, ... that is not above a positive value.
double round_down(double value) {
    const int exponent = static_cast<int>(std::floor(std::log10(value)));
    for (const int digit : {5, 2})
        if (const double round = *detail::parse_number(detail::join(digit, "e", exponent), false);
            round <= value)
            return round;
    return *detail::parse_number(detail::join("1e", exponent), false);
}

/// Refuses a moon, or a second star.
void require_planets(const Bodies<3>& bodies, std::size_t primary, double G) {
    const auto mass = bodies.masses();
    const auto x = bodies.positions();
    const auto v = bodies.velocities();
    const char* advice = ", so no step suits wisdom-holman; use gauss-radau, or give --dt";
    for (std::size_t j = 0; j < bodies.size(); ++j) {
        if (j == primary || mass[j] == 0) continue;
        if (bodies.size() > 2 && mass[j] > mass[primary] / 10)
            fail(bodies.label(j), " is nearly as heavy as ", bodies.label(primary), advice);
        const double hill = (x[j] - x[primary]).norm() * std::cbrt(mass[j] / (3 * mass[primary]));
        for (std::size_t i = 0; i < bodies.size(); ++i)
            if (const double distance = (x[i] - x[j]).norm();
                i != j && i != primary && distance < hill &&
                (v[i] - v[j]).squaredNorm() * distance < 2 * G * (mass[i] + mass[j]))
                fail(bodies.label(i), " and ", bodies.label(j), " orbit one another", advice);
    }
}

/// A twentieth of the period that a body would have at the pace of its pericentre.
struct OrbitalStep {
    double step;
    std::size_t body;
};

/// The shortest. It is 0 for a body that falls straight in.
std::optional<OrbitalStep> shortest_orbit(const Bodies<3>& bodies, double G) {
    const std::size_t primary = bodies.heaviest();
    if (bodies.empty() || G * bodies.masses()[primary] == 0) return std::nullopt;
    std::optional<OrbitalStep> shortest;
    for (std::size_t i = 0; i < bodies.size(); ++i) {
        if (i == primary) continue;
        const double mu = G * (bodies.masses()[primary] + bodies.masses()[i]);
        const detail::Pericentre nearest{
            Vector<3>{bodies.positions()[i] - bodies.positions()[primary]},
            Vector<3>{bodies.velocities()[i] - bodies.velocities()[primary]}, mu};
        const double q = nearest.distance();
        const double step =
            is_valid(q, Sign::positive)
                ? 2 * std::numbers::pi * q * std::sqrt(q / (mu * (1 + nearest.eccentricity()))) / 20
                : 0;
        if (!shortest || step < shortest->step) shortest = {step, i};
    }
    return shortest;
}

std::optional<double> orbital_step(const Bodies<3>& bodies, double G) {
    const auto shortest = shortest_orbit(bodies, G);
    if (!shortest) return std::nullopt;
    require_planets(bodies, bodies.heaviest(), G);
    if (shortest->step == 0)
        fail(bodies.label(shortest->body), " falls straight onto ", bodies.label(bodies.heaviest()),
             "; give --dt, or use gauss-radau");
    return shortest->step;
}

/// The energy would not show it for a tracer.
void note_unresolved(const Bodies<3>& bodies, double G, double dt) {
    if (bodies.size() <= 2) return; // The Kepler drift is exact.
    if (const auto shortest = shortest_orbit(bodies, G);
        shortest && std::abs(dt) > 5 * shortest->step)
        note("--dt does not resolve the pericentre of ", bodies.label(shortest->body),
             ", so its orbit may be wrong from then on; leave out --dt, or use gauss-radau");
}

} // namespace

void choose_step(Engine& engine, const Options& options, bool softened, double G) {
    const AnyIntegrator integrator = engine.integrator();
    if (integrator.pace() == Pace::adaptive) {
        if (options.dt) note(integrator.name(), " chooses its own steps, so --dt does not apply");
        return;
    }
    const bool orbits = integrator.get_if<WisdomHolman>() != nullptr;
    if (options.dt && orbits) note_unresolved(engine.bodies(), G, *options.dt);
    if (options.dt) return;
    if (!orbits && !softened)
        fail("without softening, give the time step with --dt; or give --softening",
             team::total(1) > 1 ? "" : ", or --integrator gauss-radau");
    auto step = orbits ? orbital_step(engine.bodies(), G)
                       : engine.suggested_step(options.accuracy.value_or(default_step_accuracy));
    if (!step) fail("there is no force to choose a time step by; give --dt");
    // Each body then halves it as often as it needs.
    if (integrator.get_if<BlockVerlet>() != nullptr) *step *= 64;
    const double span = std::abs(*options.until - engine.time());
    engine.set_dt(round_down(
        span > 0 && integrator.get_if<BlockVerlet>() != nullptr ? std::min(*step, span) : *step));
    note("dt = ", engine.dt(), ", from ",
         orbits ? "the shortest orbit" : "the softening and the accelerations",
         "; set --dt for another");
}

} // namespace cli
