#include "sweep.hpp"

#include <array>
#include <map>
#include <vector>

namespace sweep {
namespace {

using namespace virial;

template <int Dim, class Real>
Bodies<Dim, Real> cluster_in(std::size_t count) {
    Bodies<3> all = cluster(count);
    for (std::size_t i = 0; Dim == 2 && i < count; ++i)
        detail::Motion::position(all)[2][i] = detail::Motion::velocity(all)[2][i] = 0;
    return with_dimension<Dim>(std::move(all));
}

template <class Softening = Plummer, int Dim = 3, class Real = double>
double evaluation(const AnySolver& solver, std::size_t count, bool with_potential = false) {
    const Bodies<Dim, Real> all = cluster_in<Dim, Real>(count);
    Gravity<Dim, AnySolver, Softening, Real> gravity{{1, {softening}, solver, Serial{}}};
    VectorColumn<Dim, Real> acceleration;
    Column<Real> potential;
    acceleration.resize(count);
    potential.resize(with_potential ? count : 0);
    const Sources<Dim, Real> sources = sources_of(all);
    const Field<Dim, Real> field{acceleration.view(), potential.view()};
    return seconds([&] { gravity.evaluate(sources, field); });
}

double plain(const AnySolver& solver, std::size_t count) {
    static std::map<std::pair<std::string, std::size_t>, double> known;
    double& time = known[{std::string{solver.name()}, count}];
    return time > 0 ? time : time = evaluation(solver, count);
}

template <class Softening>
void variants(const AnySolver& solver, const char* name, std::size_t most) {
    row(detail::join("`", name, "`, ", Softening::name, ", the slowest dimension and precision"),
        "It with `Plummer`, 3D, double", most, [&](std::size_t count) {
            // At the largest count, only the two that differ most.
            double own = std::max(evaluation<Softening>(solver, count),
                                  evaluation<Softening, 2, float>(solver, count));
            if (count < large)
                own = std::max({own, evaluation<Softening, 2>(solver, count),
                                evaluation<Softening, 3, float>(solver, count)});
            return Times{own, plain(solver, count)};
        });
}

Times at_targets(std::size_t targets, std::size_t sources) {
    const Bodies<3>& from = cluster(sources);
    Bodies<3> at = cluster(targets);
    shift(at, {1e-3, 0, 0});
    Gravity<3, Automatic> gravity{{1, {softening}, {}, Serial{}}};
    VectorColumn<3, double> acceleration;
    acceleration.resize(targets);
    const double own = seconds(
        [&] { gravity.evaluate_at({at.positions()}, sources_of(from), {acceleration.view()}); });
    const double pass = seconds([&] { keep(moments(from.size() > at.size() ? from : at)); });
    // Among themselves, bodies share each pair.
    return {own, pass + 1.5 * plain(Direct{}, small) / square(double{small}) *
                            static_cast<double>(targets * sources)};
}

} // namespace

void forces() {
    for (const auto& [solver, name, most] : {std::tuple{AnySolver{Direct{}}, "Direct", small},
                                             {BarnesHut{.tolerance = 1e-3}, "BarnesHut", medium},
                                             {Fmm{}, "Fmm", large}}) {
        variants<Plummer>(solver, name, most);
        variants<RadiusPlummer>(solver, name, most);
        variants<Spline>(solver, name, most);
    }
    row("`Automatic`", "The fastest solver", large, [](std::size_t count) {
        return Times{plain(Automatic{}, count),
                     count > small ? plain(Fmm{}, count)
                                   : std::min(plain(Direct{}, count), plain(Fmm{}, count))};
    });
    row("Potentials too", "Accelerations alone", large, [](std::size_t count) {
        return Times{evaluation(Automatic{}, count, true), plain(Automatic{}, count)};
    });
    row("Strided views", "Separate arrays", large, [](std::size_t count) {
        struct Rock {
            std::array<double, 3> position, velocity, acceleration;
            double mass;
        };
        std::vector<Rock> rocks;
        for (std::size_t i = 0; i < count; ++i) {
            const Body<3> body = cluster(count)[i];
            rocks.push_back(
                {{body.position.x(), body.position.y(), body.position.z()}, {}, {}, body.mass});
        }
        Gravity<3, Automatic> gravity{{1, {softening}, {}, Serial{}}};
        return Times{seconds([&] {
                         gravity.accelerations(view(rocks, &Rock::position),
                                               view(rocks, &Rock::mass),
                                               view(rocks, &Rock::acceleration));
                     }),
                     plain(Automatic{}, count)};
    });
    row("`Gravity`, with its checks", "A whole `Verlet` step", medium, [](std::size_t count) {
        Simulation<3, Automatic, Verlet> sim{
            cluster(count), {.dt = 1e-6, .softening = {softening}, .executor = Serial{}}};
        return Times{plain(Automatic{}, count), seconds([&] { sim.step(); })};
    });
    row("10 targets, many sources", "Their pairs, and a pass over the bodies", large,
        [](std::size_t count) { return at_targets(10, count); });
    row("Many targets, 10 sources", "The same", large,
        [](std::size_t count) { return at_targets(count, 10); });
    row("Exact energy", "`Direct`", small, [](std::size_t count) {
        const Bodies<3>& all = cluster(count);
        return Times{seconds([&] { keep(potential_energy(all, 1, Plummer{softening}, Serial{})); }),
                     plain(Direct{}, count)};
    });
    row("Estimated diagnostics", "An evaluation", large, [](std::size_t count) {
        Simulation<3, Automatic, Verlet> sim{
            cluster(count), {.dt = 1, .softening = {softening}, .executor = Serial{}}};
        return Times{seconds([&] { keep(sim.estimated_diagnostics()); }),
                     plain(Automatic{}, count)};
    });
}

} // namespace sweep
