#pragma once

// Whole bodies from rank to rank.

#include <virial/core/bodies.hpp>
#include <virial/core/random.hpp>
#include <virial/io/checksum.hpp>
#include <virial/mpi/shipment.hpp>
#include <virial/mpi/team.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace virial::detail::inline VIRIAL_ISA {

template <Precision Real>
Column<Real> shipped(const Team& team, const Executor& executor, const Shipment& shipment,
                     const Column<Real>& column) {
    Column<Real> arrived;
    arrived.resize(shipment.arrived());
    shipment.send(
        team, executor, [&](std::uint32_t i) { return column.empty() ? 0 : column[i]; },
        arrived.data());
    return arrived;
}

template <int Dim, Precision Real>
VectorColumn<Dim, Real> shipped(const Team& team, const Executor& executor,
                                const Shipment& shipment, const VectorColumn<Dim, Real>& vectors) {
    VectorColumn<Dim, Real> arrived;
    for (int k = 0; k < Dim; ++k) arrived[k] = shipped(team, executor, shipment, vectors[k]);
    return arrived;
}

/// The lowest id that no rank has given out.
inline BodyId next_id(const Team& team, const Ids& ids) {
    return team.merged(ids.next(),
                       [](BodyId& most, BodyId next) { most = (std::max)(most, next); });
}

template <int Dim, Precision Real>
std::vector<std::string> shipped_names(const Team& team, const Executor& executor,
                                       const Shipment& shipment, const Bodies<Dim, Real>& bodies) {
    std::vector<std::size_t> lengths(shipment.arrived());
    shipment.send(
        team, executor, [&](std::uint32_t i) { return bodies.name(i).size(); }, lengths.data());
    std::vector<std::vector<char>> texts(team.size());
    for (std::size_t rank = 0, j = 0; rank < team.size(); ++rank)
        for (int left = shipment.out.of[rank]; left > 0; --left) {
            const std::string_view name = bodies.name(shipment.sent[j++]);
            texts[rank].insert(texts[rank].end(), name.begin(), name.end());
        }
    const std::vector<char> text = team.exchange(texts);
    std::vector<std::string> names;
    names.reserve(lengths.size());
    for (const std::uint32_t i : shipment.kept) names.emplace_back(bodies.name(i));
    for (const char* next = text.data(); names.size() < lengths.size();)
        next += names.emplace_back(next, lengths[names.size()]).size();
    return names;
}

template <int Dim, Precision Real>
Bodies<Dim, Real> shipped(const Team& team, const Executor& executor, const Shipment& shipment,
                          const Bodies<Dim, Real>& bodies) {
    const BodyColumns<Dim, Real>& from = Motion::columns(bodies);
    BodyColumns<Dim, Real> to;
    to.mass = shipped(team, executor, shipment, from.mass);
    to.position = shipped(team, executor, shipment, from.position);
    to.velocity = shipped(team, executor, shipment, from.velocity);
    if (team.any(!from.radius.empty())) to.radius = shipped(team, executor, shipment, from.radius);
    if (team.any(!from.softening.empty()))
        to.softening = shipped(team, executor, shipment, from.softening);
    if (team.any(bodies.has_names())) to.name = shipped_names(team, executor, shipment, bodies);
    if (team.any(!from.component.empty())) {
        to.component.resize(shipment.arrived());
        shipment.send(
            team, executor, [&](std::uint32_t i) { return bodies.component(i); },
            to.component.data());
    }
    std::vector<BodyId> ids(shipment.arrived());
    shipment.send(team, executor, [&](std::uint32_t i) { return bodies.id(i); }, ids.data());
    to.ids = Ids{std::move(ids)};
    to.ids.skip_to(next_id(team, from.ids));
    return Bodies<Dim, Real>{std::move(to)};
}

/// Whether every rank has the same ids, masses and positions.
template <int Dim, Precision Real>
bool are_copies(const Team& team, const Bodies<Dim, Real>& bodies) {
    std::uint64_t sum =
        bodies.empty()
            ? 0
            : static_cast<std::uint64_t>(bodies.id(0) + bodies.id(bodies.size() - 1) / 2);
    const auto add = [&](View<const Real> column) {
        sum = checksum({reinterpret_cast<const char*>(column.data()), column.size() * sizeof(Real)},
                       sum);
    };
    add(bodies.masses());
    for (int k = 0; k < Dim; ++k) add(bodies.positions().axis(k));
    const std::vector<std::uint64_t> sums = team.gather(sum);
    return std::ranges::count(sums, sum) == std::ssize(sums);
}

template <int Dim, Precision Real>
void require_distinct_ids(const Team& team, const Bodies<Dim, Real>& bodies) {
    std::vector<std::vector<BodyId>> lists(team.size());
    for (std::size_t i = 0; i < bodies.size(); ++i)
        lists[Random{static_cast<std::uint64_t>(bodies.id(i))}.bits() % team.size()].push_back(
            bodies.id(i));
    static_cast<void>(Ids{team.exchange(lists),
                          "ids must differ from rank to rank, as those of mpi::generate do, but "});
}

/// Makes the bodies of all ranks one system. If each has a copy of the whole, it keeps a share.
template <int Dim, Precision Real>
void settle(const Team& team, Bodies<Dim, Real>& bodies) {
    if (team.size() == 1) return;
    if (are_copies(team, bodies))
        bodies.remove_if([&](std::size_t i) { return i % team.size() != team.rank(); });
    else require_distinct_ids(team, bodies);
    Ids& ids = Motion::columns(bodies).ids;
    ids.skip_to(next_id(team, ids));
}

/// Appends other bodies with their own ids.
template <int Dim, Precision Real>
void append_with_ids(Bodies<Dim, Real>& bodies, const std::vector<Bodies<Dim, Real>>& others) {
    std::vector<BodyId> ids;
    BodyId next = 0;
    const auto list = [&](const Bodies<Dim, Real>& some) {
        for (std::size_t i = 0; i < some.size(); ++i) ids.push_back(some.id(i));
        next = (std::max)(next, Motion::columns(some).ids.next());
    };
    list(bodies);
    for (const Bodies<Dim, Real>& some : others) {
        list(some);
        bodies.append(some);
    }
    bodies.set_ids(std::move(ids));
    Motion::columns(bodies).ids.skip_to(next);
}

} // namespace virial::detail::inline VIRIAL_ISA
