#pragma once

// Motion about a point mass, for any eccentricity, in the universal variable s with ds = dt / r.

#include <virial/core/config.hpp>
#include <virial/core/number.hpp>
#include <virial/physics/pair.hpp>
#include <virial/simd/pack.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>

namespace virial::detail::inline VIRIAL_ISA {

/// G_n = s^n c_n(beta s^2), with Stumpff's functions c_n.
template <simd::Number T>
struct Stiefel {
    T g0;
    T g1;
    T g2;
    T g3;

    VIRIAL_INLINE static Stiefel of(const T& beta, const T& s) {
        using simd::constant, simd::multiply_add, simd::multiply_subtract, simd::polynomial;
        T z = beta * s * s;
        int halvings = 0;
        for (; simd::any(z * z > constant<T>(1.0 / 16)) && halvings < 200; ++halvings)
            z *= constant<T>(0.25);
        const T z3 = z * z * z;
        T c2 = multiply_add(
            z3, polynomial(z, -1 / 40320.0, 1 / 3628800.0, -1 / 479001600.0, 1 / 87178291200.0),
            polynomial(z, 1 / 2.0, -1 / 24.0, 1 / 720.0));
        T c3 = multiply_add(
            z3,
            polynomial(z, -1 / 362880.0, 1 / 39916800.0, -1 / 6227020800.0, 1 / 1307674368000.0),
            polynomial(z, 1 / 6.0, -1 / 120.0, 1 / 5040.0));
        for (;; z *= constant<T>(4)) {
            const T c0 = multiply_subtract(z, c2, constant<T>(1));
            const T c1 = multiply_subtract(z, c3, constant<T>(1));
            if (halvings-- == 0) return {c0, s * c1, s * s * c2, s * s * s * c3};
            c3 = multiply_add(c0, c3, c2) * constant<T>(0.25);
            c2 = c1 * c1 * constant<T>(0.5);
        }
    }
};

/// Kepler's equation dt = r0 s + eta G2 + zeta G3, with a guess at s.
template <simd::Number T>
struct KeplerEquation {
    T r0;
    T eta;  ///< r . v
    T beta; ///< 2 mu / r - v^2
    T zeta; ///< mu - beta r
    T dt;
    T s;

    Stiefel<T> g;
    T newton;     ///< Newton's correction to s.
    T correction; ///< The same to fourth order.
    T doubt;      ///< About the square of what the correction's series advances by.

    /// Below this doubt, s + correction is right to round-off.
    static constexpr double sure = 1e-8;

    VIRIAL_INLINE void evaluate() {
        using simd::constant, simd::multiply_add;
        g = Stiefel<T>::of(beta, s);
        const T per_r = constant<T>(1) / multiply_add(zeta, g.g2, multiply_add(eta, g.g1, r0));
        const T y = newton = (dt - r0 * s - multiply_add(zeta, g.g3, eta * g.g2)) * per_r;
        // The inverse of the series y = d + A d^2 + B d^3 + C d^4, with a = A y and b = B y^2.
        const T a = multiply_add(zeta, g.g1, eta * g.g0) * constant<T>(0.5) * per_r * y;
        const T b = (zeta * g.g0 - beta * eta * g.g1) * constant<T>(1.0 / 6) * per_r * y * y;
        const T z = beta * y * y;
        const T third = a * multiply_add(constant<T>(5), b - a * a, z * constant<T>(1.0 / 12));
        correction = multiply_add(y, multiply_add(a, a + a, third - b) - a, y);
        doubt = a * a + simd::larger(b, -b) + simd::larger(z, -z) * constant<T>(0.01);
        // Over many turns of an ellipse, the doubling formulas lose digits.
        doubt += simd::larger(multiply_add(beta * s, s, constant<T>(-40)), constant<T>(0));
    }
};

/// Finds s by Newton's method within a bracket, whatever the guess.
VIRIAL_COLD inline double solve_carefully(KeplerEquation<double> equation) {
    const double dt = equation.dt;
    const double sign = dt < 0 ? -1 : 1;
    double low = 0;
    double high = 0; // Not known yet.
    double s =
        (std::min)(std::abs(dt) / equation.r0, 1 / std::sqrt(std::abs(equation.beta) + 1e-300));
    double last_move = s;
    for (int round = 0; round < 2000 && is_finite(s); ++round) {
        equation.s = sign * s;
        equation.evaluate();
        if (is_within(equation.doubt, equation.sure / 4) ||
            (high > 0 && high - low <= 1e-15 * high))
            break;
        const double move = sign * equation.newton;
        (is_finite(move) && move > 0 ? low : high) = s;
        double next = s + move;
        if (high == 0) next = (std::min)(next, 2 * s);
        else if (!is_within(move, last_move / 2) || next <= low || next >= high)
            next = (low + high) / 2;
        last_move = std::abs(next - s);
        s = next;
    }
    return equation.s;
}

/// A pack of bodies, each about its own mass. The steps are separate so that two packs can take
/// turns, since each is one long chain.
template <int Dim>
struct KeplerDrift {
    using Pack = simd::Doubles;

    PerAxis<Dim, Pack> x;
    PerAxis<Dim, Pack> v;
    Pack mu;
    simd::InversePowers<Pack> per_r;
    KeplerEquation<Pack> equation;

    VIRIAL_INLINE void measure() {
        const Pack r2 = dot(x, x);
        per_r = simd::ExactRoot{}(r2);
        equation.r0 = r2 * per_r.first;
    }

    /// Guesses s from its series in dt.
    VIRIAL_INLINE void guess(double dt) {
        using simd::multiply_add;
        equation.dt = Pack(dt);
        equation.eta = dot(x, v);
        equation.beta = multiply_add(mu + mu, per_r.first, -dot(v, v));
        equation.zeta = simd::multiply_subtract(equation.beta, equation.r0, mu);
        const Pack u = Pack(dt) * per_r.first;
        const Pack a = equation.eta * (u * per_r.first * Pack(0.5));
        const Pack b = equation.zeta * (u * u * per_r.first * Pack(1.0 / 6));
        const Pack share = multiply_add(a, a + a + Pack(5.0) * b, -a - b);
        equation.s = multiply_add(u, simd::select(square(share) < Pack(0.25), share, Pack(0.0)), u);
    }

    VIRIAL_INLINE void settle() {
        if (!simd::all_within(equation.doubt, equation.sure)) [[unlikely]]
            equation = settled(equation);
    }

    /// By the addition formulas of G_n, and Gauss's functions f and g.
    VIRIAL_INLINE void finish() {
        using simd::multiply_add, simd::polynomial;
        const auto& [r0, eta, beta, zeta, dt, s, g, newton, d, doubt] = equation;
        const Pack z = beta * d * d;
        const Pack d1 = d * polynomial(z, 1.0, -1 / 6.0, 1 / 120.0);
        const Pack d2 = d * d * polynomial(z, 0.5, -1 / 24.0);
        const Pack g1 = g.g1 + simd::multiply_subtract(g.g1 * beta, d2, g.g0 * d1);
        const Pack g2 = g.g2 + multiply_add(g.g1, d1, g.g0 * d2);
        const Pack pull = mu / multiply_add(zeta, g2, multiply_add(eta, g1, r0));
        const Pack f_less_1 = -mu * per_r.first * g2;
        const Pack gauss_g = multiply_add(eta, g2, r0 * g1);
        const Pack f_rate = -(per_r.first * g1) * pull;
        const Pack g_rate_less_1 = -g2 * pull;
        VIRIAL_UNROLL
        for (int k = 0; k < Dim; ++k) {
            const Pack from = x[k];
            x[k] += multiply_add(f_less_1, from, gauss_g * v[k]);
            v[k] += multiply_add(f_rate, from, g_rate_less_1 * v[k]);
        }
    }

private:
    VIRIAL_NOINLINE static KeplerEquation<Pack> settled(KeplerEquation<Pack> e) {
        for (int round = 0; round < 3; ++round) {
            e.s += simd::select(e.doubt < Pack(0.1), e.correction, Pack(0.0));
            e.evaluate();
            if (simd::all_within(e.doubt, e.sure)) return e;
        }
        e.dt = simd::generate<Pack>([&](std::size_t i) {
            const double beta = simd::lane(e.beta, i);
            const double dt = simd::lane(e.dt, i);
            if (beta <= 0 || is_within(simd::lane(e.doubt, i), e.sure)) return dt;
            const double mu = simd::lane(e.zeta, i) + beta * simd::lane(e.r0, i);
            return std::remainder(dt, 2 * std::numbers::pi * mu / beta / std::sqrt(beta));
        });
        e.s = simd::generate<Pack>([&](std::size_t i) {
            const auto own = [i](const Pack& pack) { return simd::lane(pack, i); };
            if (is_within(own(e.doubt), e.sure)) return own(e.s);
            return solve_carefully(
                {own(e.r0), own(e.eta), own(e.beta), own(e.zeta), own(e.dt), 0, {}, 0, 0, 0});
        });
        e.evaluate();
        return e;
    }
};

} // namespace virial::detail::inline VIRIAL_ISA
