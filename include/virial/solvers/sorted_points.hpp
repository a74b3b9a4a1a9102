#pragma once

#include <virial/core/box.hpp>
#include <virial/parallel/executor.hpp>
#include <virial/simd/pack.hpp>
#include <virial/solvers/problem.hpp>
#include <virial/tree/tree.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace virial::detail::inline VIRIAL_ISA {

/// Reads the positions of the caller's points for a tree.
template <int Dim, Precision Real>
struct PositionsOf {
    Points<Dim, Real> points;

    VIRIAL_INLINE PerAxis<Dim, double> operator()(std::size_t i) const {
        return points[i].position;
    }
    VIRIAL_INLINE void prefetch(std::size_t i) const {
        VIRIAL_UNROLL
        for (int k = 0; k < Dim; ++k) VIRIAL_PREFETCH(&points.position(points.index(i), k));
    }
};

/// Points in the order of their tree. From here on, nothing depends on the caller's precision or
/// memory layout.
template <int Dim>
struct SortedPoints {
    tree::Tree<Dim> tree;
    std::vector<double> masses; ///< Empty for probes.
    std::vector<double> sizes;  ///< Empty if the points have none.

    template <Precision Real>
    void sort(const Points<Dim, Real>& points, View<const Real> mass, const Box<Dim>& box,
              tree::Split split, const Executor& executor) {
        tree.build(points.count, PositionsOf<Dim, Real>{points}, box, split, executor);
        const auto copy = [&](View<const Real> from, std::vector<double>& to) {
            to.resize(from.empty() ? 0 : points.count + tree::padding);
            if (from.empty()) return;
            executor.for_blocks(points.count, light_block, [&](std::size_t begin, std::size_t end) {
                for (std::size_t place = begin; place < end; ++place)
                    to[place] = from[points.index(tree.point_at(place))];
            });
        };
        copy(mass, masses);
        copy(points.size, sizes);
    }

    [[nodiscard]] bool are_sources() const { return !masses.empty(); }

    [[nodiscard]] VIRIAL_INLINE const double* axis(int k) const {
        return tree.coordinates()[k].data();
    }

    [[nodiscard]] Interval size_range(tree::Range places) const {
        return sizes.empty() ? Interval{0, 0} : tree::bounds<1>({{sizes.data()}}, places).axes[0];
    }
};

} // namespace virial::detail::inline VIRIAL_ISA
