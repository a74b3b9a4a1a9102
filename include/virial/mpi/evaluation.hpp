#pragma once

// One evaluation: points go to their domains, are solved there, and their results come back.

#include <virial/core/ids.hpp>
#include <virial/mpi/curve.hpp>
#include <virial/mpi/neighbours.hpp>
#include <virial/mpi/shipment.hpp>
#include <virial/solvers/repair.hpp>
#include <virial/solvers/scale.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace virial::detail::inline VIRIAL_ISA {

/// The sources, or the probes, that lie in this rank's domain.
template <int Dim>
struct Visitors {
    struct Visitor : Point<Dim, double> {
        std::int64_t name; ///< An id, or a rank and an index.
    };
    struct Result {
        PerAxis<Dim, double> acceleration;
        double potential;
    };

    Shipment shipment;
    std::vector<Visitor> input;
    std::vector<Result> results;

    Points<Dim, double> points(const Request& request, bool are_sources) {
        Points<Dim, double> all = points_in<Dim>(input, are_sources, request.has_sizes);
        if (input.empty() || (are_sources && !request.at_sources)) return all;
        tree::resize_pool(results, input.size());
        const auto each = [&](double& member) {
            return View<double>{&member, results.size(), sizeof(Result)};
        };
        PerAxis<Dim, View<double>> axes;
        for (int k = 0; k < Dim; ++k) axes[k] = each(results[0].acceleration[k]);
        all.acceleration = VectorView<Dim, double>{axes};
        if (request.with_potential) all.potential = each(results[0].potential);
        return all;
    }
};

/// What a distributed solver keeps from call to call, besides the local one's workspace.
template <int Dim>
struct Station {
    Balance balance;
    std::array<Visitors<Dim>, 2> visitors;
    std::vector<Point<Dim, double>> imported;
    const Ids* ids = nullptr; ///< Of the sources, while a simulation asks.
};

template <int Dim, Precision Real, SofteningPolicy Softening>
class Evaluation {
public:
    Evaluation(const Team& team, const Problem<Dim, Real, Softening>& problem,
               Station<Dim>& station, const Executor& executor)
        : team_(team), problem_(problem), station_(station), executor_(executor),
          request_(team.merged(
              Request{problem.sources.count > 0,
                      !problem.sources.size.empty() || !problem.probes.size.empty(),
                      problem.sources.wants_field(), problem.wants_potential()},
              [](Request& all, const Request& one) {
                  all = {all.has_sources || one.has_sources, all.has_sizes || one.has_sizes,
                         all.at_sources || one.at_sources,
                         all.with_potential || one.with_potential};
              })) {}

    /// `solve(problem)` is the local solver.
    Interactions run(double tolerance, const auto& solve) {
        if (!request_.has_sources) {
            for (std::size_t i = 0; i < problem_.probes.count; ++i)
                problem_.store(problem_.probes, i, FieldSum<Dim, double>::zero());
            return {};
        }
        const Domains<Dim> domains = send_points();
        Neighbours<Dim, Softening> neighbours{team_,     domains,   problem_.softening, request_,
                                              tolerance, executor_, station_.imported};
        auto& [sources, probes] = station_.visitors;
        Problem<Dim, double, Softening> local{1,
                                              problem_.softening,
                                              sources.points(request_, true),
                                              probes.points(request_, false),
                                              false,
                                              &neighbours};
        constexpr int most_rounds = 3;
        Interactions done = solve(local);
        for (int round = 1;
             round < most_rounds && neighbours.must_repeat([&](bool is_source, std::size_t i) {
                 return (is_source ? sources : probes).results[i].acceleration;
             });
             ++round)
            done = solve(local);
        mend(local);
        return_results();

        // Building its tree costs a point about as much as this many terms.
        const auto points = static_cast<double>(sources.input.size() + probes.input.size());
        station_.balance.follow(
            team_.gather(Balance::Load{points, static_cast<double>(done.total()) + 100 * points}));
        return done;
    }

private:
    [[nodiscard]] const Points<Dim, Real>& given(std::size_t kind) const {
        return kind == 0 ? problem_.sources : problem_.probes;
    }

    Domains<Dim> send_points() {
        const std::size_t sources = problem_.sources.count;
        Box<Dim> box = Survey<Dim>::of(problem_.sources, executor_).box;
        box.include(Survey<Dim>::of(problem_.probes, executor_).box);
        const Domains<Dim> domains{
            team_, station_.balance, sources + problem_.probes.count, box, [&](std::size_t i) {
                return (i < sources ? problem_.sources[i] : problem_.probes[i - sources]).position;
            }};
        for (std::size_t kind = 0; kind < 2; ++kind) {
            const Points<Dim, Real> points = given(kind);
            Visitors<Dim>& visitors = station_.visitors[kind];
            visitors.shipment.plan(team_, points.count, [&](std::size_t i) {
                return domains.owner(points[i].position, kind * sources + i);
            });
            tree::resize_pool(visitors.input, visitors.shipment.arrived());
            visitors.shipment.send(
                team_, executor_,
                [&](std::uint32_t i) {
                    return typename Visitors<Dim>::Visitor{points[i], name(points, i)};
                },
                visitors.input.data());
        }
        return domains;
    }

    [[nodiscard]] std::int64_t name(const Points<Dim, Real>& points, std::size_t i) const {
        if (station_.ids != nullptr) return (*station_.ids)[points.index(i)];
        return static_cast<std::int64_t>(team_.rank() << 32 | points.index(i));
    }

    [[nodiscard]] std::string label(std::int64_t name, std::size_t kind) const {
        if (station_.ids != nullptr) return join("body ", name);
        return join(kind == 0 ? "body " : "point ", name & 0xffffffff, " of rank ", name >> 32);
    }

    /// Results that are not finite are summed again here, where all their sources are known.
    void mend(Problem<Dim, double, Softening> local) {
        const auto is_sound = [&](const Points<Dim, double>& points) {
            return find_first(executor_, points.count, [&](std::size_t i) {
                       return !has_finite_result(points, i);
                   }) == points.count;
        };
        if (is_sound(local.sources) && is_sound(local.probes)) return;
        Visitors<Dim> all = station_.visitors[0];
        for (const Point<Dim, double>& point : station_.imported) all.input.push_back({point, -1});
        local.sources = all.points(request_, true);
        repair(local, executor_, [&](const Points<Dim, double>& points, std::size_t i) {
            const std::size_t kind = &points == &local.probes ? 1 : 0;
            const std::int64_t name = (kind == 0 ? all : station_.visitors[1]).input[i].name;
            return name < 0 ? std::string{"a body of another rank"} : label(name, kind);
        });
        all.results.resize(station_.visitors[0].results.size());
        station_.visitors[0].results = all.results;
    }

    void return_results() {
        for (std::size_t kind = request_.at_sources ? 0 : 1; kind < 2; ++kind) {
            const Points<Dim, Real> points = given(kind);
            const Visitors<Dim>& visitors = station_.visitors[kind];
            visitors.shipment.answer(
                team_, executor_, visitors.results.data(),
                [&](std::uint32_t i, const typename Visitors<Dim>::Result& result) {
                    problem_.store(points, i, {result.acceleration, -result.potential});
                });
            const std::size_t bad = find_first(executor_, points.count, [&](std::size_t i) {
                return !has_finite_result(points, i);
            });
            if (bad < points.count)
                fail("the field at ", label(name(points, bad), kind), " overflows");
        }
    }

    const Team& team_;
    const Problem<Dim, Real, Softening>& problem_;
    Station<Dim>& station_;
    const Executor& executor_;
    Request request_;
};

} // namespace virial::detail::inline VIRIAL_ISA
