#pragma once

#include <virial/physics/expansion.hpp>
#include <virial/physics/pair.hpp>
#include <virial/simd/inverse_root.hpp>
#include <virial/solvers/accuracy.hpp>
#include <virial/solvers/candidates.hpp>
#include <virial/solvers/far_sum.hpp>
#include <virial/solvers/target_tree.hpp>

namespace virial::detail::inline VIRIAL_ISA {

/// Finds the lowest order of expansion that brings a source cell to a target cell within the
/// allowed error.
template <int Dim, SofteningPolicy Softening>
class FarTest {
public:
    using Sources = Candidates<Dim, Softening>;

    FarTest(const Accuracy& accuracy, const TargetCell<Dim>& cell)
        : centre_(cell.centre), sizes_(cell.sizes), radius_(cell.radius),
          allowed_{accuracy.expansion * cell.estimate.yardstick(),
                   accuracy.expansion * cell.estimate.depth},
          gain_(accuracy.tier.gain),
          least_distance2_(square(rounding_distance(cell.centre, accuracy.tolerance)) + 1e-190),
          order_(accuracy.tier.order) {}

    [[nodiscard]] VIRIAL_INLINE Sight<Dim> sight(const Sources& sources) const {
        const Separation<Dim, Doubles> pair{sources.cell.centre, spread_over<Doubles>(centre_)};
        Doubles softened2 = pair.r2;
        if constexpr (adds_length) softened2 += square(sources.lengths(sizes_)[0]);
        if constexpr (has_mismatch) softened2 += mismatch2(sources);
        return {pair.d, softened2, sources.cell.mass, sources.cell.radius};
    }

    /// The order for each source, or `otherwise` where none will do. The local terms leave out
    /// about mass / R^2 ((radius + extent) / R)^order (Dehnen 2014), and the moments their own next
    /// degree.
    [[nodiscard]] VIRIAL_INLINE Doubles order_or(const Sources& sources,
                                                 const Doubles& otherwise) const {
        const Sight<Dim> seen = sight(sources);
        const Doubles r2 = dot(seen.offset, seen.offset);
        const Doubles span = seen.radius + Doubles(radius_);
        auto distant =
            simd::larger(square(span * Doubles(1 / widest_angle)), Doubles(least_distance2_)) < r2;
        if constexpr (requires { Softening::reach; })
            distant = distant &
                      (square(span + Doubles(Softening::reach) * sources.lengths(sizes_)[1]) <= r2);
        else if constexpr (!adds_length)
            distant = distant & (sources.lengths(sizes_)[1] == Doubles(0.0));

        const auto inverse = simd::RoughRoot{}(simd::multiply_add(
            seen.softened2 - r2, Doubles(square(softening_share)), r2 + Doubles(1e-190)));
        const Doubles pull = seen.mass * inverse.second;

        Doubles allowed = allowed_.at(inverse.first, seen.radius);
        if constexpr (has_mismatch)
            allowed -= Doubles(mismatch_weight) * pull * mismatch2(sources) * inverse.second;
        const Doubles source_angle = sources.cell.extent * inverse.first;
        const Doubles angle = (simd::larger(sources.cell.extent, Doubles(least_extent * radius_)) *
                                   Doubles(extent_weight) +
                               Doubles(radius_)) *
                              inverse.first;
        // The extent stands for the moments up to degree 4. Stragglers outweigh it in higher ones.
        const Doubles outer_angle =
            simd::larger(source_angle, Doubles(0.75) * seen.radius * inverse.first);
        const Doubles step = angle * Doubles(gain_);

        Doubles of_local = pull * square(angle);
        Doubles of_moments = pull * square(source_angle);
        Doubles order(double{least_order});
        VIRIAL_UNROLL
        for (int tried = least_order; tried < max_order; ++tried) {
            if (tried == order_) break;
            order = simd::select(of_local + of_moments > allowed, Doubles(tried + 1.0), order);
            of_local *= step;
            if (moment_degree(tried + 1) > moment_degree(tried))
                of_moments *= moment_degree(tried + 1) < 4 ? source_angle : outer_angle;
        }
        return simd::select(distant & (of_local + of_moments <= allowed), order, otherwise);
    }

private:
    static constexpr bool adds_length = AddsLengthSquared<Softening>;
    static constexpr bool has_mismatch = adds_length && PairLaw<Softening>::reads_size;
    /// The series converge only while the two balls are apart.
    static constexpr double widest_angle = 0.96;
    /// Below 1, because there is no dipole.
    static constexpr double extent_weight = 0.75;
    /// In target radii. The errors of a point mass do not average out as those of a cloud do.
    static constexpr double least_extent = 0.3;

    /// The series take the mean of the least and the largest softening length squared, which
    /// differs this much from either.
    [[nodiscard]] VIRIAL_INLINE Doubles mismatch2(const Sources& sources) const {
        const auto [shortest, longest] = sources.lengths(sizes_);
        return Doubles(0.5) * (square(longest) - square(shortest));
    }

    PerAxis<Dim, double> centre_;
    Interval sizes_;
    double radius_;
    Allowance allowed_;
    double gain_;
    double least_distance2_;
    int order_;
};

} // namespace virial::detail::inline VIRIAL_ISA
