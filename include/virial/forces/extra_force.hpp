#pragma once

#include <virial/core/bodies.hpp>
#include <virial/core/error.hpp>
#include <virial/core/policy.hpp>
#include <virial/core/view.hpp>
#include <virial/solvers/stages.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace virial {

/// What an extra force sees. Within a step, it is the state at one stage of the integrator.
template <int Dim, Precision Real = double>
struct State {
    const Bodies<Dim, Real>& bodies;
    double time;
    double G;
};

/// `accelerate` adds to the accelerations of the bodies, as a function of the state alone.
/// `velocity_dependent` says whether it reads their velocities.
template <class F, int Dim, class Real = double>
concept ExtraForce =
    std::move_constructible<F> &&
    requires(const F& force, const State<Dim, Real>& state, VectorView<Dim, Real> acceleration) {
        { F::velocity_dependent } -> std::convertible_to<bool>;
        force.accelerate(state, acceleration);
    };

/// An extra force whose `potential_energy` is part of the total energy.
template <class F, int Dim, class Real = double>
concept PotentialForce =
    ExtraForce<F, Dim, Real> && requires(const F& force, const State<Dim, Real>& state) {
        { force.potential_energy(state) } -> std::convertible_to<double>;
    };

/// Names an extra force of a simulation.
enum class ForceId : std::uint64_t {};

namespace detail::inline VIRIAL_ISA {

/// The extra forces of a simulation, in the order in which they were added.
template <int Dim, Precision Real>
class ExtraForces {
public:
    template <ExtraForce<Dim, Real> Force>
    ForceId add(Force force) {
        Entry entry{ForceId{next_id_++}, Force::velocity_dependent, name_of(force),
                    std::make_shared<const Force>(std::move(force))};
        entry.accelerate = [](const void* erased, const State<Dim, Real>& state,
                              VectorView<Dim, Real> out) {
            static_cast<const Force*>(erased)->accelerate(state, out);
        };
        if constexpr (requires { Force::takes_stages; })
            entry.accelerate_stages = [](const void* erased, const State<Dim, Real>& state,
                                         Stages<Dim>& stages) {
                static_cast<const Force*>(erased)->accelerate(state, stages);
            };
        if constexpr (PotentialForce<Force, Dim, Real>)
            entry.energy = [](const void* erased, const State<Dim, Real>& state) -> double {
                return static_cast<const Force*>(erased)->potential_energy(state);
            };
        if constexpr (Archivable<Force> && std::copyable<Force>)
            entry.archive = [](std::shared_ptr<const void>& erased, Archive& archive) {
                Force copy = *static_cast<const Force*>(erased.get());
                copy.archive(archive);
                validate(copy);
                if (archive.is_loading()) erased = std::make_shared<const Force>(std::move(copy));
            };
        entries_.push_back(std::move(entry));
        return entries_.back().id;
    }

    void remove(ForceId id) {
        if (std::erase_if(entries_, [id](const Entry& entry) { return entry.id == id; }) == 0)
            fail("there is no extra force with the id ", static_cast<std::uint64_t>(id));
    }

    [[nodiscard]] bool empty() const { return entries_.empty(); }
    [[nodiscard]] bool velocity_dependent() const {
        for (const Entry& entry : entries_)
            if (entry.velocity_dependent) return true;
        return false;
    }

    void accelerate(const State<Dim, Real>& state, VectorView<Dim, Real> acceleration) const {
        for (const Entry& entry : entries_)
            entry.accelerate(entry.force.get(), state, acceleration);
    }

    /// Adds to all stages at once, unless one of the forces cannot.
    [[nodiscard]] bool accelerate(const State<Dim, Real>& state, Stages<Dim>& stages) const {
        for (const Entry& entry : entries_)
            if (entry.accelerate_stages == nullptr) return false;
        for (const Entry& entry : entries_)
            entry.accelerate_stages(entry.force.get(), state, stages);
        return true;
    }

    [[nodiscard]] double potential_energy(const State<Dim, Real>& state) const {
        double energy = 0;
        for (const Entry& entry : entries_)
            if (entry.energy) energy += entry.energy(entry.force.get(), state);
        return energy;
    }

    [[nodiscard]] std::vector<std::string> names() const {
        std::vector<std::string> all;
        all.reserve(entries_.size());
        for (const Entry& entry : entries_) all.push_back(entry.name);
        return all;
    }

    void archive(Archive& archive) {
        for (Entry& entry : entries_)
            if (entry.archive) entry.archive(entry.force, archive);
    }

private:
    struct Entry {
        ForceId id;
        bool velocity_dependent;
        std::string name;
        std::shared_ptr<const void> force;
        void (*accelerate)(const void*, const State<Dim, Real>&, VectorView<Dim, Real>) = nullptr;
        void (*accelerate_stages)(const void*, const State<Dim, Real>&, Stages<Dim>&) = nullptr;
        double (*energy)(const void*, const State<Dim, Real>&) = nullptr;
        void (*archive)(std::shared_ptr<const void>&, Archive&) = nullptr;
    };

    std::vector<Entry> entries_;
    std::uint64_t next_id_ = 0;
};

} // namespace detail::inline VIRIAL_ISA
} // namespace virial
