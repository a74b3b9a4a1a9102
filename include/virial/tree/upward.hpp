#pragma once

#include <virial/parallel/executor.hpp>
#include <virial/tree/block.hpp>
#include <virial/tree/node.hpp>
#include <virial/tree/tree.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>

namespace virial::detail::tree::inline VIRIAL_ISA {

/// Nodes in tiers, where none needs another of its own or a higher tier.
template <std::size_t Width>
class Tiers {
public:
    static constexpr std::size_t most_blocks = 64;

    void add(std::size_t node, std::size_t tier) {
        nodes_[tier][counts_[tier]++] = static_cast<std::uint32_t>(node);
    }

    void visit_all(const auto& visit) {
        for (std::size_t tier = 0; tier < nodes_.size(); ++tier) {
            const std::size_t count = counts_[tier];
            if (count > 0) std::fill_n(&nodes_[tier][count], Width, nodes_[tier][count - 1]);
            for (std::size_t i = 0; i < count; i += Width) visit(NodeList{&nodes_[tier][i], Width});
        }
    }

private:
    static constexpr std::size_t most_leaves = block_size / full_leaf;

    std::array<std::array<std::uint32_t, most_blocks * most_leaves + Width>,
               std::bit_width(most_leaves)>
        nodes_;
    std::array<std::size_t, std::bit_width(most_leaves)> counts_{};
};

/// Calls `visit(nodes)` on all nodes, `Width` at a time and children before their parent. The nodes
/// of one call are all leaves, or else none is. Spare places repeat a node.
template <std::size_t Width, int Dim>
void upward(const Tree<Dim>& tree, const Executor& executor,
            const std::invocable<NodeList> auto& visit) {
    const auto nodes = tree.nodes();
    const std::size_t top = tree.level_begin(tree.depth());
    const auto is_lowest = [&](std::size_t i) {
        return nodes[i].is_leaf() || nodes[i].first_child >= top;
    };
    const auto pass = [&](std::size_t first, std::size_t last, bool lowest) {
        executor.for_blocks(
            last - first, Tiers<Width>::most_blocks, [&](std::size_t begin, std::size_t end) {
                Tiers<Width> tiers;
                // A block is cut so that this is the height of each node.
                const auto add_by_height = [&](std::size_t i) {
                    tiers.add(i, static_cast<std::size_t>(
                                     std::bit_width((nodes[i].points.size() - 1) / full_leaf)));
                };
                for (std::size_t i = first + begin; i < first + end; ++i) {
                    if (is_lowest(i) != lowest) continue;
                    if (!lowest || nodes[i].is_leaf()) {
                        tiers.add(i, 0);
                        continue;
                    }
                    add_by_height(i);
                    for (std::size_t j = 0; j < nodes_under(nodes[i].points.size()); ++j)
                        add_by_height(nodes[i].first_child + j);
                }
                tiers.visit_all(visit);
            });
    };
    pass(0, top, true);
    for (std::size_t level = tree.depth(); level-- > 0;)
        pass(tree.level_begin(level), tree.level_begin(level + 1), false);
}

} // namespace virial::detail::tree::inline VIRIAL_ISA
