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

    /// Tracers between the same two bodies share a centre, so they keep their order in memory.
    template <Precision Real>
    void arrange(const Bodies<Dim, Real>& bodies) {
        resize(bodies.size());
        const auto primary = order_[0] = static_cast<std::uint32_t>(bodies.heaviest());
        const auto rank = [&, x = bodies.positions()](std::uint32_t i) {
            return Rank{(x[i] - x[primary]).template cast<double>().squaredNorm(), i};
        };
        const auto for_others = [&](bool with_mass, const auto& visit) {
            for (std::uint32_t i = 0; i < bodies.size(); ++i)
                if (i != primary && (bodies.masses()[i] > 0) == with_mass) visit(i);
        };
        const auto shell = [&](std::uint32_t i) {
            return static_cast<std::size_t>(std::ranges::lower_bound(massive_, rank(i)) -
                                            massive_.begin());
        };
        massive_.clear();
        for_others(true, [&](std::uint32_t i) { massive_.push_back(rank(i)); });
        std::ranges::sort(massive_);
        next_.assign(massive_.size() + 1, 1);
        for_others(false, [&](std::uint32_t i) { ++next_[shell(i)]; });
        std::exclusive_scan(next_.begin(), next_.end(), next_.begin(), 1U);
        for_others(false, [&](std::uint32_t i) { order_[next_[shell(i)]++] = i; });
        for (std::size_t k = 0; k < massive_.size(); ++k) order_[next_[k]] = massive_[k].second;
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
        find_stretches();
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
        for (const auto [begin, end, is_plain] : stretches_) {
            for (int k = 0; is_plain && k < Dim; ++k)
                move_by(-centre[k], in[k] + order_[begin + 1], out[k] + begin, end - begin);
            for (std::size_t i = is_plain ? end : begin; i < end; ++i) {
                const std::size_t body = order_[i + 1];
                const double share = share_[i];
                VIRIAL_UNROLL
                for (int k = 0; k < Dim; ++k) {
                    const double relative = out[k][i] = in[k][body] - centre[k];
                    if (share != 0) centre[k] += share * relative;
                }
            }
        }
        to.centre = centre;
    }

    template <Precision Real>
    VIRIAL_NOINLINE void to_inertial(const Vectors& from, VectorColumn<Dim, Real>& to) const {
        const auto in = pointers(from.relative);
        const auto out = pointers(to);
        PerAxis<Dim, double> centre = from.centre;
        for (std::size_t s = stretches_.size(); s-- > 0;) {
            const auto [begin, end, is_plain] = stretches_[s];
            for (int k = 0; is_plain && k < Dim; ++k)
                move_by(centre[k], in[k] + begin, out[k] + order_[begin + 1], end - begin);
            for (std::size_t i = is_plain ? begin : end; i-- > begin;) {
                const std::size_t body = order_[i + 1];
                const double share = share_[i];
                VIRIAL_UNROLL
                for (int k = 0; k < Dim; ++k) {
                    const double relative = in[k][i];
                    centre[k] -= share * relative;
                    out[k][body] = static_cast<Real>(centre[k] + relative);
                }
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
        if (archive.is_loading()) find_stretches();
    }

private:
    using Pack = simd::Doubles;
    using Rank = std::pair<double, std::uint32_t>; ///< The distance squared, and the index.

    /// Some of the relative vectors. Plain ones are of tracers that follow one another in memory.
    struct Stretch {
        std::size_t begin;
        std::size_t end;
        bool is_plain;
    };

    void find_stretches() {
        constexpr std::size_t least_plain = 16;
        stretches_.clear();
        for (std::size_t begin = 0, end = 0; begin + 1 < order_.size(); begin = end) {
            for (++end; end + 1 < order_.size() && share_[begin] == 0 && share_[end] == 0 &&
                        order_[end + 1] == order_[end] + 1;)
                ++end;
            const bool is_plain = end - begin >= least_plain;
            if (is_plain || stretches_.empty() || stretches_.back().is_plain)
                stretches_.push_back({begin, end, is_plain});
            stretches_.back().end = end;
        }
    }

    template <Precision From, Precision To>
    VIRIAL_NOINLINE static void move_by(double offset, const From* from, To* to,
                                        std::size_t count) {
        for (std::size_t i = 0; i < count; ++i) to[i] = static_cast<To>(from[i] + offset);
    }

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
    std::vector<Stretch> stretches_;
    std::vector<Rank> massive_;
    std::vector<std::uint32_t> next_; ///< The next place in each shell, while they are filled.
    Column<double> share_;            ///< Of each body in the mass of it and those before.
    Column<double> mu_;               ///< G times that mass.
};

} // namespace virial::detail::inline VIRIAL_ISA
