#pragma once

// What a solver is given, and what it must do.

#include <virial/core/config.hpp>
#include <virial/core/number.hpp>
#include <virial/core/policy.hpp>
#include <virial/core/view.hpp>
#include <virial/parallel/executor.hpp>
#include <virial/physics/pair.hpp>
#include <virial/physics/softening.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>

namespace virial {

/// The terms of one evaluation, counted from the side of the targets.
struct Interactions {
    std::uint64_t bodies = 0; ///< Target and source body. A pair of bodies counts twice.
    std::uint64_t cells = 0;  ///< Target and tree cell.

    [[nodiscard]] std::uint64_t total() const { return bodies + cells; }
    constexpr Interactions& operator+=(const Interactions& other) {
        bodies += other.bodies;
        cells += other.cells;
        return *this;
    }
};

/// What a solver may declare of itself, through `forces()`.
enum class Forces {
    unknown,
    approximate, ///< Integrators that need exact forces refuse it.
    direct       ///< For such an integrator, it is the plain sum over all pairs.
};

namespace detail {

template <class Solver>
concept TakesHalo = Solver::takes_halo;

template <std::copyable Solver>
Forces forces_of(const Solver& solver) {
    if constexpr (requires { solver.forces(); }) return solver.forces();
    else return Forces::unknown;
}

inline namespace VIRIAL_ISA {
template <int Dim>
class Halo;
} // namespace VIRIAL_ISA

} // namespace detail

inline namespace VIRIAL_ISA {

/// Some of the caller's points, and where their results go. Any view but `position` may be empty.
template <int Dim, Precision Real>
struct Points {
    VectorView<Dim, const Real> position{};
    View<const Real> mass{};
    View<const Real> size{};
    VectorView<Dim, Real> acceleration{};
    View<Real> potential{};
    std::size_t count = 0;
    const std::uint32_t* subset =
        nullptr;             ///< The points' rising indices in the views; null for all.
    bool in_columns = false; ///< Each view is a whole `Column`.
    /// If set, only the `wanted_count` points whose index has a flag need a result. A solver may
    /// ignore it.
    const std::uint8_t* wanted = nullptr;
    std::size_t wanted_count = 0;

    [[nodiscard]] VIRIAL_PORTABLE std::size_t index(std::size_t i) const {
        return subset != nullptr ? subset[i] : i;
    }
    [[nodiscard]] bool wants_field() const {
        return count > 0 && !(acceleration.empty() && potential.empty());
    }

    [[nodiscard]] VIRIAL_PORTABLE bool is_wanted(std::size_t i) const {
        return wanted == nullptr || wanted[index(i)] != 0;
    }
    /// How many of the points need a result.
    [[nodiscard]] std::size_t targets() const {
        return !wants_field() ? 0 : wanted != nullptr ? wanted_count : count;
    }

    /// Calls `check(value, its sign, the two parts of its name)` for the input of point i.
    VIRIAL_PORTABLE void for_fields(std::size_t i, const char* size_name, const auto& check) const {
        const Point<Dim, double> point = (*this)[i];
        for (int k = 0; k < Dim; ++k)
            check(point.position[k], Sign::any, "position ", k == 0 ? "x" : k == 1 ? "y" : "z");
        check(point.mass, Sign::non_negative, "mass", "");
        check(point.size, Sign::non_negative, size_name, "");
    }

    [[nodiscard]] VIRIAL_PORTABLE bool has_valid_input(std::size_t i) const {
        bool valid = true;
        for_fields(i, "", [&](double value, Sign sign, auto... /*name*/) {
            valid &= is_valid<Real>(value, sign);
        });
        return valid;
    }

    /// For a solver that visits the points out of order.
    VIRIAL_INLINE void prefetch_output(std::size_t i) const {
        for (int k = 0; k < Dim && !acceleration.empty(); ++k)
            VIRIAL_PREFETCH(&acceleration(index(i), k));
        if (!potential.empty()) VIRIAL_PREFETCH(&potential[index(i)]);
    }

    VIRIAL_PORTABLE Point<Dim, double> operator[](std::size_t i) const {
        const std::size_t at = index(i);
        Point<Dim, double> point{{}, mass.empty() ? 0 : mass[at], size.empty() ? 0 : size[at]};
        VIRIAL_UNROLL
        for (int k = 0; k < Dim; ++k) point.position[k] = position(at, k);
        return point;
    }
};

/// One evaluation. All input is valid. There is at least one source, and each has a positive mass.
template <int Dim, Precision Real, SofteningPolicy Softening>
struct Problem {
    double G = 1;
    Softening softening{};
    Points<Dim, Real> sources{}; ///< They attract one another and the probes.
    Points<Dim, Real> probes{};  ///< Tracers, or points that are not bodies.
    bool wants_exact = false;    ///< The integrator cannot bear the noise of a tree.
    /// Set only for a solver that declares `takes_halo`. There may then be no source here.
    detail::Halo<Dim>* halo = nullptr;

    [[nodiscard]] constexpr bool wants_potential() const {
        return !sources.potential.empty() || !probes.potential.empty();
    }

    /// Writes the result at point i of the sources or the probes, given the sum without G.
    VIRIAL_PORTABLE void store(const Points<Dim, Real>& points, std::size_t i,
                               const FieldSum<Dim, double>& sum) const {
        const std::size_t at = points.index(i);
        if (!points.acceleration.empty()) {
            VIRIAL_UNROLL
            for (int k = 0; k < Dim; ++k)
                points.acceleration(at, k) = static_cast<Real>(G * sum.acceleration[k]);
        }
        if (!points.potential.empty()) points.potential[at] = static_cast<Real>(-G * sum.depth);
    }
};

/// `evaluate` stores the field at every source and probe that wants it. Where it stores a result
/// that is not finite, the library sums that point again in double, or names the cause.
template <class S, int Dim = 3, class Real = double, class Softening = Plummer>
concept SolverPolicy =
    std::copyable<S> && requires(const S& solver, const Problem<Dim, Real, Softening>& problem,
                                 WorkspaceOf<S, Dim, Real>& workspace, const Executor& executor) {
        { solver.evaluate(problem, workspace, executor) } -> std::same_as<Interactions>;
    };

} // namespace VIRIAL_ISA
} // namespace virial
