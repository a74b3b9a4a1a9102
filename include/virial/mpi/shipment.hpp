#pragma once

#include <virial/core/number.hpp>
#include <virial/mpi/team.hpp>
#include <virial/parallel/executor.hpp>
#include <virial/simd/isa.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace virial::detail::inline VIRIAL_ISA {

/// The way of some items to their owners, and back.
struct Shipment {
    std::vector<std::uint32_t> kept;
    std::vector<std::uint32_t> sent; ///< By owner.
    Counts out;
    Counts in;

    /// The items that are here afterwards: those kept, and then those that came.
    [[nodiscard]] std::size_t arrived() const { return kept.size() + in.total; }

    void plan(const Team& team, std::size_t count, const std::invocable<std::size_t> auto& owner) {
        std::vector<std::vector<std::uint32_t>> lists(team.size());
        kept.resize(count);
        std::size_t staying = 0;
        for (std::uint32_t i = 0; i < count; ++i) {
            const std::size_t rank = owner(i);
            if (rank == team.rank()) kept[staying++] = i;
            else lists[rank].push_back(i);
        }
        kept.resize(staying);
        sent.clear();
        out.of.clear();
        for (const auto& list : lists) {
            out.of.push_back(static_cast<int>(list.size()));
            sent.insert(sent.end(), list.begin(), list.end());
        }
        out.add_up();
        in = team.announce(out);
        require_room(arrived());
    }

    /// Fills `to` with the `item(index)` of all that arrive.
    template <Sendable T>
    void send(const Team& team, const Executor& executor,
              const std::invocable<std::uint32_t> auto& item, T* to) const {
        std::vector<T> leaving(sent.size());
        for (std::size_t j = 0; j < sent.size(); ++j) leaving[j] = item(sent[j]);
        team.exchange(leaving.data(), out, to + kept.size(), in);
        executor.for_blocks(kept.size(), light_block, [&](std::size_t begin, std::size_t end) {
            for (std::size_t j = begin; j < end; ++j) to[j] = item(kept[j]);
        });
    }

    /// Calls `take(index, answer)` for each item where it came from.
    template <Sendable T>
    void answer(const Team& team, const Executor& executor, const T* answers,
                const std::invocable<std::uint32_t, const T&> auto& take) const {
        std::vector<T> back(sent.size());
        team.exchange(answers + kept.size(), in, back.data(), out);
        for (std::size_t j = 0; j < sent.size(); ++j) take(sent[j], back[j]);
        executor.for_blocks(kept.size(), light_block, [&](std::size_t begin, std::size_t end) {
            for (std::size_t j = begin; j < end; ++j) take(kept[j], answers[j]);
        });
    }
};

} // namespace virial::detail::inline VIRIAL_ISA
