#pragma once

#include <virial/dynamics.hpp>
#include <virial/mpi/evaluation.hpp>
#include <virial/mpi/migration.hpp>
#include <virial/solvers/direct.hpp>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace virial::detail::inline VIRIAL_ISA {

/// One rank's share of a simulation.
template <class Base>
class SharedDynamics : public Base {
    static constexpr int Dim = Base::dimension;
    using Real = typename Base::Scalar;

public:
    using Base::Base;

    /// A change is the business of one rank. The others hear of it at the next call that all make.
    void forget() {
        is_changed_ = true;
        Base::forget();
    }

    void together(double time, double dt, double argument, const auto& call) {
        const Team team = this->team();
        team.guard([&] {
            struct Call {
                std::array<double, 5> numbers;
                bool is_changed;
                bool is_current;
            };
            const Call own{{time, dt, this->G(),
                            this->gravity.settings().softening.pair_length(0.0, 0.0), argument},
                           is_changed_,
                           this->memory.acceleration_is_current};
            const std::vector<Call> calls = team.gather(own);
            for (const Call& other : calls) {
                for (std::size_t k = 0; k < own.numbers.size(); ++k)
                    if (std::bit_cast<std::uint64_t>(other.numbers[k]) !=
                        std::bit_cast<std::uint64_t>(calls[0].numbers[k]))
                        fail("the ranks differ in ",
                             std::array{"the time", "dt", "G", "the softening length",
                                        "the argument of a call"}[k],
                             ": ", calls[0].numbers[k], " and ", other.numbers[k]);
                is_changed_ |= other.is_changed;
                this->memory.acceleration_is_current &= other.is_current;
            }
            if (is_changed_) {
                Base::forget();
                settle(team, this->bodies);
                station().balance = {};
                steps_to_migration_ = 0;
                team.agree();
                is_changed_ = false;
            }
            call();
        });
    }

    void begin_step() {
        if (steps_to_migration_ == 0) migrate();
    }

    void confirm_step() {
        team().agree();
        --steps_to_migration_;
    }

    void accelerate(double time) {
        const Naming naming{station(), &Motion::columns(this->bodies).ids};
        Base::accelerate(time);
    }
    using Base::accelerate;

    /// These two leave the balance alone, and so the trajectory.
    void evaluate(const Field<Dim, Real>& field, double time) {
        const Balance balance = station().balance;
        const Naming naming{station(), &Motion::columns(this->bodies).ids};
        Base::evaluate(field, time);
        station().balance = balance;
    }

    void evaluate_at(const Targets<Dim, Real>& targets, const Field<Dim, Real>& field) {
        const Balance balance = station().balance;
        Base::evaluate_at(targets, field);
        station().balance = balance;
    }

    [[nodiscard]] double total(double own) const {
        Neumaier::Sum<double> sum;
        for (const double part : team().gather(own)) sum.add(part);
        return sum.leading() + sum.remainder();
    }

    [[nodiscard]] Moments<Dim> merged(const Moments<Dim>& own) const {
        Moments<Dim> all{.total_mass = total(own.total_mass),
                         .kinetic_energy = total(own.kinetic_energy)};
        for (int k = 0; k < Dim; ++k) {
            all.momentum[k] = total(own.momentum[k]);
            if (all.total_mass == 0) continue;
            all.centre_of_mass[k] = total(own.total_mass * own.centre_of_mass[k]) / all.total_mass;
            all.centre_of_mass_velocity[k] = all.momentum[k] / all.total_mass;
        }
        if constexpr (Dim == 2) all.angular_momentum = total(own.angular_momentum);
        else
            for (int k = 0; k < 3; ++k) all.angular_momentum[k] = total(own.angular_momentum[k]);
        return all;
    }

    /// Each rank's bodies pass all the others, a few at a time.
    [[nodiscard]] double foreign_energy() const {
        const Team team = this->team();
        const auto& settings = this->gravity.settings();
        const Points<Dim, Real> own = this->gravity.pose(sources_of(this->bodies)).sources;
        std::vector<Point<Dim, double>> massive;
        for (std::size_t i = 0; i < own.count; ++i)
            if (own[i].mass > 0) massive.push_back(own[i]);
        const Points<Dim, double> targets = points_in<Dim>(massive, true, true);
        std::vector<double> potential(massive.size());
        Gravity<Dim, Direct, decltype(settings.softening)> direct{
            {settings.G, settings.softening, {}, settings.executor}};
        Neumaier::Sum<double> sum;
        const std::size_t batch = 1 + 65'536 / team.size();
        std::vector<Point<Dim, double>> all;
        for (std::size_t first = 0; team.any(first < massive.size()); first += batch) {
            const auto some = std::span{massive}.subspan((std::min)(first, massive.size()));
            const Counts counts = team.gather(
                std::vector(some.begin(),
                            some.begin() + std::ssize(some.first((std::min)(batch, some.size())))),
                all);
            const auto mine = all.begin() + counts.start[team.rank()];
            all.erase(mine, mine + counts.of[team.rank()]);
            const Points<Dim, double> sources = points_in<Dim>(all, true, true);
            direct.evaluate_at({targets.position, targets.size, targets.size},
                               {sources.position, sources.mass, sources.size, sources.size},
                               {.potential = view(potential)});
            for (std::size_t i = 0; i < massive.size(); ++i)
                sum.add(massive[i].mass * potential[i]);
        }
        return (sum.leading() + sum.remainder()) / 2;
    }

    /// The accelerations are saved too, because they came from the balance before this one.
    void archive(Archive& archive) {
        this->bodies.archive(archive);
        if (archive.is_loading()) Base::forget();
        this->prepare();
        archive("balance", station().balance.marks);
        for (const double mark : station().balance.marks)
            archive.require(is_within(mark, 2), "balance");
        archive("steps to migration", steps_to_migration_);
        archive("has acceleration", this->memory.acceleration_is_current);
        if (this->memory.acceleration_is_current)
            archive_vectors(archive, "acceleration", this->memory.acceleration,
                            this->bodies.size());
        is_changed_ = false;
    }

private:
    /// In between, each evaluation sends the few bodies that have left their domain there and back.
    static constexpr std::uint64_t migration_interval = 8;

    /// Lets errors name bodies by their ids.
    struct Naming {
        Station<Dim>& station;

        Naming(Station<Dim>& own, const Ids* ids) : station(own) { own.ids = ids; }
        Naming(const Naming&) = delete;
        Naming& operator=(const Naming&) = delete;
        ~Naming() { station.ids = nullptr; }
    };

    [[nodiscard]] Team team() const { return this->gravity.settings().solver.team(); }
    Station<Dim>& station() { return this->gravity.workspace_.station; }

    void migrate() {
        const Team team = this->team();
        const Points<Dim, Real> points = this->gravity.pose(sources_of(this->bodies)).sources;
        const Domains<Dim> domains{team, station().balance, points.count,
                                   Survey<Dim>::of(points, this->executor()).box,
                                   [&](std::size_t i) { return points[i].position; }};
        Shipment& shipment = station().visitors[0].shipment;
        shipment.plan(team, points.count,
                      [&](std::size_t i) { return domains.owner(points[i].position, i); });
        if (team.any(!shipment.sent.empty())) {
            Bodies<Dim, Real> arrived = shipped(team, this->executor(), shipment, this->bodies);
            VectorColumn<Dim, Real> acceleration =
                shipped(team, this->executor(), shipment, this->memory.acceleration);
            team.agree();
            const bool is_current = this->memory.acceleration_is_current;
            this->bodies = std::move(arrived);
            this->memory.acceleration = std::move(acceleration);
            Base::forget();
            this->prepare();
            this->memory.acceleration_is_current = is_current;
        }
        steps_to_migration_ = migration_interval;
    }

    std::uint64_t steps_to_migration_ = 0;
    bool is_changed_ = true;
};

} // namespace virial::detail::inline VIRIAL_ISA
