#pragma once

// Whether a cell's monopole or quadrupole may stand in for its bodies at every target of a group.

#include <virial/core/box.hpp>
#include <virial/core/config.hpp>
#include <virial/core/number.hpp>

#include <virial/solvers/acceptance.hpp>
#include <virial/solvers/candidates.hpp>
#include <virial/solvers/group.hpp>
#include <virial/tree/traverse.hpp>

#include <cstddef>

namespace virial::detail::inline VIRIAL_ISA {

/// What becomes of a source cell that is not opened.
struct Verdict {
    static constexpr int bodies = 1;
    static constexpr int monopole = 2;
    static constexpr int quadrupole = 3;
};

/// The test of Barnes and Hut: side / distance < theta.
struct ByAngle {
    double theta;
    bool quadrupoles;

    VIRIAL_INLINE Acceptance<Doubles> accepts(const auto& candidates, const Doubles& d2,
                                              const Interval& target_sizes) const {
        const Doubles side = simd::generate<Doubles>([&](std::size_t lane) {
            return candidates.sources.tree.nodes()[candidates.indices[lane]].side;
        });
        const Doubles radius = candidates.cell.radius;
        auto distant = (square(simd::larger(side, radius)) <= Doubles(square(theta)) * d2) &
                       (square(radius) <= d2);

        // The mismatch may cost as much as the neglected multipoles.
        if (candidates.have_sizes())
            distant =
                distant & (size_mismatch(candidates.law, candidates.sizes(), radius, target_sizes,
                                         d2) <= Doubles(0.1 * theta * theta * theta));
        return {distant, decltype(distant)(!quadrupoles)};
    }

    /// The relative accuracy that float must keep for the nearest source.
    [[nodiscard]] static double resolution() { return 1e-4; }
};

template <int Dim, SofteningPolicy Softening>
VIRIAL_INLINE Doubles near_verdict(const Candidates<Dim, Softening>& candidates,
                                   const Group<Dim>& group, const auto& opening) {
    using simd::constant;
    const auto& cell = candidates.cell;

    const auto is_foreign = (cell.end <= constant<Doubles>(group.own().begin)) |
                            (cell.begin >= constant<Doubles>(group.own().end));
    // One or two bodies cost less than a quadrupole.
    const auto accepted =
        opening.accepts(candidates, distance2(group.box, cell.centre), group.sizes);
    return simd::select(is_foreign & (cell.end - cell.begin > Doubles(2.0)) & accepted.quadrupole,
                        simd::select(accepted.monopole, constant<Doubles>(Verdict::monopole),
                                     constant<Doubles>(Verdict::quadrupole)),
                        simd::select(candidates.are_leaves(), constant<Doubles>(Verdict::bodies),
                                     constant<Doubles>(tree::opened)));
}

} // namespace virial::detail::inline VIRIAL_ISA
