#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

namespace virial::detail::tree {

/// Consecutive places in the tree's order of points.
struct Range {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;

    [[nodiscard]] constexpr std::uint32_t size() const { return end - begin; }
    [[nodiscard]] bool overlaps(const Range& other) const {
        return (std::max)(begin, other.begin) < (std::min)(end, other.end);
    }
};

/// A cell. One with children has at least two.
struct Node {
    Range points;
    std::uint32_t first_child = 0;
    std::uint8_t children = 0;
    std::uint8_t octant = 0; ///< Its place in its parent.
    std::uint8_t shared = 0; ///< The leading bits that its points' keys have in common.
    double side = 0;         ///< No side of the box around its points is longer.

    [[nodiscard]] constexpr bool is_leaf() const { return children == 0; }
};

using NodeList = std::span<const std::uint32_t>;

} // namespace virial::detail::tree
