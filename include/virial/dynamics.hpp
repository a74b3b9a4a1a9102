#pragma once

#include <virial/core/bodies.hpp>
#include <virial/core/column.hpp>
#include <virial/diagnostics/moments.hpp>
#include <virial/forces/extra_force.hpp>
#include <virial/forces/pins.hpp>
#include <virial/gravity.hpp>
#include <virial/integrators/step_criterion.hpp>
#include <virial/integrators/stepper.hpp>
#include <virial/solvers/stages.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace virial::detail::inline VIRIAL_ISA {

/// The bodies of a simulation, and all that accelerates them.
template <int Dim, SolverPolicy Solver, SofteningPolicy Softening, Precision Real>
class Dynamics {

    /// Stored bodies are always valid, so a simulation skips the checks of its input.
    struct OwnGravity : Gravity<Dim, Solver, Softening, Real> {
        using Base = Gravity<Dim, Solver, Softening, Real>;
        using Base::attach, Base::pose, Base::solve, Base::workspace_, Base::interactions_;
    };

public:
    static constexpr int dimension = Dim;
    using Scalar = Real;
    using OwnProblem = Problem<Dim, Real, Softening>;

    Bodies<Dim, Real> bodies;
    OwnGravity gravity;
    ExtraForces<Dim, Real> forces;
    Pins pins;
    StepMemory<Dim, Real> memory;
    bool wants_exact = false;

    explicit Dynamics(Bodies<Dim, Real> given) : bodies(std::move(given)) {}

    [[nodiscard]] State<Dim, Real> state(double time) const { return {bodies, time, G()}; }
    [[nodiscard]] double G() const { return gravity.settings().G; }
    [[nodiscard]] const Executor& executor() const { return gravity.settings().executor; }
    [[nodiscard]] double pair_length(std::size_t i, std::size_t j) const {
        return detail::pair_length(gravity.settings().softening, bodies, i, j);
    }
    void enlist(Stages<Dim>& stages) const { stages.enlist(problem()); }

    /// The `Dynamics` of another `Placement` may take a step itself. It then brings the bodies up
    /// to date in `fetch`.
    static constexpr bool step_elsewhere(const auto& /*integrator*/, double /*dt*/) {
        return false;
    }
    static void fetch() {}

    /// One that spans processes does its part of these: around each call that all of them make with
    /// the same `argument`, before a step, and when a step is about to be kept.
    VIRIAL_INLINE static void together(double /*time*/, double /*dt*/, double /*argument*/,
                                       const auto& call) {
        call();
    }
    static void begin_step() {}
    static void confirm_step() {}

    [[nodiscard]] Moments<Dim> merged(const Moments<Dim>& own) const { return own; }
    [[nodiscard]] double total(double own) const { return own; }
    /// The exact potential energy of the bodies here in the field of those elsewhere, halved.
    static double foreign_energy() { return 0; }

    /// Must follow every change.
    void forget() {
        posed_.problem.reset();
        memory.acceleration_is_current = memory.continues = false;
    }

    /// Sizes the memory for the present bodies, and poses the problem of their accelerations.
    VIRIAL_INLINE void prepare() {
        if (!posed_.problem) [[unlikely]]
            pose();
    }

    /// The bodies' own gravity.
    void evaluate(const Field<Dim, Real>& field, double time) {
        prepare();
        OwnProblem own = gravity.pose(sources_of(bodies));
        gravity.attach(own.sources, field, "body");
        split_.apply(own);
        gravity.solve(own);
        repair(own, time);
    }

    void evaluate_at(const Targets<Dim, Real>& targets, const Field<Dim, Real>& field) {
        gravity.evaluate_at(targets, sources_of(bodies), field);
    }

    VIRIAL_INLINE void accelerate(double time) {
        gravity.solve(problem());
        if (!is_surely_valid(memory.acceleration)) [[unlikely]]
            repair(problem(), time);
        add_extras(time);
    }

    /// For the bodies at some rising indices.
    void accelerate(std::span<const std::uint32_t> active, double time) {
        OwnProblem some = problem();
        wanted_.resize(bodies.size());
        tracers_.reserve(some.probes.count);
        tracers_.clear();
        std::ranges::fill(wanted_, 0);
        for (const std::uint32_t i : active) {
            if (bodies.masses()[i] > 0) wanted_[i] = 1;
            else tracers_.push_back(i);
        }
        some.sources.wanted = wanted_.data();
        some.sources.wanted_count = active.size() - tracers_.size();
        if (some.sources.wanted_count == 0) some.sources.acceleration = {};
        some.probes.subset = tracers_.data();
        some.probes.count = tracers_.size();
        gravity.solve(some);
        if (!is_surely_valid(memory.acceleration)) repair(some, time);
        add_extras(time);
    }

    /// For all stages. Whatever cannot take them at once sees the bodies moved to each in turn.
    /// Returns the noise that this rounding causes, relative to the accelerations.
    VIRIAL_INLINE double accelerate(Stages<Dim>& stages) {
        VIRIAL_ZONE("forces");
        const auto& settings = gravity.settings();
        const bool direct = forces_of(settings.solver) == Forces::direct;
        if (direct) sum_stages(stages, settings.softening, settings.executor);
        const double noise = direct && forces.accelerate(state(stages.time[0]), stages)
                                 ? 0
                                 : add_in_turn(stages, direct);
        for (const std::size_t i : pins.indices()) stages.acceleration[i] = {};
        return noise;
    }

private:
    /// It points into the simulation's own arrays, so a copy starts without one.
    struct Posed {
        std::optional<OwnProblem> problem;

        Posed() = default;
        Posed(const Posed& /*other*/) noexcept {}
        Posed& operator=(const Posed& /*other*/) noexcept { // NOLINT(*-self-assignment)
            problem.reset();
            return *this;
        }
    };

    [[nodiscard]] const OwnProblem& problem() const { return *posed_.problem; }

    VIRIAL_NOINLINE void pose() {
        memory.resize(bodies.size());
        pins.find(bodies);
        split_.find(bodies.masses());
        OwnProblem own = gravity.pose(sources_of(bodies));
        own.sources.acceleration = memory.acceleration.view();
        own.sources.in_columns = true;
        own.wants_exact = wants_exact;
        split_.apply(own);
        posed_.problem = own;
    }

    VIRIAL_INLINE void add_extras(double time) {
        if (!forces.empty()) forces.accelerate(state(time), memory.acceleration.view());
        pins.zero(memory.acceleration);
    }

    VIRIAL_NOINLINE double add_in_turn(Stages<Dim>& stages, bool has_gravity) {
        auto& x = Motion::position(bodies);
        auto& v = Motion::velocity(bodies);
        auto& a = memory.acceleration;

        for (std::size_t s = 0; s < stage_count; ++s) {
            for (int k = 0; k < Dim; ++k)
                for (std::size_t i = 0; i < bodies.size(); ++i) {
                    x[k][i] = static_cast<Real>(stages.base[k][i] + stages.offset[i][k][s]);
                    if (!stages.velocity.empty())
                        v[k][i] = static_cast<Real>(stages.velocity[i][k][s]);
                    a[k][i] = 0;
                }
            if (!is_surely_valid(x)) {
                stages.acceleration[0][0].fill((std::numeric_limits<double>::max)());
                return 0;
            }
            if (has_gravity) add_extras(stages.time[s]);
            else accelerate(stages.time[s]);
            for (int k = 0; k < Dim; ++k)
                for (std::size_t i = 0; i < bodies.size(); ++i) {
                    double& sum = stages.acceleration[i][k][s];
                    sum = (has_gravity ? sum : 0) + a[k][i];
                }
        }
        double added = 0;
        double total = 1e-300;
        for (int k = 0; k < Dim; ++k)
            for (std::size_t i = 0; i < bodies.size(); ++i) {
                added = (std::max)(added, std::abs(double{a[k][i]}));
                total = (std::max)(total, std::abs(stages.acceleration[i][k].back()));
            }
        return std::numeric_limits<Real>::epsilon() * (std::min)(1.0, added / total);
    }

    VIRIAL_NOINLINE void repair(const OwnProblem& broken, double time) const {
        const auto label = [&](const auto& points, std::size_t i) {
            return bodies.label(points.index(i));
        };
        detail::repair(broken, gravity.settings().executor, label, "at t = ", time, ", ");
    }

    TracerSplit split_;
    Posed posed_;
    std::vector<std::uint8_t> wanted_;
    std::vector<std::uint32_t> tracers_;
};

} // namespace virial::detail::inline VIRIAL_ISA
