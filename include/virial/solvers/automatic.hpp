#pragma once

#include <virial/solvers/accuracy.hpp>
#include <virial/solvers/barnes_hut.hpp>
#include <virial/solvers/choice.hpp>
#include <virial/solvers/direct.hpp>
#include <virial/solvers/fmm.hpp>
#include <virial/solvers/problem.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <string_view>

namespace virial::inline VIRIAL_ISA {

/// The fastest solver that meets a tolerance. It chooses by counts and never by timing, so that
/// runs stay reproducible.
struct Automatic {
    double tolerance = 1e-3; ///< As `Fmm::tolerance`.

    static constexpr std::string_view name = "auto";
    static constexpr Forces forces() { return Forces::direct; }

    using Choice = SolverChoice<Direct, BarnesHut, Fmm>;
    template <int Dim, Precision Real>
    using Workspace = WorkspaceOf<Choice, Dim, Real>;

    void validate() const { detail::Accuracy::require(tolerance); }
    void archive(Archive& archive) { archive("tolerance", tolerance); }

    /// The solver for this many bodies with mass, of which `mutual` says whether they are targets
    /// too, and this many other targets. Costs are in about a nanosecond of one core.
    template <int Dim, Precision Real>
    [[nodiscard]] Choice choose(std::size_t sources, std::size_t probes = 0,
                                bool mutual = true) const {
        constexpr bool in_float = std::same_as<Real, float>;
        // A direct sum in float is good to about 1e-6. The trees can work in double.
        const bool direct_suffices = !in_float || tolerance >= 1e-5;
        if (direct_suffices && sources <= always_direct) return Direct{};

        const auto count = static_cast<double>(sources);
        const double own = mutual ? count : 0;
        const double targets = own + static_cast<double>(probes);
        constexpr double flat = Dim == 2 ? 0.78 : 1;
        const double direct =
            (Dim == 2 ? 0.8 : 1) * (in_float ? 0.37 : 0.78) * count * (targets - own / 2);
        // A tree's cost for a target grows with the sources until it levels off.
        const double tightness = (std::max)(0.1, 1e-3 / tolerance);
        const double level =
            Dim == 3 ? 850 * std::pow(tightness, 0.3) : 280 * std::pow(tightness, 0.25);
        const double per_pair = tolerance >= 5e-4   ? 0.27
                                : tolerance >= 5e-5 ? 0.31
                                : tolerance >= 1e-6 ? 0.38
                                                    : 0.9;
        const double tree = flat * (35 * count + 25 * targets) +
                            targets * (std::min)(level, flat * per_pair * count);

        if (direct_suffices && direct <= tree) return Direct{};
        // Expansions about the targets pay only where those lie close together.
        if (count < 2.8 * level || targets < count / 4) return BarnesHut{.tolerance = tolerance};
        return Fmm{tolerance};
    }

    template <int Dim, Precision Real, SofteningPolicy Softening>
    Interactions evaluate(const Problem<Dim, Real, Softening>& problem,
                          Workspace<Dim, Real>& workspace, const Executor& executor) const {
        const std::size_t count = problem.sources.count;
        const bool mutual = 2 * problem.sources.targets() > count;
        const std::size_t others = problem.probes.count + (mutual ? 0 : problem.sources.targets());
        const Choice choice =
            problem.wants_exact ? Direct{} : choose<Dim, Real>(count, others, mutual);
        return choice.evaluate(problem, workspace, executor);
    }

private:
    static constexpr std::size_t always_direct = 100;
};

} // namespace virial::inline VIRIAL_ISA
