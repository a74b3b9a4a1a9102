#pragma once

// The bodies as the direct sum reads them.

#include <virial/core/column.hpp>
#include <virial/core/config.hpp>
#include <virial/parallel/executor.hpp>
#include <virial/physics/pair.hpp>
#include <virial/simd/pack.hpp>
#include <virial/solvers/problem.hpp>
#include <virial/solvers/scale.hpp>
#include <virial/solvers/tournament.hpp>

#include <array>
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

    /// The same for points that have no masses.
    [[nodiscard]] VIRIAL_INLINE Point<Dim, Pack> targets(std::size_t i) const {
        return read<false>([i](const Real* column) { return simd::load(column + i); });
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
    template <bool WithMass = true>
    [[nodiscard]] VIRIAL_INLINE Point<Dim, Pack> read(const auto& from) const {
        Point<Dim, Pack> point{
            {}, WithMass ? from(mass) : Pack(Real{0}), WithSize ? from(size) : Pack(Real{0})};
        VIRIAL_UNROLL
        for (int k = 0; k < Dim; ++k) point.position[k] = from(position[k]);
        return point;
    }
};

/// Calls `visit(j, value)` on one quantity of some points, with j counted from the first of them.
template <int Dim, Precision Real, Element T>
VIRIAL_INLINE void for_values(const Points<Dim, Real>& points, const View<T> view, Span span,
                              const auto visit) {
    const std::size_t count = span.end - span.begin;
    const std::size_t first = points.index(span.begin);
    if (view.stride() == sizeof(T) && points.index(span.end - 1) - first == count - 1) {
        T* const values = &view[first];
        for (std::size_t j = 0; j < count; ++j) visit(j, values[j]);
    } else {
        for (std::size_t j = 0; j < count; ++j) visit(j, view[points.index(span.begin + j)]);
    }
}

/// Arrays for points in the layout and the units of the kernels. Unused quantities are null.
template <int Dim, Precision Real>
struct Copy {
    PerAxis<Dim, Real*> position;
    Real* mass;
    Real* size;
    PerAxis<Dim, Real*> acceleration;
    Real* depth;

    template <class Data>
    [[nodiscard]] Data columns() const {
        Data data{{}, mass, size, acceleration, depth};
        for (int k = 0; k < Dim; ++k) data.position[k] = position[k];
        return data;
    }

    /// Reads a span of the points into the places from `at` on.
    VIRIAL_NOINLINE void read(const Points<Dim, Real>& points, Span span, std::size_t at,
                              const Scale& scale) const {
        const auto one = [&](View<const Real> from, Real* to, double factor) {
            if (from.empty()) std::fill_n(to, span.end - span.begin, Real{0});
            else
                for_values(points, from, span, [=](std::size_t j, Real value) {
                    to[j] = static_cast<Real>(value * factor);
                });
        };
        for (int k = 0; k < Dim; ++k) one(points.position.axis(k), position[k] + at, scale.length);
        if (mass != nullptr) one(points.mass, mass + at, scale.mass);
        if (size != nullptr) one(points.size, size + at, 1);
    }

    /// The way back for the sums, as by `Problem::store`.
    VIRIAL_NOINLINE void write(const Points<Dim, Real>& points, Span span, std::size_t at,
                               const Scale& scale, double G) const {
        const auto one = [&](const Real* from, View<Real> to, double unit, double factor) {
            for_values(points, to, span, [=](std::size_t j, Real& value) {
                value = static_cast<Real>(factor * (from[j] * unit));
            });
        };
        for (int k = 0; k < Dim && !points.acceleration.empty(); ++k)
            one(acceleration[k] + at, points.acceleration.axis(k), scale.acceleration_unit(), G);
        if (!points.potential.empty()) one(depth + at, points.potential, scale.depth_unit(), -G);
    }
};

/// The memory for a copy of the sources.
template <int Dim, Precision Real>
class SourceStore {
public:
    template <class Data>
    Copy<Dim, Real> room(std::size_t count) {
        position_.resize(count);
        mass_.resize(count);
        if (Data::with_size) size_.resize(count);
        acceleration_.resize(count);
        if (Data::with_potential) depth_.resize(count);
        return {pointers(position_), mass_.data(), Data::with_size ? size_.data() : nullptr,
                pointers(acceleration_), depth_.data()};
    }

private:
    VectorColumn<Dim, Real> position_;
    Column<Real> mass_;
    Column<Real> size_;
    VectorColumn<Dim, Real> acceleration_;
    Column<Real> depth_;
};

/// Probes are copied a few at a time, and so stay in the first-level cache.
template <int Dim, Precision Real>
class ProbeStore {
public:
    static constexpr std::size_t most = 128;

    /// Spare lanes, and the sums, start at zero.
    template <class Data>
    Copy<Dim, Real> room(std::size_t count) {
        Copy<Dim, Real> copy{
            {}, nullptr, Data::with_size ? size_.data() : nullptr, {}, depth_.data()};
        const simd::Pack<Real> zero(Real{0});
        const std::size_t last = (count - 1) / zero.size * zero.size;
        simd::store(&size_[last], zero);
        for (int k = 0; k < Dim; ++k) {
            simd::store(&position_[k][last], zero);
            copy.position[k] = position_[k].data();
            copy.acceleration[k] = acceleration_[k].data();
        }
        for (std::size_t i = 0; i < count; i += zero.size)
            copy.template columns<Data>().store_sums(i, FieldSum<Dim, simd::Pack<Real>>::zero());
        return copy;
    }

private:
    using Values = std::array<Real, most>;
    alignas(alignment) PerAxis<Dim, Values> position_;
    Values size_;
    PerAxis<Dim, Values> acceleration_;
    Values depth_;
};

} // namespace virial::detail::inline VIRIAL_ISA
