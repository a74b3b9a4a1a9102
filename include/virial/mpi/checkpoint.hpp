#pragma once

// A checkpoint of several ranks: one file of settings, which names a generation of files in the
// folder beside it. The new generation is whole before that file is replaced.

#include <virial/io/checkpoint.hpp>
#include <virial/mpi/distributed.hpp>
#include <virial/mpi/migration.hpp>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

namespace virial::detail::inline VIRIAL_ISA {

struct Manifest {
    std::filesystem::path folder;
    std::uint64_t ranks = 0;
    std::uint64_t generation = 0;

    explicit Manifest(std::filesystem::path checkpoint)
        : folder(std::move(checkpoint += ".parts")) {}

    void archive(Archive& archive) {
        archive("ranks", ranks);
        archive("generation", generation);
    }

    [[nodiscard]] std::filesystem::path part(std::size_t rank) const {
        return folder / join(generation, ".", rank);
    }

    /// Calls `visit(path, generation)` for each of our files in the folder.
    void for_parts(const auto& visit) const {
        for (const auto& entry : std::filesystem::directory_iterator{folder})
            if (const std::uint64_t number =
                    std::strtoull(entry.path().filename().string().c_str(), nullptr, 10);
                number > 0)
                visit(entry.path(), number);
    }
};

} // namespace virial::detail::inline VIRIAL_ISA

namespace virial::mpi::inline VIRIAL_ISA {

/// As `virial::save_checkpoint`. The bodies go into the folder PATH.parts, a file a rank.
template <Checkpointable Sim>
    requires Sim::is_distributed
void save_checkpoint(const std::filesystem::path& path, const Sim& sim, std::string note = {}) {
    const detail::Team team = sim.settings().solver.team();
    static_cast<void>(sim.moments()); // All ranks hear of the latest changes.
    team.guard([&] {
        detail::Manifest manifest{path};
        manifest.ranks = team.size();
        if (team.rank() == 0) {
            std::filesystem::create_directory(manifest.folder);
            manifest.for_parts([&](const auto& /*path*/, std::uint64_t number) {
                manifest.generation = (std::max)(manifest.generation, number);
            });
        }
        manifest.generation = team.gather(manifest.generation)[0] + 1;
        detail::CheckpointWriter out{manifest.part(team.rank())};
        const_cast<Sim&>(sim).archive_share(out); // Saving only reads.
        out.commit();
        if (!detail::make_durable(manifest.folder))
            fail("cannot write ", manifest.folder.string(), ": ", detail::last_system_error());
        team.agree();
        if (team.rank() > 0) return;
        detail::save(path, sim, std::move(note),
                     [&](Archive& archive) { manifest.archive(archive); });
        if (!detail::make_durable(std::filesystem::absolute(path).parent_path())) return;
        manifest.for_parts([&](const std::filesystem::path& old, std::uint64_t number) {
            std::error_code ignored;
            if (number != manifest.generation) std::filesystem::remove(old, ignored);
        });
    });
}

/// As `virial::load_checkpoint_with`, on any number of ranks. On as many as saved it, the
/// simulation continues with the same bits.
template <Checkpointable Sim>
    requires Sim::is_distributed
Sim load_checkpoint_with(const std::filesystem::path& path,
                         const std::invocable<Sim&> auto& prepare,
                         MPI_Comm communicator = MPI_COMM_WORLD) {
    using Part = Bodies<Sim::dimension, typename Sim::Scalar>;
    const detail::Team team{communicator};
    Sim sim{{}, {.dt = 1, .solver = {.communicator = communicator}}};
    team.guard([&] {
        detail::Manifest manifest{path};
        detail::load(path, sim, [&](Archive& archive) { manifest.archive(archive); }, prepare);
        if (manifest.ranks == team.size()) {
            detail::CheckpointReader in{manifest.part(team.rank())};
            sim.archive_share(in);
            return in.finish();
        }
        std::vector<Part> parts;
        for (std::size_t rank = team.rank(); rank < manifest.ranks; rank += team.size()) {
            detail::CheckpointReader in{manifest.part(rank)};
            parts.emplace_back().archive(in);
        }
        sim.edit([&](Part& bodies) { detail::append_with_ids(bodies, parts); });
    });
    return sim;
}

/// As `virial::load_checkpoint`, on MPI_COMM_WORLD.
template <Checkpointable Sim, ExtraForce<Sim::dimension, typename Sim::Scalar>... Forces>
    requires Sim::is_distributed
Sim load_checkpoint(const std::filesystem::path& path, Forces... forces) {
    return mpi::load_checkpoint_with<Sim>(
        path, [&]([[maybe_unused]] Sim& sim) { (sim.add_force(std::move(forces)), ...); });
}

} // namespace virial::mpi::inline VIRIAL_ISA
