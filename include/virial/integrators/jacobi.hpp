#pragma once

#include <virial/core/archive.hpp>
#include <virial/core/bodies.hpp>
#include <virial/core/column.hpp>
#include <virial/parallel/executor.hpp>
#include <virial/physics/kepler.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <string_view>
#include <utility>
#include <vector>

namespace virial::detail::inline VIRIAL_ISA {

/// One vector a body, each from the centre of mass of those before it, and that of the whole.
template <int Dim>
struct JacobiVectors {
    VectorColumn<Dim, double> relative; ///< Of all but the primary, and then of some padding.
    PerAxis<Dim, double> centre{};

    void archive(Archive& archive, std::string_view name) {
        archive_vectors(archive, name, relative, relative.size());
        for (int k = 0; k < Dim; ++k) archive(join(name, " centre ", axis_name[k]), centre[k]);
    }
};

/// Jacobi coordinates, from the heaviest body outward.
template <int Dim>
class Jacobi {
public:
    using Vectors = JacobiVectors<Dim>;

    template <Precision Real>
    void arrange(const Bodies<Dim, Real>& bodies) {
        const auto x = bodies.positions();
        resize(bodies.size());
        std::iota(order_.begin(), order_.end(), 0U);
        std::swap(order_[0], order_[bodies.heaviest()]);
        const auto primary = x[order_[0]];
        std::ranges::sort(order_.begin() + 1, order_.end(), {}, [&](std::uint32_t i) {
            return std::pair{(x[i] - primary).template cast<double>().squaredNorm(), i};
        });
    }

    /// If the primary is `fixed`, every orbit is about it alone.
    template <Precision Real>
    void weigh(View<const Real> mass, double G, bool fixed) {
        double inner = mass[order_[0]];
        for (std::size_t i = 1; i < order_.size(); ++i) {
            const double own = fixed ? 0 : mass[order_[i]];
            inner += own;
            share_[i - 1] = own > 0 ? own / inner : 0;
            mu_[i - 1] = G * inner;
        }
    }

    [[nodiscard]] std::size_t primary() const { return order_[0]; }

    /// The padding lies at rest, away from the origin, where nothing pulls it.
    void resize(Vectors& vectors, double padding = 0) const {
        vectors.relative.resize(0);
        vectors.relative.resize(mu_.size());
        for (std::size_t i = order_.size() - 1; i < mu_.size(); ++i)
            vectors.relative[0][i] = padding;
    }

    template <Precision Real>
    VIRIAL_NOINLINE void from_inertial(const VectorColumn<Dim, Real>& from, Vectors& to) const {
        const auto in = pointers(from);
        const auto out = pointers(to.relative);
        PerAxis<Dim, double> centre;
        for (int k = 0; k < Dim; ++k) centre[k] = in[k][order_[0]];
        for (std::size_t i = 0; i + 1 < order_.size(); ++i) {
            const std::size_t body = order_[i + 1];
            const double share = share_[i];
            VIRIAL_UNROLL
            for (int k = 0; k < Dim; ++k) {
                const double relative = out[k][i] = in[k][body] - centre[k];
                if (share != 0) centre[k] += share * relative;
            }
        }
        to.centre = centre;
    }

    template <Precision Real>
    VIRIAL_NOINLINE void to_inertial(const Vectors& from, VectorColumn<Dim, Real>& to) const {
        const auto in = pointers(from.relative);
        const auto out = pointers(to);
        PerAxis<Dim, double> centre = from.centre;
        for (std::size_t i = order_.size() - 1; i-- > 0;) {
            const std::size_t body = order_[i + 1];
            const double share = share_[i];
            VIRIAL_UNROLL
            for (int k = 0; k < Dim; ++k) {
                const double relative = in[k][i];
                centre[k] -= share * relative;
                out[k][body] = static_cast<Real>(centre[k] + relative);
            }
        }
        for (int k = 0; k < Dim; ++k) out[k][order_[0]] = static_cast<Real>(centre[k]);
    }

    /// A kick by the accelerations less those of the Kepler orbits, and a drift along those orbits.
    void kick_and_drift(Vectors& x, Vectors& v, const Vectors& a, double kick, double drift,
                        const Executor& executor) const {
        for (int k = 0; k < Dim; ++k) x.centre[k] += drift * (v.centre[k] += kick * a.centre[k]);
        constexpr std::size_t block = 2048;
        const std::size_t count = order_.size() - 1;
        const auto move = [&](std::size_t begin, std::size_t end) {
            move_orbits(x, v, a, kick, drift, begin, end);
        };
        if (count <= block) move(0, count);
        else executor.for_blocks(count, block, move);
    }

    void archive(Archive& archive, std::size_t count) {
        if (archive.is_loading()) resize(count);
        archive.fixed("order", order_);
        archive.fixed("share", share_);
        archive.fixed("mu", mu_);
        archive.require(std::ranges::all_of(order_, [&](std::uint32_t i) { return i < count; }),
                        "order");
    }

private:
    using Pack = simd::Doubles;

    void resize(std::size_t count) {
        order_.resize(count);
        for (Column<double>* column : {&share_, &mu_}) {
            column->resize(0);
            column->resize(round_up(count, Column<double>::padding));
        }
    }

    VIRIAL_NOINLINE void move_orbits(Vectors& x, Vectors& v, const Vectors& a, double kick,
                                     double drift, std::size_t begin, std::size_t end) const {
        const auto position = pointers(x.relative);
        const auto velocity = pointers(v.relative);
        const auto acceleration = pointers(a.relative);
        const double* const mu = mu_.data();
        for (std::size_t first = begin; first < end; first += 2 * Pack::size) {
            KeplerDrift<Dim> one;
            KeplerDrift<Dim> other;
            const auto both = [&](const auto& act) VIRIAL_INLINE_LAMBDA {
                act(one, first);
                act(other, first + Pack::size);
            };
            both([&](KeplerDrift<Dim>& orbit, std::size_t i) VIRIAL_INLINE_LAMBDA {
                orbit.mu = simd::load(mu + i);
                VIRIAL_UNROLL
                for (int k = 0; k < Dim; ++k) orbit.x[k] = simd::load(position[k] + i);
                orbit.measure();
                const Pack pull = orbit.mu * orbit.per_r.third;
                VIRIAL_UNROLL
                for (int k = 0; k < Dim; ++k)
                    orbit.v[k] = simd::multiply_add(
                        Pack(kick),
                        simd::multiply_add(pull, orbit.x[k], simd::load(acceleration[k] + i)),
                        simd::load(velocity[k] + i));
                orbit.guess(drift);
            });
            both([&](KeplerDrift<Dim>& orbit, std::size_t /*i*/)
                     VIRIAL_INLINE_LAMBDA { orbit.equation.evaluate(); });
            both([&](KeplerDrift<Dim>& orbit, std::size_t /*i*/)
                     VIRIAL_INLINE_LAMBDA { orbit.settle(); });
            both([&](KeplerDrift<Dim>& orbit, std::size_t i) VIRIAL_INLINE_LAMBDA {
                orbit.finish();
                VIRIAL_UNROLL
                for (int k = 0; k < Dim; ++k) {
                    simd::store(position[k] + i, orbit.x[k]);
                    simd::store(velocity[k] + i, orbit.v[k]);
                }
            });
        }
    }

    std::vector<std::uint32_t> order_;
    Column<double> share_; ///< Of each body in the mass of it and those before.
    Column<double> mu_;    ///< G times that mass.
};

} // namespace virial::detail::inline VIRIAL_ISA
