#include "mpi/parts.hpp"
#include "support/checks.hpp"
#include "support/clouds.hpp"
#include "support/workloads.hpp"

#include <algorithm>
#include <limits>
#include <optional>
#include <vector>

using namespace virial;
using namespace test;

namespace {

struct Deal {
    Trees solver = Fmm{};
    double tolerance = 1e-3;
    bool one_rank = false;
    std::optional<Bodies<3>> targets{};
    int calls = 2;
};

/// Checks the promise against the direct sum, and returns the most work of a rank over the mean.
template <int Dim = 3, class Real = double, class Softening = Plummer>
double check_promise(const Bodies<3>& given, const Softening& softening = {},
                     const Deal& deal = {}) {
    const Bodies<Dim, Real> all = with_dimension<Dim>(given);
    const Bodies<Dim, Real> targets =
        deal.targets ? Bodies<Dim, Real>{with_dimension<Dim>(*deal.targets)} : all;
    const auto field_of = [&](auto& gravity, const auto& sources, const auto& at,
                              auto& acceleration, auto& potential) {
        acceleration.resize(at.size());
        potential.resize(at.size());
        if (deal.targets)
            gravity.evaluate_at({at.positions()}, sources_of(sources),
                                {acceleration.view(), potential.view()});
        else gravity.evaluate(sources_of(sources), {acceleration.view(), potential.view()});
    };
    Gravity<Dim, Direct, Softening> direct{{2, softening}};
    VectorColumn<Dim, double> exact;
    Column<double> exact_potential;
    field_of(direct, Bodies<Dim>{all}, Bodies<Dim>{targets}, exact, exact_potential);

    Gravity<Dim, mpi::Distributed<Trees>, Softening, Real> gravity{{2, softening, {deal.solver}}};
    const Bodies<Dim, Real> own = part_of(targets, deal.one_rank);
    VectorColumn<Dim, Real> acceleration;
    Column<Real> potential;
    // The balance follows the work from call to call.
    for (int call = 0; call < deal.calls; ++call) {
        field_of(gravity, part_of(all, deal.one_rank), own, acceleration, potential);
        std::vector<double> errors;
        for (std::size_t i = 0; i < own.size(); ++i) {
            const std::size_t j = targets.index_of(own.id(i));
            const double miss =
                (acceleration.view()[i].template cast<double>() - exact.view()[j]).norm();
            const double potential_miss = std::abs(potential[i] - exact_potential[j]);
            errors.push_back(
                std::max(miss == 0 ? 0 : miss / exact.view()[j].norm(),
                         potential_miss == 0 ? 0 : -potential_miss / exact_potential[j]));
        }
        std::vector<double> sorted;
        world().gather(errors, sorted);
        std::ranges::sort(sorted);
        CHECK(sorted.size() == targets.size());
        if (sorted.empty()) continue;
        CHECK(sorted[sorted.size() * 99 / 100] < deal.tolerance);
        CHECK(sorted[sorted.size() * 9999 / 10'000] < 10 * deal.tolerance);
    }
    const auto work = world().gather(static_cast<double>(gravity.interactions().total()));
    return std::ranges::max(work) * static_cast<double>(work.size()) /
           (1 + std::accumulate(work.begin(), work.end(), 0.0));
}

} // namespace

TEST_CASE("the promise holds over the ranks, on smooth and rough workloads") {
    for (const char* name :
         {"plummer", "disc", "cube", "clumps", "cusp", "shells", "mass-function"}) {
        INFO(std::string{name});
        const Bodies<3> bodies = workload(name, 8000);
        check_promise(bodies, Plummer{}, {Fmm{1e-2}, 1e-2});
        check_promise(bodies, Plummer{1e-3});
    }
    const Bodies<3> bodies = workload("hernquist", 6000);
    check_promise(bodies, Plummer{}, {Fmm{1e-6}, 1e-6});
    check_promise(bodies, Plummer{}, {BarnesHut{.tolerance = 1e-3}});
    check_promise(bodies, Plummer{}, {BarnesHut{.theta = 0.4}});
    check_promise(bodies, Plummer{}, {BarnesHut{.theta = 0}, 1e-12});
    check_promise<2, float>(workload("plane", 8000), Plummer{1e-3});
    check_promise(cloud(6000, give_sizes), Spline{});
}

TEST_CASE("ranks may be empty, and bodies fewer than ranks") {
    for (const std::size_t count : {0U, 1U, 2U, 5U, 40U})
        for (const bool one_rank : {false, true})
            check_promise(cloud(count), Plummer{}, {.one_rank = one_rank});
}

TEST_CASE("a lopsided system on one rank is shared out evenly") {
    const Bodies<3> bodies = cloud(16'000, [](Body<3>& body, std::size_t i, Random&) {
        if (i == 0) body.position = {1e12, -3e11, 1e10};
        else if (i % 100 != 0) body.position = 1e-2 * body.position + Vector<3>{30, 0, 0};
    });
    CHECK(check_promise(bodies, Plummer{}, {.one_rank = true, .calls = 8}) < 1.2);
}

TEST_CASE("coincident bodies are split among the ranks") {
    for (const std::size_t gap : {1U, 2U})
        check_promise(cloud(5000,
                            [=](Body<3>& body, std::size_t i, Random&) {
                                if (i % gap == 0) body.position = {0.3, 0.2, 0.1};
                            }),
                      Plummer{0.01});
}

TEST_CASE("tracers and targets get their field, also where the pulls cancel") {
    for (const std::size_t sources : {0U, 2U, 2000U})
        check_promise(cloud(
            5000, [=](Body<3>& body, std::size_t i, Random&) { body.mass = i < sources ? 1 : 0; }));

    check_promise(shell(1, 1.01, 20'000), Plummer{}, {.targets = shell(0, 0.8, 2000)});
}

TEST_CASE("bad input on one rank is the same error on all, and they can go on") {
    Gravity<3, mpi::Distributed<Trees>> gravity;
    const bool is_last = mpi::rank() + 1 == mpi::ranks();
    const Bodies<3> bodies = part_of(cloud(400));
    VectorColumn<3, double> position = detail::Motion::position(bodies);
    VectorColumn<3, double> acceleration;
    const auto evaluate = [&] {
        gravity.accelerations(position.view(), bodies.masses(), acceleration.view());
    };
    acceleration.resize(bodies.size() - (is_last ? 1 : 0));
    check_refusal({"acceleration view"}, evaluate);
    acceleration.resize(bodies.size());
    if (is_last) position[1][7] = std::numeric_limits<double>::quiet_NaN();
    check_refusal({"body 7: position y"}, evaluate);
    for (int k = 0; k < 3; ++k)
        position[k][is_last ? 7 : 9] = position[k][is_last || mpi::rank() > 0 ? 8 : 9] =
            is_last || mpi::rank() == 0 ? 0.5 : static_cast<double>(mpi::rank());
    check_refusal({"body ", " of rank ", "same point"}, evaluate);
    position = detail::Motion::position(bodies);
    evaluate();
    CHECK(acceleration.view()[0].norm() > 0);
}

TEST_CASE("each half of the ranks can have a communicator of its own") {
    MPI_Comm half{};
    const std::size_t side = mpi::rank() % 2;
    MPI_Comm_split(MPI_COMM_WORLD, static_cast<int>(side), 0, &half);
    const Bodies<3> pair{{.mass = 1.0 + static_cast<double>(side)}, {.position = {2, 0, 0}}};
    Simulation<3, mpi::Distributed<Fmm>, Verlet> sim{
        pair, {.dt = 0.125, .solver = {.communicator = half}}};
    sim.step(1 + side);
    CHECK(sim.moments().total_mass == 1.0 + static_cast<double>(side));
    MPI_Comm_free(&half);
}

TEST_CASE("property: unfolded points have the mass, the centre and the spread of their cell") {
    Random random{3};
    for (std::size_t count = 1; count < 200; ++count) {
        const Bodies<3> bodies = cloud(
            1 + count % 6,
            [&](Body<3>& body, std::size_t, Random&) {
                body.position.z() *= std::pow(10, -10 * random.uniform());
            },
            count);
        const auto multipole = [](const auto& points) {
            return merge<3, double>(points.size(), [&](std::size_t i) {
                return Multipole<3, double>{points[i].position, points[i].mass, {}};
            });
        };
        std::vector<Point<3, double>> points(bodies.size());
        for (std::size_t i = 0; i < bodies.size(); ++i)
            points[i] = Points<3, double>{bodies.positions(), bodies.masses()}[i];
        const auto cell = multipole(points);
        points.clear();
        detail::SentCell<3>{{cell.centre, cell.mass, 0}, cell.spread}.unfold(points);
        const auto again = multipole(points);
        CHECK(relative_error(again.mass, cell.mass) < 1e-15);
        CHECK(Separation<3, double>{again.centre, cell.centre}.r2 < 1e-28);
        for (int e = 0; e < 6; ++e)
            CHECK(std::abs(again.spread.entries[e] - cell.spread.entries[e]) <=
                  1e-12 * cell.spread.trace());
    }
}
