#pragma once

#include <virial/parallel/executor.hpp>
#include <virial/solvers/descent.hpp>
#include <virial/solvers/target_tree.hpp>
#include <virial/solvers/tree_pass.hpp>
#include <virial/tree/pool.hpp>

#include <algorithm>
#include <cstddef>
#include <vector>

namespace virial::detail::inline VIRIAL_ISA {

/// Shares a descent among threads. The largest cells are expanded level by level, and what they
/// leave is kept. Each of their smaller parts is then one task.
template <int Dim>
class Schedule {
public:
    Interactions run(const auto& descent, const Executor& executor) {
        const TargetTree<Dim>& targets = descent.targets;
        const Cell& root = targets.cells().back();
        const std::size_t most_in_task =
            (std::max)(std::size_t{2048}, std::size_t{root.points.size()} / 128);
        const auto add = [&](const Cell& cell, std::size_t parent) {
            if (cell.wanted)
                (cell.points.size() > most_in_task ? large_ : small_).push_back({&cell, parent});
        };
        // The root inherits from a copy of itself.
        large_.assign(1, {&root, 0});
        small_.clear();
        const std::size_t capacity = small_.capacity();
        add(root, 0);
        for (std::size_t i = 1; i < large_.size(); ++i)
            for (const Cell& part : targets.parts(*large_[i].cell)) add(part, i);
        if (small_.capacity() != capacity) {
            tree::reserve_margin(small_, small_.size());
            tree::reserve_margin(large_, large_.size());
        }
        if (large_.size() > estates_.size()) estates_.resize(large_.size() + large_.size() / 4 + 4);
        estates_[0].distant = {};
        const tree::NodeList roots = descent.control.walk.sources.roots();
        std::copy(roots.begin(), roots.end(), estates_[0].nearby.nodes.begin());
        estates_[0].nearby.count = roots.size();

        Interactions done;
        for (std::size_t first = 1, end = 1; first < large_.size(); first = end) {
            while (end < large_.size() && large_[end].parent < first) ++end;
            done += count_each(executor, end - first, [&](std::size_t i) {
                const auto [cell, parent] = large_[first + i];
                Estate& estate = estates_[first + i];
                estates_[parent].distant.pass_on(descent.order(), *large_[parent].cell, {cell, 1},
                                                 &estate.distant);
                return descent.expand(*cell, estates_[parent].nearby, estate.distant,
                                      estate.nearby);
            });
        }
        return done += count_each(executor, small_.size(), [&](std::size_t i) {
                   const auto [cell, parent] = small_[i];
                   return descent.descend(*large_[parent].cell, estates_[parent].distant,
                                          estates_[parent].nearby, {cell, 1});
               });
    }

private:
    using Cell = TargetCell<Dim>;

    struct Estate {
        FarField<Dim> distant;
        NearList nearby;
    };
    struct Step {
        const Cell* cell;
        std::size_t parent; ///< Among the large cells.
    };

    std::vector<Step> large_;
    std::vector<Step> small_;
    std::vector<Estate> estates_;
};

} // namespace virial::detail::inline VIRIAL_ISA
