#pragma once

// The bodies as the direct sum reads them.

#include <virial/core/column.hpp>
#include <virial/core/config.hpp>
#include <virial/parallel/executor.hpp>
#include <virial/physics/pair.hpp>
#include <virial/simd/pack.hpp>
#include <virial/solvers/problem.hpp>
#include <virial/solvers/scale.hpp>

#include <cstddef>

namespace virial::detail::inline VIRIAL_ISA {

/// Points and their sums, in the memory of `Column`s. Unused quantities may be null.
template <int Dim, Precision Real, bool WithSize, bool WithPotential>
struct Columns {
    using Pack = simd::Pack<Real>;
    static constexpr bool with_size = WithSize;
    static constexpr bool with_potential = WithPotential;

    PerAxis<Dim, const Real*> position;
    const Real* mass;
    const Real* size;
    PerAxis<Dim, Real*> acceleration;
    Real* depth;

    /// Point i in every lane.
    [[nodiscard]] VIRIAL_INLINE Point<Dim, Pack> one(std::size_t i) const {
        return read([i](const Real* column) { return Pack(column[i]); });
    }
    /// The points from i on, one a lane.
    [[nodiscard]] VIRIAL_INLINE Point<Dim, Pack> pack(std::size_t i) const {
        return read([i](const Real* column) { return simd::load(column + i); });
    }

    /// Calls `visit(column, the matching part of sum)` for each quantity that is summed.
    VIRIAL_INLINE void for_sums(auto&& sum, const auto& visit) const {
        VIRIAL_UNROLL
        for (int k = 0; k < Dim; ++k) visit(acceleration[k], sum.acceleration[k]);
        if constexpr (WithPotential) visit(depth, sum.depth);
    }
    [[nodiscard]] VIRIAL_INLINE FieldSum<Dim, Pack> load_sums(std::size_t i) const {
        auto sum = FieldSum<Dim, Pack>::zero();
        for_sums(sum, [i](const Real* column, Pack& part) { part = simd::load(column + i); });
        return sum;
    }
    VIRIAL_INLINE void store_sums(std::size_t i, const FieldSum<Dim, Pack>& sum) const {
        for_sums(sum, [i](Real* column, const Pack& part) { simd::store(column + i, part); });
    }

    /// Adds all the lanes to the sums of point i.
    VIRIAL_INLINE void add_lanes(std::size_t i, const FieldSum<Dim, Pack>& sum) const {
        for_sums(sum, [i](Real* column, const Pack& part) { column[i] += simd::sum_lanes(part); });
    }

    /// The points whose every quantity is `from(its column)`.
    [[nodiscard]] VIRIAL_INLINE Point<Dim, Pack> read(const auto& from) const {
        Point<Dim, Pack> point{{}, from(mass), WithSize ? from(size) : Pack(Real{0})};
        VIRIAL_UNROLL
        for (int k = 0; k < Dim; ++k) point.position[k] = from(position[k]);
        return point;
    }
};

/// A copy of some points in the layout and the units of the kernels.
template <int Dim, Precision Real>
class PackedPoints {
public:
    template <class Data>
    Data gather(const Points<Dim, Real>& points, const Scale& scale, const Executor& executor) {
        position_.resize(points.count);
        mass_.resize(points.count);
        if (Data::with_size) size_.resize(points.count);
        acceleration_.resize(points.count);
        if (Data::with_potential) depth_.resize(points.count);
        executor.for_blocks(points.count, light_block, [&](std::size_t begin, std::size_t end) {
            for (std::size_t i = begin; i < end; ++i) {
                const Point<Dim, Real> point = scale.template apply<Real>(points[i]);
                for (int k = 0; k < Dim; ++k) position_[k][i] = point.position[k];
                mass_[i] = point.mass;
                if (Data::with_size) size_[i] = point.size;
            }
        });
        Data data{{}, mass_.data(), size_.data(), {}, depth_.data()};
        for (int k = 0; k < Dim; ++k) {
            data.position[k] = position_[k].data();
            data.acceleration[k] = acceleration_[k].data();
        }
        return data;
    }

private:
    VectorColumn<Dim, Real> position_;
    Column<Real> mass_;
    Column<Real> size_;
    VectorColumn<Dim, Real> acceleration_;
    Column<Real> depth_;
};

} // namespace virial::detail::inline VIRIAL_ISA
