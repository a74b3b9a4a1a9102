#pragma once

#include <virial/core/number.hpp>
#include <virial/core/vector.hpp>
#include <virial/physics/kepler.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>

namespace virial::detail::inline VIRIAL_ISA {

/// The nearest point of a Kepler orbit, which may be radial, about G (M + m) = mu > 0.
class Pericentre {
public:
    template <int Dim>
    Pericentre(const Vector<Dim>& x, const Vector<Dim>& v, double mu)
        : r_(x.norm()), eta_(x.dot(v)), beta_(2 * mu / r_ - v.squaredNorm()), mu_(mu),
          p_(square(r_) * (v - eta_ / square(r_) * x).squaredNorm() / mu) {}

    [[nodiscard]] double eccentricity() const {
        return std::sqrt((std::max)(0.0, 1 - p_ * beta_ / mu_));
    }
    [[nodiscard]] double distance() const { return p_ / (1 + eccentricity()); }

    /// How long until it is next passed, if ever. That is where eta G0 + zeta G1 = 0.
    [[nodiscard]] std::optional<double> time() const {
        const double zeta = mu_ - beta_ * r_;
        const double root = std::sqrt(std::abs(beta_));
        if (beta_ <= 0 && eta_ > 0) return std::nullopt;
        double s = -eta_ / zeta;
        if (beta_ < 0) s = std::atanh((std::min)(s * root, 1 - 1e-16)) / root;
        if (beta_ > 0)
            s = (std::atan2(-eta_ * root, zeta) + (eta_ > 0 ? 2 * std::numbers::pi : 0)) / root;
        if (beta_ > 0 && eta_ == 0) s = std::abs(s);
        const auto g = Stiefel<double>::of(beta_, s);
        return r_ * s + eta_ * g.g2 + zeta * g.g3;
    }

private:
    double r_;
    double eta_;
    double beta_;
    double mu_;
    double p_; ///< The semi-latus rectum.
};

} // namespace virial::detail::inline VIRIAL_ISA
