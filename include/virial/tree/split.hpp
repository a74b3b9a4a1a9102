#pragma once

// How one cell is split, given its points in the order of their keys.

#include <virial/core/config.hpp>
#include <virial/tree/keys.hpp>
#include <virial/tree/node.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace virial::detail::tree {

/// After this many halvings, cells are split by index, which ends the tree within 32 more levels.
inline constexpr std::size_t max_halvings = 672;
inline constexpr std::size_t max_depth = max_halvings + 32;

/// Splits the cells of one level.
template <int Dim>
struct Splitter {
    const Entry* entries;
    int axes; ///< Of one split.
    std::size_t depth;

    /// Zero if the keys do not tell the points apart.
    [[nodiscard]] VIRIAL_PORTABLE std::uint64_t key_difference(const Node& node) const {
        if (depth * static_cast<std::size_t>(axes) >= max_halvings) return 0;
        return key_of(entries[node.points.begin] ^ entries[node.points.end - 1]);
    }

    /// Shrinks a cell until its points lie in different children.
    VIRIAL_PORTABLE void shrink(Node& node) const {
        if (const std::uint64_t difference = key_difference(node))
            node = narrowed(node, (Dim * key_levels<Dim> - 64 + std::countl_zero(difference)) /
                                      axes * axes);
    }

    /// Coincident points are split into equal runs, so that no leaf is ever large.
    VIRIAL_PORTABLE void for_children(const Node& node, const auto& visit) const {
        const bool coincident = key_difference(node) == 0;
        Node child{.points = {0, node.points.begin}, .shared = node.shared, .side = node.side};
        if (!coincident) child = narrowed(child, node.shared + axes);
        const auto octant = [&](Entry entry) { return octant_of<Dim>(entry, node.shared, axes); };
        for (unsigned part = 0; child.points.end < node.points.end; ++part) {
            const std::uint32_t begin = child.points.begin = child.points.end;
            if (coincident) {
                child.octant = static_cast<std::uint8_t>(part);
                child.points.end =
                    (std::min)(node.points.end, begin + ((node.points.size() - 1) >> axes) + 1);
            } else {
                child.octant = static_cast<std::uint8_t>(octant(entries[begin]));
                const Entry* const end = std::partition_point(
                    entries + begin, entries + node.points.end,
                    [&](Entry entry) { return octant(entry) == child.octant; });
                child.points.end = static_cast<std::uint32_t>(end - entries);
            }
            visit(child);
        }
    }

private:
    VIRIAL_PORTABLE static Node narrowed(Node node, int shared) {
        node.side /= static_cast<double>(1U << (shared / Dim - node.shared / Dim));
        node.shared = static_cast<std::uint8_t>(shared);
        return node;
    }
};

} // namespace virial::detail::tree
