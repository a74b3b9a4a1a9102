#pragma once

#include <virial/parallel/executor.hpp>
#include <virial/physics/expansion.hpp>
#include <virial/solvers/source_tree.hpp>
#include <virial/tree/pool.hpp>

#include <cstddef>
#include <vector>

namespace virial::detail::inline VIRIAL_ISA {

/// The moments of every cell, in units of its own mass and radius, where float can hold them.
template <int Dim, int Order, Precision Work>
class CellMoments {
public:
    using Series = Expansion<Dim, Order>;
    using Moments = typename Series::template Moments<Work>;

    void build(const SourceTree<Dim>& sources, const Executor& executor) {
        tree::resize_pool(moments_, sources.cells.size());
        sources.tree.upward(executor, [&](std::size_t i) {
            if (sources.tree.nodes()[i].is_leaf()) from_bodies(sources, i);
            else from_children(sources, i);
        });
    }

    const Moments& operator[](std::size_t i) const { return moments_[i]; }

private:
    using Pack = simd::Pack<Work>;

    static double per_length(double radius) { return radius > 1e-300 ? 1 / radius : 0; }

    void from_bodies(const SourceTree<Dim>& sources, std::size_t i) {
        const auto& cell = sources.cells[i];
        const tree::Range points = sources.tree.nodes()[i].points;
        const double scale = per_length(cell.radius);
        const double per_mass = 1 / cell.multipole.mass;
        typename Series::template Moments<Pack> sums;
        for (std::size_t first = points.begin; first < points.end; first += Pack::size) {
            PerAxis<Dim, Pack> offset;
            for (int k = 0; k < Dim; ++k)
                offset[k] = simd::load_scaled<Pack>(&sources.positions[k][first],
                                                    cell.multipole.centre[k], -scale);
            const auto is_body =
                simd::lane_numbers<Work>() < Pack(static_cast<Work>(points.end - first));
            const Pack none(Work{0});
            for (int k = 0; k < Dim; ++k) offset[k] = simd::select(is_body, offset[k], none);
            const Pack share = simd::select(
                is_body, simd::load_scaled<Pack>(&sources.masses[first], 0, per_mass), none);
            typename Series::template Moments<Pack> powers;
            Series::monomials(first == points.begin ? sums : powers, offset, share);
            if (first > points.begin)
                for (std::size_t n = 0; n < sums.size(); ++n) sums[n] += powers[n];
        }
        for (std::size_t first = 0; first < sums.size(); first += Pack::size) {
            const std::size_t count = (std::min)(Pack::size, sums.size() - first);
            const auto totals = simd::lanes(
                simd::sum_each<Pack>(count, [&](std::size_t n) { return sums[first + n]; }));
            for (std::size_t n = 0; n < count; ++n)
                moments_[i][first + n] =
                    totals[n] * static_cast<Work>(Series::term[first + n].inverse_factorial);
        }
        moments_[i][0] = 1;
    }

    void from_children(const SourceTree<Dim>& sources, std::size_t i) {
        const auto& cell = sources.cells[i];
        const tree::Node& node = sources.tree.nodes()[i];
        const double scale = per_length(cell.radius);
        Moments sum{};
        for (std::size_t j = node.first_child; j < node.first_child + node.children; ++j) {
            const auto& child = sources.cells[j];
            Moments part;
            Series::rescale(part, moments_[j], child.multipole.mass / cell.multipole.mass,
                            child.radius * scale);
            PerAxis<Dim, Work> delta;
            for (int k = 0; k < Dim; ++k)
                delta[k] = static_cast<Work>(
                    (cell.multipole.centre[k] - child.multipole.centre[k]) * scale);
            Series::template shift<true>(part, delta);
            for (std::size_t n = 0; n < sum.size(); ++n) sum[n] += part[n];
        }
        sum[0] = 1;
        moments_[i] = sum;
    }

    std::vector<Moments> moments_;
};

} // namespace virial::detail::inline VIRIAL_ISA
