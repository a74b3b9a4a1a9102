#pragma once

#include <virial/cuda/device.hpp>
#include <virial/parallel/executor.hpp>
#include <virial/solvers/problem.hpp>

#include <concepts>
#include <cstddef>
#include <vector>

namespace virial::detail::inline VIRIAL_ISA::gpu::inline VIRIAL_BACK_END {

template <int Dim, Precision Real>
VectorView<Dim, Real> axes_from(Real* first, std::size_t count) {
    PerAxis<Dim, View<Real>> axes;
    for (int k = 0; k < Dim; ++k) axes[k] = {first + static_cast<std::size_t>(k) * count, count};
    return VectorView<Dim, Real>{axes};
}

/// The quantities that some points have, in one array with the input before the results.
template <int Dim, Precision Real>
struct Layout {
    Points<Dim, Real> given;
    std::size_t inputs =
        given.count * (Dim + (given.mass.empty() ? 0 : 1) + (given.size.empty() ? 0 : 1));
    std::size_t results =
        given.count * ((given.acceleration.empty() ? 0 : Dim) + (given.potential.empty() ? 0 : 1));

    [[nodiscard]] Points<Dim, Real> points(Real* next) const {
        const std::size_t count = given.count;
        const auto take = [&](std::size_t columns) {
            return (next += columns * count) - columns * count;
        };
        Points<Dim, Real> laid{.count = count};
        if (count == 0) return laid;
        laid.position = axes_from<Dim>(take(Dim), count);
        if (!given.mass.empty()) laid.mass = {take(1), count};
        if (!given.size.empty()) laid.size = {take(1), count};
        if (!given.acceleration.empty()) laid.acceleration = axes_from<Dim>(take(Dim), count);
        if (!given.potential.empty()) laid.potential = {take(1), count};
        return laid;
    }

    VIRIAL_ITEM void pack_input(std::size_t i, Real* array) const {
        const std::size_t at = given.index(i);
        Real* next = array + i;
        for (int k = 0; k < Dim; ++k, next += given.count) *next = given.position(at, k);
        if (!given.mass.empty()) *next = given.mass[at];
        if (!given.size.empty()) next[given.mass.empty() ? 0 : given.count] = given.size[at];
    }

    VIRIAL_ITEM void unpack_result(std::size_t i, const Real* array) const {
        const std::size_t at = given.index(i);
        const Real* next = array + inputs + i;
        for (int k = 0; k < Dim && !given.acceleration.empty(); ++k, next += given.count)
            given.acceleration(at, k) = *next;
        if (!given.potential.empty()) given.potential[at] = *next;
    }
};

/// Some points on the other side: on the device if they are in the host's memory, or the reverse.
template <int Dim, Precision Real>
struct Mirror {
    Points<Dim, Real> upload(Device& device, const Points<Dim, Real>& points,
                             const Executor& executor) {
        const Layout<Dim, Real> layout = prepare(points);
        executor.for_blocks(points.count, light_block, [&](std::size_t begin, std::size_t end) {
            for (std::size_t i = begin; i < end; ++i) layout.pack_input(i, here_.data());
        });
        transfer(there_.data(), here_.data(), layout.inputs, device.stream);
        return layout.points(there_.data());
    }

    void download_results(Device& device, const Points<Dim, Real>& points,
                          const Executor& executor) {
        const Layout<Dim, Real> layout{points};
        transfer(here_.data() + layout.inputs, there_.data() + layout.inputs, layout.results,
                 device.stream);
        executor.for_blocks(points.count, light_block, [&](std::size_t begin, std::size_t end) {
            for (std::size_t i = begin; i < end; ++i) layout.unpack_result(i, here_.data());
        });
    }

    Points<Dim, Real> download(Device& device, const Points<Dim, Real>& points) {
        const Layout<Dim, Real> layout = prepare(points);
        Real* const array = there_.data();
        device.for_each(points.count, [=] VIRIAL_ITEM(Index i) { layout.pack_input(i, array); });
        transfer(here_.data(), array, layout.inputs, device.stream);
        return layout.points(here_.data());
    }

    void upload_results(Device& device, const Points<Dim, Real>& points) {
        const Layout<Dim, Real> layout{points};
        Real* const array = there_.data();
        transfer(array + layout.inputs, here_.data() + layout.inputs, layout.results,
                 device.stream);
        device.for_each(points.count, [=] VIRIAL_ITEM(Index i) { layout.unpack_result(i, array); });
        wait(device.stream);
    }

private:
    Layout<Dim, Real> prepare(const Points<Dim, Real>& points) {
        const Layout<Dim, Real> layout{points};
        there_.room(layout.inputs + layout.results);
        here_.resize(layout.inputs + layout.results);
        return layout;
    }

    std::vector<Real> here_;
    Buffer<Real> there_;
};

} // namespace virial::detail::inline VIRIAL_ISA::gpu::inline VIRIAL_BACK_END
