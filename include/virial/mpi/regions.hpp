#pragma once

// What a rank tells the others of its points.

#include <virial/core/box.hpp>
#include <virial/mpi/curve.hpp>
#include <virial/solvers/acceptance.hpp>
#include <virial/solvers/source_tree.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace virial::detail::inline VIRIAL_ISA {

/// Some targets that lie close together.
template <int Dim>
struct Region {
    Box<Dim> box;
    Interval sizes;
    Estimate estimate;
};

/// Where a region's targets are in their own rank.
template <int Dim>
struct Members {
    const SortedPoints<Dim>* points;
    tree::Range places;
};

/// The top of a rank's trees. A box that reaches into another domain could draw all the bodies
/// there, so those along the two cuts are split further.
template <int Dim>
struct Outline {
    std::vector<Region<Dim>> regions;
    std::vector<Members<Dim>> members;

    void add(const SortedPoints<Dim>& points, const Domains<Dim>& domains) {
        splits_left_ = 512;
        add(points, domains, points.tree.nodes()[0]);
    }

private:
    static constexpr std::size_t least_regions = 96;

    void add(const SortedPoints<Dim>& points, const Domains<Dim>& domains, const tree::Node& node) {
        const bool is_large =
            !node.is_leaf() && node.points.size() > 128 + points.tree.size() / least_regions;
        if (!is_large) {
            const Box<Dim> box = tree::bounds(points.tree.coordinates(), node.points);
            if (box.longest_side() == 0 || splits_left_ == 0 || domains.owns(box)) {
                regions.push_back({box, points.size_range(node.points), {}});
                members.push_back({&points, node.points});
                return;
            }
            --splits_left_;
        }
        for (std::uint32_t i = node.points.begin; node.is_leaf() && i < node.points.end; ++i)
            add(points, domains, {.points = {i, i + 1}});
        for (const tree::Node& child :
             points.tree.nodes().subspan(node.is_leaf() ? 0 : node.first_child, node.children))
            add(points, domains, child);
    }

    std::size_t splits_left_ = 0;
};

/// Appends the cells under one as points, none with more than `most` bodies unless it is a leaf.
template <int Dim>
void sketch(const SourceTree<Dim>& sources, std::size_t cell, std::size_t most,
            std::vector<Point<Dim, double>>& points) {
    const tree::Node& node = sources.tree.nodes()[cell];
    if (node.is_leaf() || node.points.size() <= most)
        return points.push_back(sources.monopole(cell));
    for (std::size_t j = 0; j < node.children; ++j)
        sketch(sources, node.first_child + j, most, points);
}

} // namespace virial::detail::inline VIRIAL_ISA
