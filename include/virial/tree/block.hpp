#pragma once

#include <virial/core/box.hpp>
#include <virial/core/number.hpp>
#include <virial/simd/convert.hpp>
#include <virial/simd/pack.hpp>
#include <virial/tree/coordinates.hpp>
#include <virial/tree/keys.hpp>
#include <virial/tree/node.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

namespace virial::detail::tree::inline VIRIAL_ISA {

/// The points of a leaf in a tree of halves. They fill whole packs on every instruction set.
inline constexpr std::uint32_t full_leaf = 16;
inline constexpr std::uint32_t block_size = 256;

/// The nodes under a block of this many points.
constexpr std::size_t nodes_under(std::size_t points) {
    return 2 * divide_up(points, full_leaf) - 2;
}

/// Cuts a small cell by count, each time across its longest side, so that all leaves but one are
/// full. Points are only labelled with their part, and move once at the end.
template <int Dim>
class Block {
public:
    Block(Coordinates<Dim>& coordinates, std::span<Entry> entries, Range places)
        : coordinates_(coordinates), entries_(entries), places_(places),
          packs_(divide_up(places.size(), Pack::size)) {
        PerAxis<Dim, const double*> arrays;
        for (int k = 0; k < Dim; ++k) {
            std::fill_n(&old_[k][(packs_ - 1) * Pack::size], Pack::size,
                        coordinates[k][places.begin]);
            std::copy_n(&coordinates[k][places.begin], places.size(), old_[k].begin());
            arrays[k] = old_[k].data();
        }
        const Box<Dim> box = bounds(arrays, {0, places.size()});
        const double scale = box.longest_side() > 1e-290 ? (steps - 1) / box.longest_side() : 0;
        // A key is a whole number: a rough coordinate, then the index, so that no two are equal.
        const Pack rounder(0x1p23F);
        for (std::size_t p = 0; p < packs_; ++p) {
            const std::size_t first = p * Pack::size;
            const auto is_point = simd::first_lanes<float>(places.size() - first);
            const Pack index = simd::lane_numbers<float>() + Pack(static_cast<float>(first));
            for (int k = 0; k < Dim; ++k) {
                const Pack x = simd::load_scaled<Pack>(&old_[k][first], box.axes[k].low, scale);
                keys_[k][p] = (opaque(x + rounder) - rounder) * Pack(float{block_size}) + index;
            }
            labels_[p] = simd::select(is_point, Pack(0.0F), Pack(-1.0F));
        }
        for (int k = 0; k < Dim; ++k)
            keys_box_[k] = {0, (static_cast<std::uint32_t>(box.axes[k].width() * scale) + 2) *
                                   block_size};
    }

    /// Writes the nodes under `node` from its first child on, and puts the points in their order.
    void split(std::span<Node> nodes, Node& node) {
        split(nodes, node, keys_box_);
        std::array<Entry, block_size> entries;
        std::copy_n(&entries_[places_.begin], places_.size(), entries.begin());
        std::array<std::uint32_t, block_size / full_leaf> filled{};
        for (std::size_t i = 0; i < places_.size(); ++i) {
            const auto first =
                static_cast<std::uint32_t>(simd::lane(labels_[i / Pack::size], i % Pack::size));
            const std::size_t place = places_.begin + first + filled[first / full_leaf]++;
            entries_[place] = entries[i];
            VIRIAL_UNROLL
            for (int k = 0; k < Dim; ++k) coordinates_[k][place] = old_[k][i];
        }
    }

private:
    using Pack = simd::Pack<float>;
    using Packs = std::array<Pack, block_size / Pack::size>;
    using KeyBox = PerAxis<Dim, Range>;

    static constexpr double steps = 0x1p23 / block_size;

    void split(std::span<Node> nodes, Node& node, const KeyBox& box) {
        // An even number of leaves on one side keeps leaves in pairs.
        const auto leaves = static_cast<std::uint32_t>(divide_up(node.points.size(), full_leaf));
        const std::uint32_t lower = full_leaf * (leaves == 2 ? 1 : (leaves + 1) / 4 * 2);
        int axis = 0;
        for (int k = 1; k < Dim; ++k) axis = box[k].size() > box[axis].size() ? k : axis;
        std::array<KeyBox, 2> boxes{box, box};
        boxes[0][axis].end = boxes[1][axis].begin =
            cut(node.points.begin - places_.begin, lower, keys_[axis], box[axis]);

        const std::uint32_t middle = node.points.begin + lower;
        const auto under_lower = static_cast<std::uint32_t>(nodes_under(lower));
        node.children = 2;
        nodes[node.first_child] = {.points = {node.points.begin, middle},
                                   .first_child = node.first_child + 2,
                                   .side = node.side};
        nodes[node.first_child + 1] = {.points = {middle, node.points.end},
                                       .first_child = node.first_child + 2 + under_lower,
                                       .octant = 1,
                                       .side = node.side};
        for (std::size_t half = 0; half < 2; ++half)
            if (Node& child = nodes[node.first_child + half]; child.points.size() > full_leaf)
                split(nodes, child, boxes[half]);
    }

    /// Finds a key with `lower` of a part's keys below it, and gives the others a new label.
    std::uint32_t cut(std::uint32_t label, std::uint32_t lower, const Packs& keys, Range range) {
        Packs own;
        for (std::size_t p = 0; p < packs_; ++p)
            own[p] =
                simd::select(labels_[p] == Pack(static_cast<float>(label)), keys[p], Pack(-1.0F));
        std::uint32_t others = 0;
        const auto count_below = [&](std::uint32_t key) VIRIAL_INLINE_LAMBDA {
            int count = 0;
            for (std::size_t p = 0; p < packs_; ++p)
                count +=
                    std::popcount(simd::lane_bits<float>(own[p] < Pack(static_cast<float>(key))));
            return static_cast<std::uint32_t>(count) - others;
        };
        others = count_below(0);
        std::uint32_t key = 0;
        for (std::uint32_t below = 0; below != lower;) {
            key = (range.begin + range.end) / 2;
            below = count_below(key);
            // Masks, because a branch would be mispredicted half of the time.
            const std::uint32_t is_low = -static_cast<std::uint32_t>(below < lower);
            range = {(key & is_low) | (range.begin & ~is_low),
                     (range.end & is_low) | (key & ~is_low)};
        }
        for (std::size_t p = 0; p < packs_; ++p)
            labels_[p] = simd::select(own[p] < Pack(static_cast<float>(key)), labels_[p],
                                      Pack(static_cast<float>(label + lower)));
        return key;
    }

    PerAxis<Dim, Packs> keys_;
    Packs labels_; ///< Where each point's part starts in the block.
    PerAxis<Dim, std::array<double, block_size>> old_;
    Coordinates<Dim>& coordinates_;
    std::span<Entry> entries_;
    KeyBox keys_box_;
    Range places_;
    std::size_t packs_;
};

} // namespace virial::detail::tree::inline VIRIAL_ISA
