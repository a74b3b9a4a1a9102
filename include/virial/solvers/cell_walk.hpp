#pragma once

#include <virial/solvers/accuracy.hpp>
#include <virial/solvers/far_field.hpp>
#include <virial/solvers/far_sum.hpp>
#include <virial/solvers/far_test.hpp>
#include <virial/solvers/target_tree.hpp>
#include <virial/solvers/tree_walk.hpp>
#include <virial/tree/traverse.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace virial::detail::inline VIRIAL_ISA {

/// The sources that are too near to a target cell to be expanded about its centre.
struct NearList {
    std::array<std::uint32_t, 4096> nodes;
    std::size_t count;

    [[nodiscard]] tree::NodeList all() const { return {nodes.data(), count}; }
};

/// One target cell of the fast multipole method meets the sources that were near its parent.
template <int Dim, Precision Work, SofteningPolicy Softening>
class CellWalk {
public:
    CellWalk(const TreeWalk<Dim, Softening>& walk, const CellMoments<Dim, Work>& moments,
             const Accuracy& accuracy, const TargetCell<Dim>& cell)
        : sum_(moments, cell, walk.with_potential), test_(accuracy, cell), walk_(walk),
          moments_(moments), wide_((cell.parts > 0 ? 1 : 0.8) * cell.radius),
          order_(accuracy.tier.order) {}

    /// Adds the far sources to the cell's field and lists the others. Returns the number of cells
    /// that it expanded.
    VIRIAL_NOINLINE std::uint64_t run(tree::NodeList start, FarField<Dim>& distant,
                                      NearList& nearby) {
        const auto judge = [&, test = test_](const std::uint32_t* indices,
                                             std::size_t waiting) VIRIAL_INLINE_LAMBDA {
            const Sources sources{walk_.sources, walk_.softening, indices};
            // Opening is a choice, so a full list only means that sources stay whole.
            const bool is_full = nearby.count + waiting > nearby.nodes.size();
            const auto stays =
                sources.are_leaves() | (sources.cell.radius <= Doubles(is_full ? 1e300 : wide_));
            return test.order_or(
                sources, simd::select(stays, Doubles(double{kept}), Doubles(double{tree::opened})));
        };
        std::uint64_t expanded = 0;
        nearby.count = 0;
        tree::traverse<max_order>(walk_.sources.tree.nodes(), walk_.sources.cells.data(), start,
                                  static_cast<std::size_t>(order_), judge, [&](const Batch& batch) {
                                      expanded += expand(batch);
                                      std::copy_n(batch[kept].data(), batch[kept].size(),
                                                  nearby.nodes.data() + nearby.count);
                                      nearby.count += batch[kept].size();
                                  });
        sum_.add_to(distant);
        return expanded;
    }

private:
    using Sources = Candidates<Dim, Softening>;
    using Batch = tree::Batch<max_order>;
    static constexpr std::size_t width = simd::width<Work>;
    /// The verdict on a near source. That on a far one is its order.
    static constexpr int kept = 1;

    /// The lists of lower orders fill up the packs of higher ones.
    VIRIAL_NOINLINE std::size_t expand(const Batch& batch) {
        std::array<std::uint32_t, tree::batch_size + simd::overrun> all;
        std::array<std::size_t, max_order + 1> ends{};
        std::size_t count = 0;
        for (int order = order_; order >= least_order; --order) {
            const tree::NodeList list = batch[order];
            for (std::size_t i = 0; i < list.size(); i += simd::overrun)
                std::copy_n(&list[i], simd::overrun, &all[count + i]);
            ends[static_cast<std::size_t>(order)] = count += list.size();
        }
        if (count == 0) return 0;
        std::fill_n(&all[count], width, all[0]);
        for (std::size_t i = 0; i < ends[least_order + 1]; ++i) moments_.prefetch(all[i]);

        int order = order_;
        for (std::size_t first = 0; first < count; first += width) {
            while (ends[static_cast<std::size_t>(order)] <= first) --order;
            typename FarSum<Dim, Work>::Sights sights;
            VIRIAL_UNROLL
            for (std::size_t p = 0; p < sights.size(); ++p) {
                const std::size_t at = first + p * Doubles::size;
                sights[p] = test_.sight({walk_.sources, walk_.softening, &all[at]});
                sights[p].mass = simd::select(simd::first_lanes<double>(count - at), sights[p].mass,
                                              Doubles(0.0));
            }
            sum_.add(order, &all[first], sights);
        }
        return count;
    }

    FarSum<Dim, Work> sum_;
    FarTest<Dim, Softening> test_;
    const TreeWalk<Dim, Softening>& walk_;
    const CellMoments<Dim, Work>& moments_;
    double wide_; ///< A near source of a larger radius is opened.
    int order_;
};

} // namespace virial::detail::inline VIRIAL_ISA
