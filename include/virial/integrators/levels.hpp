#pragma once

#include <virial/core/bodies.hpp>
#include <virial/integrators/step_criterion.hpp>
#include <virial/physics/pair.hpp>
#include <virial/simd/transpose.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

namespace virial::detail::inline VIRIAL_ISA {

/// Gives each body a step of dt / 2^level.
class Levels {
public:
    static constexpr std::size_t deepest = 30;
    /// 2^-level
    static constexpr auto shares = [] {
        std::array<double, deepest + 2> powers{1};
        for (std::size_t n = 1; n < powers.size(); ++n) powers[n] = powers[n - 1] / 2;
        return powers;
    }();

    std::vector<std::uint8_t> of;
    std::vector<std::uint32_t> active; ///< The bodies whose steps end now.

    void start(const auto& system) {
        const auto& bodies = system.bodies();
        of.resize(bodies.size());
        active.resize(bodies.size());
        std::iota(active.begin(), active.end(), 0U);
        length_.resize(bodies.size());
        for (std::size_t i = 0; i < bodies.size(); ++i) {
            length_[i] = system.pair_length(i, i);
            if (length_[i] == 0)
                fail("block-verlet needs softening, but ", bodies.label(i), " has none");
        }
        find_heavy(bodies.masses());
    }

    void activate(std::size_t least) {
        active.clear();
        for (std::uint32_t i = 0; i < of.size(); ++i)
            if (of[i] >= least) active.push_back(i);
    }

    /// For the active bodies. The acceleration alone would give long steps to a black hole, and to
    /// the bodies within its softened core. So both members of each pair with a heavy body also
    /// follow that pair's pull.
    template <int Dim, Precision Real>
    void choose(const auto& system, const VectorColumn<Dim, Real>& a, double accuracy, double dt,
                std::size_t least) {
        const Bodies<Dim, Real>& bodies = system.bodies();
        const auto level_for = [&](double step2, std::size_t i) {
            std::size_t level = least;
            while (level <= deepest && square(dt * shares[level]) > step2) ++level;
            if (level > deepest)
                fail("at t = ", system.time(), ", ", bodies.label(i), " needs a step of ",
                     std::sqrt(step2), ", which is below dt / 2^", deepest);
            return static_cast<std::uint8_t>(level);
        };

        std::array<Doubles, most_heavy> needs; // Minus the square of each heavy body's step.
        needs.fill(Doubles(-unlimited));

        for (std::size_t first = 0; first < active.size(); first += Doubles::size) {
            const auto each = [&](const auto& value) VIRIAL_INLINE_LAMBDA {
                return simd::generate<Doubles>([&](std::size_t lane) {
                    return value(active[(std::min)(first + lane, active.size() - 1)]);
                });
            };
            const auto is_body = simd::first_lanes<double>(active.size() - first);
            const bool are_all = active.size() == bodies.size();
            const auto load = [&](const auto& column) VIRIAL_INLINE_LAMBDA {
                return are_all ? simd::load_as_double(column.data() + first)
                               : each([&](std::uint32_t i) { return column[i]; });
            };
            PerAxis<Dim, Doubles> x;
            PerAxis<Dim, Doubles> v;
            PerAxis<Dim, Doubles> pull;
            for (int k = 0; k < Dim; ++k) {
                x[k] = load(Motion::position(bodies)[k]);
                v[k] = load(Motion::velocity(bodies)[k]);
                pull[k] = load(a[k]);
            }
            const Doubles own = load(length_);
            const Doubles index =
                are_all ? simd::lane_numbers<double>() + Doubles(static_cast<double>(first))
                        : each([](std::uint32_t i) { return i; });
            Doubles step2 = squared_step(accuracy, own, simd::root(dot(pull, pull)));
            for (std::size_t h = 0; h < heavy_.size(); ++h) {
                const std::uint32_t j = heavy_[h];
                // A pair's length lies between those of its two bodies.
                const Doubles length =
                    simd::any(is_body & (own != Doubles(length_[j])))
                        ? each([&](std::uint32_t i) { return system.pair_length(i, j); })
                        : own;
                const Doubles pair =
                    simd::select(is_body & (index != Doubles(static_cast<double>(j))),
                                 pair_step2(x, v, bodies, j, system.G(), length, accuracy, dt),
                                 Doubles(unlimited));
                step2 = simd::smaller(step2, pair);
                needs[h] = simd::larger(needs[h], -pair);
            }
            for (std::size_t i = first; i < (std::min)(active.size(), first + Doubles::size); ++i)
                of[active[i]] = level_for(simd::lane(step2, i - first), active[i]);
        }
        const auto most = simd::maxima_of(needs);
        for (std::size_t h = 0; h < heavy_.size(); ++h)
            if (std::uint8_t& level = of[heavy_[h]]; level >= least)
                level = (std::max)(level, level_for(-most[h], heavy_[h]));
    }

private:
    using Doubles = simd::Doubles;
    static constexpr std::size_t most_heavy = 16;
    static constexpr double unlimited = 1e300;

    /// The heaviest bodies, if they are far above the mean or among few.
    template <Precision Real>
    void find_heavy(View<const Real> mass) {
        double least = 0;
        for (std::size_t i = 0; mass.size() > 4 * most_heavy && i < mass.size(); ++i)
            least += mass[i];
        if (least > 0) least = 30 * least / static_cast<double>(mass.size());
        heavy_.clear();
        for (std::uint32_t i = 0; i < mass.size(); ++i)
            if (mass[i] > least) heavy_.push_back(i);
        if (heavy_.size() <= most_heavy) return;
        std::ranges::nth_element(heavy_, heavy_.begin() + most_heavy, {},
                                 [&](std::uint32_t i) { return std::pair{-mass[i], i}; });
        heavy_.resize(most_heavy);
    }

    /// The square of the step of some bodies in the pull of body j. A step that is judged near its
    /// middle is the same backward, so the energy does not drift.
    template <int Dim, Precision Real>
    VIRIAL_INLINE static Doubles pair_step2(PerAxis<Dim, Doubles> x, const PerAxis<Dim, Doubles>& v,
                                            const Bodies<Dim, Real>& bodies, std::size_t j,
                                            double G, const Doubles& length, double accuracy,
                                            double dt) {
        const Doubles per_area = squared_step(accuracy, length, Doubles(G * bodies.masses()[j]));
        const auto step2 = [&] { return per_area * (dot(x, x) + square(length)); };
        VIRIAL_UNROLL
        for (int k = 0; k < Dim; ++k) x[k] -= Doubles(double{Motion::position(bodies)[k][j]});
        const Doubles now = step2();
        Doubles lead(0.35 * dt);
        if (simd::any(now < Doubles(square(dt))))
            lead *= simd::root(simd::smaller(now * Doubles(1 / square(dt)), Doubles(1.0)));
        VIRIAL_UNROLL
        for (int k = 0; k < Dim; ++k)
            x[k] = simd::multiply_add(lead, v[k] - Doubles(double{Motion::velocity(bodies)[k][j]}),
                                      x[k]);
        return step2();
    }

    std::vector<std::uint32_t> heavy_;
    Column<double> length_; ///< Of each body with itself.
};

} // namespace virial::detail::inline VIRIAL_ISA
