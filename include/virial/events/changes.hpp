#pragma once

#include <virial/core/bodies.hpp>
#include <virial/diagnostics/diagnostics.hpp>
#include <virial/gravity.hpp>
#include <virial/solvers/direct.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <optional>
#include <vector>

namespace virial::detail::inline VIRIAL_ISA {

/// The mergers and removals of one step, which are carried out together.
template <int Dim, Precision Real>
class Changes {
public:
    explicit Changes(const Bodies<Dim, Real>& bodies) : bodies_(bodies) {}

    [[nodiscard]] bool empty() const { return gone_.empty(); }

    /// The body that this one is now part of, if any.
    [[nodiscard]] std::optional<BodyId> heir(BodyId id) const {
        for (auto found = gone_.find(id); found != gone_.end(); found = gone_.find(id)) {
            if (!found->second) return std::nullopt;
            id = *found->second;
        }
        return id;
    }

    void remove(BodyId id) {
        changed_.erase(id);
        gone_[id] = std::nullopt;
    }

    /// Keeps mass, momentum and volume. A `fixed` body stays where it is.
    void merge(BodyId kept, BodyId lost, bool fixed) {
        const Body<Dim, Real> other =
            changed_.contains(lost) ? changed_.at(lost) : bodies_.get(lost);
        Body<Dim, Real>& body = changed_.try_emplace(kept, bodies_.get(kept)).first->second;
        body.mass += other.mass;
        if (!fixed && other.mass > 0) {
            body.position += other.mass / body.mass * (other.position - body.position);
            body.velocity += other.mass / body.mass * (other.velocity - body.velocity);
        }
        if (other.radius > 0)
            body.radius = static_cast<Real>(
                std::pow(std::pow(body.radius, Dim) + std::pow(other.radius, Dim), 1.0 / Dim));
        body.softening = (std::max)(body.softening, other.softening);
        changed_.erase(lost);
        gone_[lost] = kept;
    }

    /// The kinetic and gravitational energy that `apply` will take away. Its time grows as the
    /// number of bodies times the number that change.
    template <SofteningPolicy Softening>
    [[nodiscard]] double energy(double G, const Softening& softening,
                                const Executor& executor) const {
        Bodies<Dim, Real> before;
        Bodies<Dim, Real> after;
        Column<Real> others = Motion::columns(bodies_).mass;
        const auto involve = [&](BodyId id) {
            const std::size_t index = bodies_.index_of(id);
            if (others[index] > 0) before.add(bodies_[index]);
            others[index] = 0;
        };
        for (const auto& entry : gone_) involve(entry.first);
        for (const auto& [id, body] : changed_) {
            involve(id);
            if (body.mass > 0) after.add(body);
        }
        Sources<Dim, Real> rest = sources_of(bodies_);
        rest.mass = others.view();
        Gravity<Dim, Direct, Softening, Real> gravity{{G, softening, {}, executor}};
        const auto energy_of = [&](const Bodies<Dim, Real>& some) {
            std::vector<Real> potential(some.size());
            gravity.evaluate_at({some.positions(), some.radii(), some.softenings()}, rest,
                                {.potential = view(potential)});
            return diagnostics(some, G, softening, executor).energy() +
                   2 * estimated_potential_energy(some, view(potential));
        };
        return energy_of(before) - energy_of(after);
    }

    void apply(Bodies<Dim, Real>& bodies) const {
        for (const auto& [id, body] : changed_) bodies.set(id, body);
        bodies.remove_if([&](std::size_t i) { return gone_.contains(bodies.id(i)); });
    }

private:
    const Bodies<Dim, Real>& bodies_;
    std::map<BodyId, Body<Dim, Real>> changed_;
    std::map<BodyId, std::optional<BodyId>> gone_; ///< With the body that took each.
};

} // namespace virial::detail::inline VIRIAL_ISA
