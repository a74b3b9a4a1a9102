#pragma once

#include <virial/core/number.hpp>
#include <virial/parallel/executor.hpp>
#include <virial/simd/pack.hpp>
#include <virial/solvers/direct_columns.hpp>
#include <virial/solvers/direct_tiles.hpp>
#include <virial/solvers/problem.hpp>
#include <virial/solvers/scale.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <string_view>

namespace virial::inline VIRIAL_ISA {

/// The sum over all pairs, in the caller's precision. Its time grows as N^2.
struct Direct {
    static constexpr std::string_view name = "direct";
    static constexpr Forces forces() { return Forces::direct; }

    template <int Dim, Precision Real>
    using Workspace = detail::SourceStore<Dim, Real>;

    template <int Dim, Precision Real, SofteningPolicy Softening>
    Interactions evaluate(const Problem<Dim, Real, Softening>& problem,
                          Workspace<Dim, Real>& workspace, const Executor& executor) const;

private:
    /// Below half of the sources, pairs are no longer worth sharing.
    static bool wants_few(const auto& sources) {
        return sources.wanted != nullptr && 2 * sources.targets() <= sources.count;
    }

    /// Only float needs other units.
    template <int Dim, Precision Real, SofteningPolicy Softening>
    static bool needs_copy(const Problem<Dim, Real, Softening>& problem) {
        return std::same_as<Real, float> || !problem.sources.in_columns ||
               problem.probes.count > 0 || wants_few(problem.sources) ||
               (PairLaw<Softening>::reads_size && problem.sources.size.empty());
    }

    template <int Dim, Precision Real, SofteningPolicy Softening>
    static void sum_in_place(const Problem<Dim, Real, Softening>& problem,
                             const Executor& executor) {
        const Points<Dim, Real>& sources = problem.sources;
        detail::Tiles<Dim, Real, Softening, false> tiles{
            {{}, sources.mass.data(), sources.size.data(), {}, nullptr}, {problem.softening}};
        VIRIAL_UNROLL
        for (int k = 0; k < Dim; ++k) {
            tiles.bodies.position[k] = sources.position.axis(k).data();
            tiles.bodies.acceleration[k] = sources.acceleration.axis(k).data();
        }
        detail::sum_pairs(tiles, sources.count, executor);
        if (problem.G == 1) return;
        const auto G = simd::constant<simd::Pack<Real>>(problem.G);
        for (std::size_t i = 0; i < sources.count; i += simd::width<Real>)
            for (Real* column : tiles.bodies.acceleration.values)
                simd::store(column + i, G * simd::load(column + i));
    }

    template <bool WithPotential, int Dim, Precision Real, SofteningPolicy Softening>
    static void sum_on_copy(const Problem<Dim, Real, Softening>& problem,
                            Workspace<Dim, Real>& workspace, const Executor& executor) {
        using Tiles = detail::Tiles<Dim, Real, Softening, WithPotential>;
        using Data = typename Tiles::Data;
        const std::size_t count = problem.sources.count;
        detail::Scale scale;
        if constexpr (std::same_as<Real, float>)
            scale = detail::Scale::for_float(detail::Survey<Dim>::of(problem.sources, executor),
                                             detail::Survey<Dim>::of(problem.probes, executor),
                                             problem.softening);
        const auto copy = workspace.template room<Data>(count);
        executor.for_blocks(count, light_block, [&](std::size_t begin, std::size_t end) {
            copy.read(problem.sources, {begin, end}, begin, scale);
        });
        const Tiles tiles{copy.template columns<Data>(), {problem.softening, scale.length}};
        if (wants_few(problem.sources)) {
            executor.for_blocks(count, 1 + count / 64, [&](std::size_t begin, std::size_t end) {
                for (std::size_t i = begin; i < end; ++i)
                    if (problem.sources.is_wanted(i))
                        problem.store(problem.sources, i, scale.restore(tiles.single(i, count)));
            });
        } else if (problem.sources.wants_field()) {
            detail::sum_pairs(tiles, count, executor);
            executor.for_blocks(count, light_block, [&](std::size_t begin, std::size_t end) {
                copy.write(problem.sources, {begin, end}, begin, scale, problem.G);
            });
        }
        if (problem.probes.count == 0) return;

        const std::size_t block =
            round_up(divide_up(detail::min_tile * detail::max_tile, count), 4 * Tiles::width);
        executor.for_blocks(problem.probes.count, block, [&](std::size_t begin, std::size_t end) {
            detail::ProbeStore<Dim, Real> store;
            for (std::size_t first = begin; first < end; first += store.most) {
                const detail::Span span{first, (std::min)(end, first + store.most)};
                const auto probes = store.template room<Data>(span.end - first);
                probes.read(problem.probes, span, 0, scale);
                for (std::size_t j = 0; j < count; j += detail::max_tile)
                    tiles.probe(probes.template columns<Data>(), {0, span.end - first},
                                {j, (std::min)(count, j + detail::max_tile)});
                probes.write(problem.probes, span, 0, scale, problem.G);
            }
        });
    }
};

// Not inline, so that `extern template` can keep it out of a source file.
template <int Dim, Precision Real, SofteningPolicy Softening>
Interactions Direct::evaluate(const Problem<Dim, Real, Softening>& problem,
                              Workspace<Dim, Real>& workspace, const Executor& executor) const {
    const Points<Dim, Real>& sources = problem.sources;
    if (problem.wants_potential()) sum_on_copy<true>(problem, workspace, executor);
    else if (needs_copy(problem)) sum_on_copy<false>(problem, workspace, executor);
    else {
        sum_in_place(problem, executor);
        return {.bodies = sources.count * (sources.count - 1)};
    }
    const std::size_t rows =
        wants_few(sources) || !sources.wants_field() ? sources.targets() : sources.count;
    return {.bodies = rows * (sources.count - 1) + sources.count * problem.probes.count};
}

} // namespace virial::inline VIRIAL_ISA
