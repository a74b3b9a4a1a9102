#pragma once

#include <virial/core/bodies.hpp>
#include <virial/core/random.hpp>
#include <virial/mpi/team.hpp>
#include <virial/simd/isa.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace virial::mpi::inline VIRIAL_ISA {

/// The most bodies that `generate` draws at once.
inline constexpr std::uint64_t draw_size = 65'536;

/// This rank's part of a random model of `count` bodies. The model is drawn several times by
/// `model(count, seed)`, each time with a part of the bodies, and so of the mass. The bodies and
/// their ids do not depend on the number of ranks.
template <std::invocable<std::size_t, std::uint64_t> Model>
auto generate(std::uint64_t count, std::uint64_t seed, const Model& model,
              MPI_Comm communicator = MPI_COMM_WORLD) {
    const detail::Team team{communicator};
    std::invoke_result_t<Model, std::size_t, std::uint64_t> bodies;
    team.guard([&] {
        require_room(count / team.size(), "on each rank, ");
        const std::uint64_t draws = (std::max)(std::uint64_t{1}, divide_up(count, draw_size));
        const auto before = [&](std::uint64_t draw) {
            return count / draws * draw + (std::min)(draw, count % draws);
        };
        const auto first_draw = [&](std::uint64_t rank) {
            return divide_up(draws * rank, team.size());
        };
        const std::uint64_t first = first_draw(team.rank());
        const std::uint64_t end = first_draw(team.rank() + 1);
        bodies.reserve(before(end) - before(first));
        for (std::uint64_t draw = first; draw < end; ++draw) {
            const std::size_t size = before(draw + 1) - before(draw);
            auto part = model(size, draw == 0 ? seed : Random{Random{seed}.bits() + draw}.bits());
            if (part.size() != size)
                fail("the model gave ", part.size(), " bodies for a count of ", size);
            auto& mass = detail::Motion::columns(part).mass;
            using Real = std::remove_reference_t<decltype(mass[0])>;
            for (std::size_t i = 0; i < size; ++i)
                mass[i] *=
                    static_cast<Real>(static_cast<double>(size) / static_cast<double>(count));
            bodies.append(part);
        }
        detail::Motion::columns(bodies).ids =
            detail::Ids::consecutive(static_cast<BodyId>(before(first)), bodies.size());
    });
    return bodies;
}

} // namespace virial::mpi::inline VIRIAL_ISA
