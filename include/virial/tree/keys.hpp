#pragma once

#include <virial/core/box.hpp>
#include <virial/core/config.hpp>
#include <virial/core/number.hpp>
#include <virial/core/vector.hpp>

#include <algorithm>
#include <cstdint>

namespace virial::detail::tree {

/// A point's Morton key in the high 33 bits and its index in the low 31, so that sorting entries
/// orders points along the curve, and equal keys by index.
using Entry = std::uint64_t;

inline constexpr int index_bits = 31;
inline constexpr int key_bits = 64 - index_bits;
static_assert(max_bodies < Entry{1} << index_bits);

/// The levels of the tree that one key resolves. Points that it cannot tell apart get new keys.
template <int Dim>
inline constexpr int key_levels = key_bits / Dim;

constexpr std::uint64_t key_of(Entry entry) { return entry >> index_bits; }
constexpr std::uint32_t index_of(Entry entry) {
    return static_cast<std::uint32_t>(entry & ((Entry{1} << index_bits) - 1));
}

/// The `count` bits of a key that follow its first `shared`. Each bit halves a cell along one axis.
template <int Dim>
constexpr unsigned octant_of(Entry entry, int shared, int count) {
    return static_cast<unsigned>(key_of(entry) >> (Dim * key_levels<Dim> - shared - count)) &
           ((1U << count) - 1);
}

/// Moves bit i of a 16-bit number to bit Dim i.
template <int Dim>
    requires Dimension<Dim>
constexpr std::uint64_t spread_bits(std::uint64_t bits) {
    if constexpr (Dim == 2) {
        bits = (bits | bits << 8) & 0x00ff00ff;
        bits = (bits | bits << 4) & 0x0f0f0f0f;
        bits = (bits | bits << 2) & 0x33333333;
        return (bits | bits << 1) & 0x55555555;
    } else {
        bits = (bits | bits << 16) & 0x0000ff0000ff;
        bits = (bits | bits << 8) & 0x00f00f00f00f;
        bits = (bits | bits << 4) & 0x0c30c30c30c3;
        return (bits | bits << 2) & 0x249249249249;
    }
}

/// Makes the keys of points in the smallest cube around a box.
template <int Dim>
class Grid {
public:
    VIRIAL_PORTABLE explicit Grid(const Box<Dim>& box) : side_(box.longest_side()) {
        // Below this side the scale would overflow; such points count as coincident.
        constexpr double least_side = 1e-290;
        scale_ = side_ > least_side ? double{cells} / side_ : 0;
        for (int k = 0; k < Dim; ++k) corner_[k] = box.axes[k].low;
    }

    [[nodiscard]] constexpr double side() const { return side_; }

    [[nodiscard]] VIRIAL_PORTABLE Entry entry(const PerAxis<Dim, double>& point,
                                              std::uint32_t index) const {
        std::uint64_t key = 0;
        VIRIAL_UNROLL
        for (int k = 0; k < Dim; ++k) {
            const auto cell = static_cast<std::int32_t>((point[k] - corner_[k]) * scale_);
            key = key << 1 |
                  spread_bits<Dim>(static_cast<std::uint64_t>((std::min)(cell, cells - 1)));
        }
        return key << index_bits | index;
    }

private:
    static constexpr std::int32_t cells = 1 << key_levels<Dim>;

    PerAxis<Dim, double> corner_{};
    double side_;
    double scale_ = 0;
};

} // namespace virial::detail::tree
