#pragma once

// The field at one target: the work of one GPU thread.

#include <virial/cuda/cells.hpp>
#include <virial/cuda/packed.hpp>
#include <virial/solvers/acceptance.hpp>
#include <virial/solvers/problem.hpp>
#include <virial/solvers/scale.hpp>

#include <array>
#include <concepts>

namespace virial::detail::inline VIRIAL_ISA::gpu::inline VIRIAL_BACK_END {

/// A field, without G.
template <int Dim>
struct Found {
    FieldSum<Dim, double> sum;
    double pulls; ///< About the sum of the terms' magnitudes.

    /// Of the acceleration, in a unit that keeps its square in range.
    [[nodiscard]] VIRIAL_ITEM double strength() const {
        if (!(pulls > 0)) return 0;
        PerAxis<Dim, double> share = sum.acceleration;
        for (int k = 0; k < Dim; ++k) share[k] /= pulls;
        return pulls * simd::root(dot(share, share));
    }
};

/// The terms that a thread has summed.
struct Terms {
    Index bodies;
    Index cells;
};

template <int Dim, Precision Work, SofteningPolicy Softening>
struct Walk {
    const Cell<Dim, Work>* cells;
    Packed<Dim, Work> bodies;
    PairLaw<Softening> law;
    Scale scale;

    /// A cell as `ByError` sees it.
    struct Candidate {
        const Cell<Dim, Work>& cell;
        const PairLaw<Softening>& law;
        bool has_sizes;

        [[nodiscard]] VIRIAL_ITEM bool have_sizes() const {
            return PairLaw<Softening>::reads_size && has_sizes;
        }
        [[nodiscard]] VIRIAL_ITEM std::array<Work, 2> sizes() const {
            return {cell.least_size, cell.largest_size};
        }
    };

    /// The target, the opening and the result are in the caller's units.
    VIRIAL_ITEM Found<Dim> operator()(const Point<Dim, double>& given, Index own, ByError opening,
                                      Terms& terms) const {
        constexpr bool in_float = std::same_as<Work, float>;
        const Point<Dim, Work> target = scale.template apply<Work>(given);

        opening.allowed = {opening.allowed.acceleration / scale.acceleration_unit(),
                           opening.allowed.depth / scale.depth_unit()};
        // Two floats hold four bits less than a double.
        if (in_float) opening.least_distance2 *= square(16 * scale.length);

        auto sum = FieldSum<Dim, Work>::zero();
        Work pulls = 0;
        Index at = 0;
        do {
            const Cell<Dim, Work>& cell = cells[at];
            Separation<Dim, Work> pair{target.position, cell.centre};
            if (in_float) {
                for (int k = 0; k < Dim; ++k) pair.d[k] += cell.centre_rest[k];
                pair.r2 = dot(pair.d, pair.d);
            }
            const tree::Range points = cell.points;
            at = cell.next;
            // One or two bodies cost less than a quadrupole.
            if (own - points.begin >= points.size() && points.size() > 2 &&
                opening
                    .accepts(Candidate{cell, law, bodies.sizes != nullptr}, pair.r2,
                             {given.size, given.size})
                    .quadrupole) {
                const Kernel<Work> kernel = law(pair.r2, target.size, cell.mean_size);
                attract<true>(sum, pair, kernel, cell.mass, cell.quadrupole);
                pulls += cell.mass * kernel.second;
                ++terms.cells;
            } else if (cell.first_child != 0) {
                at = cell.first_child;
            } else {
                for (Index j = points.begin; j < points.end; ++j) {
                    if (j == own) continue;
                    pulls += bodies.template pull<true>(sum, target, j, law);
                    ++terms.bodies;
                }
            }
        } while (at != 0);
        return {scale.restore(sum), pulls * scale.acceleration_unit()};
    }
};

} // namespace virial::detail::inline VIRIAL_ISA::gpu::inline VIRIAL_BACK_END
