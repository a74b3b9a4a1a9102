// One whole evaluation through Gravity, with its error beside its time.
#include "compiled/solvers.hpp"
#include "support/workloads.hpp"

#include <virial/virial.hpp>

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <concepts>
#include <string>

namespace {

using namespace virial;

struct Choice {
    std::string name;
    AnySolver solver;
    double setting = 0;
};

Choice direct() { return {"direct", Direct{}}; }
Choice by_angle(double theta) { return {"theta", BarnesHut{.theta = theta}, theta}; }
Choice by_error(double tolerance) {
    return {"tolerance", BarnesHut{.tolerance = tolerance}, tolerance};
}
Choice fmm(double tolerance) { return {"fmm", Fmm{tolerance}, tolerance}; }
Choice automatic() { return {"auto", Automatic{}, 1e-3}; }

struct Case {
    std::string suite;
    Choice choice;
    std::size_t count = 100'000;
    std::string workload = "plummer";
    int threads = 1;
    double softening = 1e-4;
    bool with_potential = false;
    bool with_sizes = false;
};

/// The best of at least three calls, and of as many as fit in the `budget` of seconds.
double best_seconds(double budget, const auto& call) {
    double best = 1e30;
    double total = 0;
    for (int i = 0; i < 3 || total < budget; ++i) {
        const auto start = std::chrono::steady_clock::now();
        call();
        const double took =
            std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
        best = std::min(best, took);
        total += took;
    }
    return best;
}

template <int Dim, Precision Real, SofteningPolicy Softening>
void run(benchmark::State& state, const Case& job) {
    Bodies<Dim, Real> bodies = test::workload<Dim>(job.workload, job.count);
    Random random{2};
    for (std::size_t i = 0; job.with_sizes && i < job.count; ++i) {
        Body<Dim, Real> body = bodies[i];
        body.radius = body.softening = static_cast<Real>(4 * job.softening * random.uniform());
        bodies.set(bodies.id(i), body);
    }
    Gravity<Dim, AnySolver, Softening, Real> gravity{{.softening = {job.softening},
                                                      .solver = job.choice.solver,
                                                      .executor = OpenMp{job.threads}}};
    VectorColumn<Dim, Real> acceleration;
    Column<Real> potential;
    acceleration.resize(job.count);
    potential.resize(job.with_potential ? job.count : 0);
    double seconds = 0;
    for ([[maybe_unused]] auto iteration : state) {
        seconds = best_seconds(job.suite == "size" ? 0.15 : 2.5, [&] {
            gravity.evaluate(sources_of(bodies), {acceleration.view(), potential.view()});
        });
        state.SetIterationTime(seconds);
    }

    const auto count = static_cast<double>(job.count);
    state.counters["ns_per_body"] = 1e9 * seconds / count;
    state.counters["interactions_per_body"] =
        static_cast<double>(gravity.interactions().total()) / count;
    auto settings = gravity.settings();
    settings.executor = OpenMp{};
    gravity.set_settings(settings);
    const bool is_about_error = job.suite == "accuracy" || job.count <= 200'000;
    state.counters["error"] =
        force_error(gravity, sources_of(bodies), {is_about_error ? 4000U : 200U}).percentile_99;
}

template <int Dim = 3, Precision Real = double, SofteningPolicy Softening = Plummer>
void add(const Case& job) {
    const std::string name =
        detail::join(job.suite, "/", job.choice.name, "/", job.workload, "/", Dim, "d-",
                     std::same_as<Real, float> ? "float" : "double", "/", job.count, "/",
                     job.choice.setting, "/", job.threads);
    benchmark::RegisterBenchmark(
        name.c_str(), [job](benchmark::State& state) { run<Dim, Real, Softening>(state, job); })
        ->Unit(benchmark::kMillisecond)
        ->UseManualTime()
        ->Iterations(1);
}

template <int Dim, Precision Real>
void add_sizes() {
    for (std::size_t count = 2; count <= 1 << 17; count *= 4) {
        if (count <= 1 << 13) add<Dim, Real>({"size", direct(), count});
        for (const Choice& choice : {by_error(1e-3), fmm(1e-3), automatic()})
            add<Dim, Real>({"size", choice, count});
    }
}

void add_accuracy() {
    for (const double theta : {0.35, 0.5, 0.6, 0.7, 0.9}) add({"accuracy", by_angle(theta)});
    for (const double tolerance : {5e-2, 5e-3, 2e-3, 3e-4}) add({"accuracy", by_error(tolerance)});
    for (const double tolerance : {1e-1, 2e-2, 4e-3, 2e-3, 1e-3, 2e-4})
        add({"accuracy", fmm(tolerance)});
    for (const double tolerance : {4e-6, 2e-6})
        add({.suite = "unsoftened", .choice = fmm(tolerance), .softening = 0});

    constexpr std::size_t million = 1'000'000;
    for (const Choice& choice : {by_angle(0.6), by_angle(0.62), by_error(4e-3), by_error(2.5e-3)})
        add({"accuracy", choice, million});
    for (const std::string workload : test::smooth_workloads)
        for (const double tolerance : {4e-2, 1.5e-2, 2e-3, 1.4e-3, 2e-4}) {
            const Case job{"accuracy", fmm(tolerance), million, workload};
            workload == "plane" ? add<2>(job) : add(job);
        }
}

void add_features() {
    constexpr std::size_t count = 200'000;
    add({"plain", fmm(1e-3), count});
    add({"unequal-masses", fmm(1e-3), count, "mass-function"});
    add({.suite = "potentials", .choice = fmm(1e-3), .count = count, .with_potential = true});
    add<3, double, Spline>({"spline", fmm(1e-3), count});
    add<3, double, Spline>(
        {.suite = "spline-by-body", .choice = fmm(1e-3), .count = count, .with_sizes = true});
    add<3, double, RadiusPlummer>(
        {.suite = "radius-plummer", .choice = fmm(1e-3), .count = count, .with_sizes = true});
}

} // namespace

int main(int argc, char** argv) {
    add_sizes<3, double>();
    add_sizes<3, float>();
    add_sizes<2, double>();
    add_sizes<2, float>();
    for (const std::size_t count : {1'000'000U, 10'000'000U}) add({"size", fmm(1e-3), count});
    add_accuracy();
    add_features();
    for (Case job : {Case{"threads", direct()}, Case{"threads", by_angle(0.5)},
                     Case{"threads", by_angle(0.5), 1'000'000}, Case{"threads", fmm(1e-3)},
                     Case{"threads", fmm(1e-3), 1'000'000}})
        for (job.threads = 1; job.threads <= 2; ++job.threads) add(job);

    benchmark::Initialize(&argc, argv);
    benchmark::AddCustomContext("instruction_set", instruction_set);
    benchmark::RunSpecifiedBenchmarks();
}
