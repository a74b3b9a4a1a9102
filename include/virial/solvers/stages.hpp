#pragma once

// The direct sum for eight nearby states of one system at once, a state a lane.

#include <virial/core/column.hpp>
#include <virial/core/config.hpp>
#include <virial/parallel/executor.hpp>
#include <virial/physics/pair.hpp>
#include <virial/simd/pack.hpp>
#include <virial/solvers/problem.hpp>
#include <virial/solvers/tournament.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace virial::detail::inline VIRIAL_ISA {

inline constexpr std::size_t stage_count = 8;

/// One number a stage.
struct alignas(64) Octet : std::array<double, stage_count> {
    [[nodiscard]] VIRIAL_INLINE simd::Doubles pack(std::size_t first) const {
        return simd::load(data() + first);
    }
    VIRIAL_INLINE void set(std::size_t first, const simd::Doubles& values) {
        simd::store(data() + first, values);
    }
};

/// Calls `visit(first stage)` for each pack of an `Octet`.
VIRIAL_INLINE void for_stage_packs(const auto& visit) {
    VIRIAL_UNROLL
    for (std::size_t first = 0; first < stage_count; first += simd::Doubles::size) visit(first);
}

/// Positions are a base plus a small offset, so that a close pair far from the origin keeps all the
/// digits of its distance.
template <int Dim>
struct Stages {
    using Vectors = std::vector<PerAxis<Dim, Octet>>;

    Octet time{};
    VectorColumn<Dim, double> base;
    Vectors offset;
    Vectors velocity; ///< Empty unless a force reads it.
    Vectors acceleration;

    struct Member {
        double pull; ///< G m
        double size;
        std::size_t index;
    };
    std::vector<Member> members; ///< The sources, and then the tracers.
    std::size_t sources = 0;

    template <Precision Real, SofteningPolicy Softening>
    void enlist(const Problem<Dim, Real, Softening>& problem) {
        members.clear();
        sources = problem.sources.count;
        for (const Points<Dim, Real>* points : {&problem.sources, &problem.probes})
            for (std::size_t i = 0; i < points->count; ++i)
                members.push_back(
                    {problem.G * (*points)[i].mass, (*points)[i].size, points->index(i)});
    }
};

template <int Dim, SofteningPolicy Softening>
class StageTiles {
public:
    static constexpr std::size_t width = 1;

    StageTiles(Stages<Dim>& stages, const Softening& softening)
        : members_(stages.members.data()), offset_(stages.offset.data()),
          acceleration_(stages.acceleration.data()), law_{softening} {
        for (int k = 0; k < Dim; ++k) base_[k] = stages.base[k].data();
    }

    VIRIAL_NOINLINE void triangle(Span tile) const { rows<true, true>(tile, tile); }
    VIRIAL_NOINLINE void tile_pair(Span some, Span columns) const {
        rows<false, true>(some, columns);
    }
    VIRIAL_NOINLINE void probe(Span tracers, Span sources) const {
        rows<true, false>(tracers, sources);
    }

private:
    using Pack = simd::Doubles;

    /// Each row meets the columns that come before it.
    template <bool Starts, bool Mutual>
    VIRIAL_INLINE void rows(Span some, Span columns) const {
        const StageTiles self = *this; // Stores of packs could alias the members.
        for (std::size_t first = 0; first < stage_count; first += Pack::size)
            for (std::size_t i = some.begin; i < some.end; ++i) {
                const auto row = self.members_[i];
                PerAxis<Dim, Pack> base;
                PerAxis<Dim, Pack> offset;
                auto sum = Starts ? FieldSum<Dim, Pack>::zero() : self.load(row.index, first);
                VIRIAL_UNROLL
                for (int k = 0; k < Dim; ++k) {
                    base[k] = Pack(self.base_[k][row.index]);
                    offset[k] = self.offset_[row.index][k].pack(first);
                }
                for (std::size_t j = columns.begin; j < (std::min)(i, columns.end); ++j) {
                    const auto& column = self.members_[j];
                    const std::size_t other = column.index;
                    PerAxis<Dim, Pack> coarse;
                    PerAxis<Dim, Pack> fine;
                    VIRIAL_UNROLL
                    for (int k = 0; k < Dim; ++k) {
                        coarse[k] = Pack(self.base_[k][other]) - base[k];
                        fine[k] = offset[k] - self.offset_[other][k].pack(first);
                    }
                    const Separation<Dim, Pack> pair{fine, coarse};
                    const Kernel<Pack> kernel = self.law_(pair, Pack(row.size), Pack(column.size));
                    attract<false>(sum, pair, kernel, Pack(column.pull));
                    if constexpr (Mutual) {
                        FieldSum<Dim, Pack> reaction = self.load(other, first);
                        react<false>(reaction, pair, kernel, Pack(row.pull));
                        self.store(other, first, reaction);
                    }
                }
                self.store(row.index, first, sum);
            }
    }

    [[nodiscard]] VIRIAL_INLINE FieldSum<Dim, Pack> load(std::size_t index,
                                                         std::size_t first) const {
        auto sum = FieldSum<Dim, Pack>::zero();
        VIRIAL_UNROLL
        for (int k = 0; k < Dim; ++k) sum.acceleration[k] = acceleration_[index][k].pack(first);
        return sum;
    }
    VIRIAL_INLINE void store(std::size_t index, std::size_t first,
                             const FieldSum<Dim, Pack>& sum) const {
        VIRIAL_UNROLL
        for (int k = 0; k < Dim; ++k) acceleration_[index][k].set(first, sum.acceleration[k]);
    }

    const typename Stages<Dim>::Member* members_;
    PerAxis<Dim, const double*> base_{};
    const PerAxis<Dim, Octet>* offset_;
    PerAxis<Dim, Octet>* acceleration_;
    PairLaw<Softening> law_;
};

template <int Dim, SofteningPolicy Softening>
void sum_stages(Stages<Dim>& stages, const Softening& softening, const Executor& executor) {
    const StageTiles<Dim, Softening> tiles{stages, softening};
    const std::size_t sources = stages.sources;
    sum_pairs(tiles, sources, executor);
    if (stages.members.size() == sources) return;
    executor.for_blocks(stages.members.size() - sources, 1 + 8192 / (1 + sources),
                        [&](std::size_t begin, std::size_t end) {
                            tiles.probe({sources + begin, sources + end}, {0, sources});
                        });
}

} // namespace virial::detail::inline VIRIAL_ISA
