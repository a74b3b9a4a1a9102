#pragma once

// How a problem reaches the device. The device itself only does sound ones: any other takes the
// way through the host, which mends it or names the cause.

#include <virial/cuda/device.hpp>
#include <virial/cuda/mirror.hpp>
#include <virial/solvers/placement.hpp>
#include <virial/solvers/problem.hpp>
#include <virial/solvers/repair.hpp>
#include <virial/solvers/tracers.hpp>

#include <array>
#include <cstddef>
#include <optional>

namespace virial::detail::inline VIRIAL_ISA::gpu::inline VIRIAL_BACK_END {

/// The workspace of a solver whose own is `Sum`.
template <int Dim, Precision Real, std::semiregular Sum>
struct Work {
    Device device;
    Sum sum;
    std::array<Mirror<Dim, Real>, 2> uploads;
    Buffer<Index> tracers_before;
    Buffer<Index> indices;
};

template <int Dim, Precision Real>
bool has_valid_input(Device& device, const Points<Dim, Real>& points) {
    return device.all_of(points.count,
                         [=] VIRIAL_ITEM(Index i) { return points.has_valid_input(i); });
}

template <int Dim, Precision Real>
bool has_finite_results(Device& device, const Points<Dim, Real>& points) {
    return device.all_of(points.count,
                         [=] VIRIAL_ITEM(Index i) { return has_finite_result(points, i); });
}

template <int Dim, Precision Real, SofteningPolicy Softening>
void set_tracers_apart(Device& device, Problem<Dim, Real, Softening>& problem,
                       Buffer<Index>& tracers_before, Buffer<Index>& indices) {
    const View<const Real> mass = problem.sources.mass;
    Index* const before = tracers_before.room(mass.size() + 1);
    device.for_each(mass.size(), [=] VIRIAL_ITEM(Index i) { before[i] = mass[i] == 0 ? 1 : 0; });
    const Index tracers = device.scan(before, mass.size());
    if (tracers == 0) return;
    Index* const order = indices.room(mass.size());
    device.for_each(mass.size(), [=] VIRIAL_ITEM(Index i) {
        order[mass[i] == 0 ? before[i] : tracers + i - before[i]] = i;
    });
    split_tracers(problem, order, tracers);
}

template <int Dim, Precision Real, SofteningPolicy Softening>
void store_zeros(Device& device, const Problem<Dim, Real, Softening>& problem) {
    device.for_each(problem.probes.count, [=] VIRIAL_ITEM(Index i) {
        problem.store(problem.probes, i, FieldSum<Dim, double>::zero());
    });
}

/// Solves an unchecked problem in the device's memory, unless its input or a result is not valid.
template <int Dim, Precision Real, SofteningPolicy Softening>
std::optional<Interactions> try_on_device(const auto& solver, Problem<Dim, Real, Softening> problem,
                                          auto& work) {
    Device& device = work.device;
    device.stream = solver.stream;
    if (!has_valid_input(device, problem.sources) || !has_valid_input(device, problem.probes))
        return std::nullopt;
    set_tracers_apart(device, problem, work.tracers_before, work.indices);
    Interactions done;
    if (problem.sources.count == 0) store_zeros(device, problem);
    else done = solver.sum(problem, work);
    if (!has_finite_results(device, problem.sources) || !has_finite_results(device, problem.probes))
        return std::nullopt;
    return done;
}

/// Solves a problem in the host's memory, as any solver does.
template <int Dim, Precision Real, SofteningPolicy Softening>
Interactions evaluate_copy(const auto& solver, const Problem<Dim, Real, Softening>& problem,
                           auto& work, const Executor& executor) {
    work.device.stream = solver.stream;
    const Interactions done = solver.sum(
        Problem<Dim, Real, Softening>{
            problem.G, problem.softening,
            work.uploads[0].upload(work.device, problem.sources, executor),
            work.uploads[1].upload(work.device, problem.probes, executor)},
        work);
    work.uploads[0].download_results(work.device, problem.sources, executor);
    work.uploads[1].download_results(work.device, problem.probes, executor);
    return done;
}

/// Whether the views are in the device's memory. It refuses a mixture.
template <int Dim, Precision Real, SofteningPolicy Softening>
bool lies_on_device(const Problem<Dim, Real, Softening>& problem) {
    std::optional<bool> all;
    const auto ask = [&](View<const Real> view, const char* name) {
        if (view.empty()) return;
        const bool on_device = is_on_device(view.data());
        if (all.value_or(on_device) != on_device)
            fail("the ", name, " view is in the memory of the ", on_device ? "GPU" : "host",
                 ", but the positions of the bodies are not");
        all = on_device;
    };
    for (const Points<Dim, Real>* points : {&problem.sources, &problem.probes}) {
        for (int k = 0; k < Dim; ++k) ask(points->position.axis(k), "position");
        for (int k = 0; k < Dim; ++k) ask(points->acceleration.axis(k), "acceleration");
        ask(points->mass, "mass");
        ask(points->size, "radius or softening");
        ask(points->potential, "potential");
    }
    return all.value_or(false);
}

template <class Base>
class DeviceDynamics;

struct OnDevice : InMemory {
    template <class Base>
    using Dynamics = DeviceDynamics<Base>;

    template <int Dim, Precision Real, SofteningPolicy Softening>
    static Interactions route(const auto& solver, const Problem<Dim, Real, Softening>& problem,
                              auto& work, const auto& solve) {
        if (!lies_on_device(problem)) return solve(problem);
        if (const auto done = try_on_device(solver, problem, work)) return *done;
        Mirror<Dim, Real> sources;
        Mirror<Dim, Real> probes;
        const Interactions done =
            solve({problem.G, problem.softening, sources.download(work.device, problem.sources),
                   probes.download(work.device, problem.probes)});
        sources.upload_results(work.device, problem.sources);
        probes.upload_results(work.device, problem.probes);
        return done;
    }
};

} // namespace virial::detail::inline VIRIAL_ISA::gpu::inline VIRIAL_BACK_END
