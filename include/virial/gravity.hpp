#pragma once

#include <virial/core/bodies.hpp>
#include <virial/core/error.hpp>
#include <virial/core/make_view.hpp>
#include <virial/core/number.hpp>
#include <virial/core/policy.hpp>
#include <virial/core/view.hpp>
#include <virial/core/zone.hpp>
#include <virial/parallel/executor.hpp>
#include <virial/parallel/reduce.hpp>
#include <virial/physics/softening.hpp>
#include <virial/solvers/placement.hpp>
#include <virial/solvers/problem.hpp>
#include <virial/solvers/repair.hpp>
#include <virial/solvers/tracers.hpp>

#include <cstddef>
#include <string>
#include <utility>

namespace virial {

/// The bodies that make a field. Without radii or softening lengths, those are zero.
template <int Dim, Precision Real = double>
struct Sources {
    VectorView<Dim, const Real> position{};
    View<const Real> mass{};
    View<const Real> radius{};
    View<const Real> softening{};
};

/// Views of the bodies, which hold until they change.
template <int Dim, Precision Real>
Sources<Dim, Real> sources_of(const Bodies<Dim, Real>& bodies) {
    return {bodies.positions(), bodies.masses(), bodies.radii(), bodies.softenings()};
}

/// Points that feel a field and add nothing to it.
template <int Dim, Precision Real = double>
struct Targets {
    VectorView<Dim, const Real> position{};
    View<const Real> radius{};
    View<const Real> softening{};
};

/// Where results go. One of the two may be left empty. They must not overlap the input.
template <int Dim, Precision Real = double>
struct Field {
    VectorView<Dim, Real> acceleration{};
    View<Real> potential{}; ///< Per unit mass.
};

inline namespace VIRIAL_ISA {

/// Accelerations and potentials on the caller's own arrays. It keeps its scratch memory between
/// calls, and nothing else: a result depends on the present input alone.
template <int Dim, SolverPolicy Solver, SofteningPolicy Softening = Plummer,
          Precision Real = double>
    requires Dimension<Dim>
class Gravity {
public:
    struct Settings {
        double G = 1;
        Softening softening{};
        Solver solver{};
        Executor executor{};
    };

    Gravity() : Gravity(Settings{}) {}
    explicit Gravity(Settings settings) { set_settings(std::move(settings)); }

    [[nodiscard]] const Settings& settings() const { return settings_; }
    void set_settings(Settings settings) {
        require_valid(settings.G, Sign::non_negative, "G");
        detail::validate(settings.softening);
        detail::validate(settings.solver);
        settings_ = std::move(settings);
    }

    /// The terms that the last evaluation summed.
    [[nodiscard]] Interactions interactions() const { return interactions_; }

    void accelerations(VectorView<Dim, const Real> position, View<const Real> mass,
                       VectorView<Dim, Real> acceleration, View<Real> potential = {}) {
        evaluate({position, mass}, {acceleration, potential});
    }

    /// The field at each body, from all the others.
    void evaluate(const Sources<Dim, Real>& bodies, const Field<Dim, Real>& field) {
        Placement::guard(settings_.solver, [&] {
            Problem<Dim, Real, Softening> problem = pose(bodies);
            attach(problem.sources, field, "body");
            check_and_solve(problem, "body");
        });
    }

    /// The field of the bodies at other points.
    void evaluate_at(const Targets<Dim, Real>& targets, const Sources<Dim, Real>& bodies,
                     const Field<Dim, Real>& field) {
        Placement::guard(settings_.solver, [&] {
            Problem<Dim, Real, Softening> problem = pose(bodies);
            problem.probes = points_of(targets);
            attach(problem.probes, field, "target");
            check_and_solve(problem, "target");
        });
    }

protected:
    using Placement = detail::PlacementOf<Solver>;

    WorkspaceOf<Solver, Dim, Real> workspace_;
    Interactions interactions_;

    /// The steps of an evaluation, for a caller whose input is known to be valid.
    [[nodiscard]] VIRIAL_INLINE Problem<Dim, Real, Softening>
    pose(const Sources<Dim, Real>& bodies) const {
        Problem<Dim, Real, Softening> problem{settings_.G, settings_.softening, points_of(bodies)};
        problem.sources.mass = bodies.mass;
        return problem;
    }

    VIRIAL_INLINE void solve(const Problem<Dim, Real, Softening>& problem) {
        VIRIAL_ZONE("forces");
        if (Placement::is_collective || problem.sources.count > 0) {
            interactions_ = settings_.solver.evaluate(problem, workspace_, settings_.executor);
        } else {
            interactions_ = {};
            for (std::size_t i = 0; i < problem.probes.count; ++i)
                problem.store(problem.probes, i, FieldSum<Dim, double>::zero());
        }
    }

    static void attach(Points<Dim, Real>& points, const Field<Dim, Real>& field, const char* kind) {
        if (!field.acceleration.empty() || field.potential.empty())
            require_count(field.acceleration.size(), points.count, kind, "acceleration");
        if (!field.potential.empty())
            require_count(field.potential.size(), points.count, kind, "potential");
        points.acceleration = field.acceleration;
        points.potential = field.potential;
    }

private:
    static constexpr const char* size_name =
        Softening::size_from == SizeFrom::radius ? "radius" : "softening";

    VIRIAL_INLINE static Points<Dim, Real> points_of(const auto& given) {
        return {.position = given.position,
                .size = size_of<Softening>(given.radius, given.softening),
                .count = given.position.size()};
    }

    static void require_count(std::size_t count, std::size_t positions, const char* kind,
                              const char* field) {
        if (count != positions)
            fail("the ", kind, " positions number ", positions, ", but the ", field, " view has ",
                 count, " entries");
    }

    void check_and_solve(const Problem<Dim, Real, Softening>& given, const char* probe_kind) {
        require_count(given.sources.mass.size(), given.sources.count, "body", "mass");
        require_counts(given.sources, "body");
        require_counts(given.probes, "target");
        interactions_ = Placement::route(
            settings_.solver, given, workspace_, [&](Problem<Dim, Real, Softening> problem) {
                require_values(problem.sources, "body");
                require_values(problem.probes, "target");
                if (!Placement::is_collective && !problem.sources.wants_field() &&
                    problem.probes.count == 0)
                    return Interactions{};
                split_.find(problem.sources.mass);
                split_.apply(problem);
                solve(problem);
                detail::repair(problem, settings_.executor, [&](const auto& points, std::size_t i) {
                    return detail::join(&points == &problem.probes ? probe_kind : "body", " ",
                                        points.index(i));
                });
                return interactions_;
            });
    }

    static void require_counts(const Points<Dim, Real>& points, const char* kind) {
        require_room(points.count);
        if (!points.size.empty()) require_count(points.size.size(), points.count, kind, size_name);
    }

    void require_values(const Points<Dim, Real>& points, const char* kind) const {
        if (points.count == 0) return;
        const std::size_t bad = find_first(settings_.executor, points.count, [&](std::size_t i) {
            return !points.has_valid_input(i);
        });
        if (bad < points.count)
            points.for_fields(bad, size_name, [&](double value, Sign sign, auto... name) {
                require_valid<Real>(value, sign, kind, " ", bad, ": ", name...);
            });
    }

    Settings settings_;
    detail::TracerSplit split_;
};

} // namespace VIRIAL_ISA
} // namespace virial
