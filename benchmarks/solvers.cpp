// One whole evaluation through Gravity, with its error beside its time.
#include "workloads.hpp"

#include <virial/virial.hpp>

#include <benchmark/benchmark.h>

#include <concepts>
#include <map>
#include <string>

namespace {

using namespace virial;

struct Case {
    std::string workload = "plummer";
    std::size_t count = 100'000;
    AnySolver solver;
    double setting = 0; ///< Theta, if the solver has one.
    int threads = 1;
};

template <int Dim, Precision Real>
void run(benchmark::State& state, const Case& job) {
    const Bodies<Dim, Real> bodies = bench::workload<Dim>(job.workload, job.count);
    Gravity<Dim, AnySolver, Plummer, Real> gravity{
        {.softening = {bench::softening}, .solver = job.solver, .executor = OpenMp{job.threads}}};
    VectorColumn<Dim, Real> acceleration;
    acceleration.resize(job.count);
    gravity.evaluate(sources_of(bodies), {acceleration.view()});
    for ([[maybe_unused]] auto iteration : state)
        gravity.evaluate(sources_of(bodies), {acceleration.view()});

    // The error is the same in every repetition, and costs more than the evaluation.
    static std::map<const Case*, double> errors;
    if (!errors.contains(&job))
        errors[&job] = force_error(gravity, sources_of(bodies)).percentile_99;
    const auto count = static_cast<double>(job.count);
    state.counters["error"] = errors[&job];
    state.counters["interactions_per_body"] =
        static_cast<double>(gravity.interactions().total()) / count;
    state.counters["time_per_body"] = {count, benchmark::Counter::kIsIterationInvariantRate |
                                                  benchmark::Counter::kInvert};
}

template <int Dim, Precision Real>
void add(const char* suite, const Case& job) {
    const std::string name =
        detail::join(suite, "/", job.solver.name(), "/", job.workload, "/", Dim, "d/",
                     std::same_as<Real, float> ? "float" : "double", "/n:", job.count,
                     "/setting:", job.setting, "/threads:", job.threads);
    benchmark::RegisterBenchmark(name.c_str(),
                                 [job](benchmark::State& state) { run<Dim, Real>(state, job); })
        ->Unit(benchmark::kMillisecond)
        ->UseRealTime()
        ->MinTime(0.1);
}

Case tree(const char* workload, std::size_t count, double theta, int threads = 1) {
    return {workload, count, BarnesHut{.theta = theta}, theta, threads};
}

template <int Dim, Precision Real>
void add_sizes() {
    for (std::size_t count = 8; count <= 1 << 21; count *= 4) {
        if (count <= 1 << 15) add<Dim, Real>("size", {.count = count, .solver = Direct{}});
        add<Dim, Real>("size", tree("plummer", count, 0.5));
    }
}

} // namespace

int main(int argc, char** argv) {
    add_sizes<3, double>();
    add_sizes<3, float>();
    add_sizes<2, double>();
    add_sizes<2, float>();
    for (const double theta : {0.3, 0.4, 0.5, 0.6, 0.7, 0.9}) {
        for (const char* workload : {"plummer", "hernquist", "disc", "cube"})
            add<3, double>("accuracy", tree(workload, 100'000, theta));
        add<2, double>("accuracy", tree("plane", 100'000, theta));
        add<3, double>("accuracy", tree("plummer", 1'000'000, theta));
    }
    for (const int threads : {1, 2}) {
        add<3, double>("threads", {.count = 100'000, .solver = Direct{}, .threads = threads});
        for (const std::size_t count : {100'000U, 1'000'000U})
            add<3, double>("threads", tree("plummer", count, 0.5, threads));
    }
    benchmark::Initialize(&argc, argv);
    benchmark::AddCustomContext("instruction_set", instruction_set);
    benchmark::RunSpecifiedBenchmarks();
}
