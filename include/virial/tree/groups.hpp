#pragma once

#include <virial/tree/node.hpp>
#include <virial/tree/pool.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

namespace virial::detail::tree {

/// Halves the cell of some siblings, one axis at a time, until each part fits in a group.
void split_siblings(std::span<const Node> nodes, std::span<const Node> siblings, unsigned axis_bit,
                    std::size_t group_size, const auto& emit) {
    if (siblings.empty()) return;
    const Range points{siblings.front().points.begin, siblings.back().points.end};
    if (points.size() <= group_size) return emit(points);
    if (siblings.size() == 1)
        return split_siblings(nodes, nodes.subspan(siblings[0].first_child, siblings[0].children),
                              4, group_size, emit);
    const auto lower = static_cast<std::size_t>(
        std::count_if(siblings.begin(), siblings.end(),
                      [&](const Node& node) { return (node.octant & axis_bit) == 0; }));
    split_siblings(nodes, siblings.first(lower), axis_bit / 2, group_size, emit);
    split_siblings(nodes, siblings.subspan(lower), axis_bit / 2, group_size, emit);
}

/// Divides the points into compact runs of whole leaves, each of at most `group_size`, which must
/// not be below the size of a leaf.
inline void find_groups(std::span<const Node> nodes, std::size_t group_size,
                        std::vector<Range>& groups) {
    std::size_t count = 0;
    split_siblings(nodes, nodes.first(1), 0, group_size, [&](Range /*group*/) { ++count; });
    resize_pool(groups, count);
    auto next = groups.begin();
    split_siblings(nodes, nodes.first(1), 0, group_size, [&](Range group) { *next++ = group; });
}

} // namespace virial::detail::tree
