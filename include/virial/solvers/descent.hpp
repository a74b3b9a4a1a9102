#pragma once

#include <virial/parallel/executor.hpp>
#include <virial/solvers/cell_moments.hpp>
#include <virial/solvers/cell_walk.hpp>
#include <virial/solvers/controlled_walk.hpp>
#include <virial/solvers/far_field.hpp>
#include <virial/solvers/target_tree.hpp>
#include <virial/solvers/tree_pass.hpp>
#include <virial/tree/pool.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace virial::detail::inline VIRIAL_ISA {

/// The fast multipole method at one order and precision: its memory, and its way down the tree of
/// the targets. Each target's sum has one fixed order, whatever the threads do.
template <int Dim, int Order, Precision Work>
class Descent {
public:
    static constexpr std::size_t lanes = simd::width<Work>;

    void prepare(SourceTree<Dim>& sources, const Executor& executor) {
        sources.measure_extents(Order, executor);
        moments_.build(sources, executor);
    }

    /// The fields of the largest cells are computed level by level, and kept. Each of their
    /// smaller parts is then one task.
    template <SofteningPolicy Softening>
    Interactions run(const ControlledWalk<Dim, Softening>& near, const TargetTree<Dim>& targets,
                     const Executor& executor) {
        const Job<Softening> job{near, targets, moments_};
        const Cell& root = targets.cells().back();
        const std::size_t most_in_task =
            (std::max)(std::size_t{4096}, std::size_t{root.points.size()} / 128);
        const auto is_large = [&](const Cell& cell) {
            return cell.parts > 0 && cell.points.size() > most_in_task;
        };
        const auto inherit = [&](const Step& step, Heritage& heritage) {
            if (step.cell != &root) return fields_[step.parent].bequeath(step.lane, heritage);
            heritage.units = {(std::max)(root.radius, 1e-100), root.acceleration};
            heritage.nodes[heritage.node_count++] = 0;
        };

        large_.clear();
        small_.clear();
        const std::size_t capacity = small_.capacity();
        (is_large(root) ? large_ : small_).push_back({&root, 0, 0});
        for (std::size_t i = 0; i < large_.size(); ++i) {
            const auto parts = targets.parts(*large_[i].cell);
            for (std::size_t lane = 0; lane < parts.size(); ++lane)
                (is_large(parts[lane]) ? large_ : small_).push_back({&parts[lane], i, lane});
        }
        if (small_.capacity() != capacity) {
            tree::reserve_margin(small_, small_.size());
            tree::reserve_margin(large_, large_.size());
        }
        if (large_.size() > fields_.size() || fields_.empty())
            fields_.resize(large_.size() + large_.size() / 4 + 4);

        Interactions done;
        for (std::size_t first = 0, end = 0; first < large_.size(); first = end) {
            while (end < large_.size() && (end == 0 || large_[end].parent < first)) ++end;
            done += count_each(executor, end - first, [&](std::size_t i) {
                Heritage heritage;
                inherit(large_[first + i], heritage);
                return job.expand(*large_[first + i].cell, heritage, fields_[first + i]);
            });
        }
        return done += count_each(executor, small_.size(), [&](std::size_t i) {
                   Heritage heritage;
                   inherit(small_[i], heritage);
                   return job.descend(*small_[i].cell, heritage, 0);
               });
    }

private:
    using Cell = TargetCell<Dim>;
    using Heritage = Inheritance<Dim, Order, Work>;
    using Field = FarField<Dim, Order, Work>;

    struct Step {
        const Cell* cell;
        std::size_t parent; ///< Among the large cells.
        std::size_t lane;
    };

    template <SofteningPolicy Softening>
    struct Job {
        const ControlledWalk<Dim, Softening>& near;
        const TargetTree<Dim>& targets;
        const CellMoments<Dim, Order, Work>& moments;

        VIRIAL_NOINLINE Interactions expand(const Cell& cell, const Heritage& heritage,
                                            Field& field) const {
            const CellWalk<Dim, Order, Work, Softening> walk{
                near.walk.sources,   near.walk.softening, near.accuracy, cell,
                targets.parts(cell), heritage.near()};
            return {.cells = walk.run(moments, heritage, field)};
        }

        /// Overwrites `heritage`, which its parts use in turn.
        Interactions descend(const Cell& cell, Heritage& heritage, int depth) const {
            // A bound on the stack. Only bodies spread over dozens of orders of magnitude reach it.
            constexpr int most_levels = 24;
            if (cell.parts == 0 || depth == most_levels) return finish(cell, cell.centre, heritage);
            Field field;
            Interactions done = expand(cell, heritage, field);
            for (std::size_t lane = 0; lane < cell.parts; ++lane) {
                field.bequeath(lane, heritage);
                done += descend(targets.parts(cell)[lane], heritage, depth + 1);
            }
            return done;
        }

        Interactions finish(const Cell& cell, const PerAxis<Dim, double>& centre,
                            const Heritage& heritage) const {
            Interactions done =
                cell.parts == 0 ? finish_group(cell, centre, heritage) : Interactions{};
            for (const Cell& part : targets.parts(cell)) done += finish(part, centre, heritage);
            return done;
        }

        VIRIAL_NOINLINE Interactions finish_group(const Cell& cell,
                                                  const PerAxis<Dim, double>& centre,
                                                  const Heritage& heritage) const {
            return near(cell, heritage.near(), [&](const Group<Dim>& group, GroupSums<Dim>& sums) {
                if (near.walk.with_potential) heritage.template add_to<true>(group, centre, sums);
                else heritage.template add_to<false>(group, centre, sums);
            });
        }
    };

    CellMoments<Dim, Order, Work> moments_;
    std::vector<Step> large_;
    std::vector<Step> small_;
    std::vector<Field> fields_;
};

} // namespace virial::detail::inline VIRIAL_ISA
