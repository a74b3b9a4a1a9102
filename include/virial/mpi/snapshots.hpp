#pragma once

// Gadget snapshots, a part a rank. With <virial/mpi/hdf5.hpp>, they may be HDF5.

#include <virial/io/formats.hpp>
#include <virial/mpi/team.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <numeric>
#include <optional>
#include <string>

namespace virial::detail::inline VIRIAL_ISA {

/// `read(portion)` gives this rank's part of a file.
Snapshot read_portion(const Team& team, const auto& read) {
    Snapshot snapshot;
    team.guard([&] {
        snapshot = read(Portion{team.rank(), team.size()});
        // A file with one id for all has none, so each rank has just counted from 0.
        Bodies<3>& bodies = snapshot.bodies;
        const bool starts_at_zero = !bodies.empty() && bodies.id(0) == 0;
        if (team.total(starts_at_zero ? 1 : 0) < 2) return;
        const auto sizes = team.gather(static_cast<BodyId>(bodies.size()));
        Motion::columns(bodies).ids = Ids::consecutive(
            std::accumulate(sizes.data(), sizes.data() + team.rank(), BodyId{0}), bodies.size());
    });
    return snapshot;
}

/// Whether a name ends as NAME.12 does.
inline bool is_numbered(const std::filesystem::path& name) {
    const std::string end = name.extension().string();
    return end.size() > 1 && end.find_first_not_of("0123456789", 1) == std::string::npos;
}

/// Refuses a name under which a set of files could not be read again.
inline void require_set_name(const std::filesystem::path& path, const std::string& suffix) {
    if (std::filesystem::exists(path))
        fail("cannot write the files of ", path.string(),
             ": a single file of that name would hide them; remove it");
    if (is_numbered(suffix.empty() ? path : path.stem()))
        fail("cannot write the files of ", path.string(),
             ": that is the name of one file of a set; leave out the number");
}

/// What the bodies here add to a set of files.
inline FileSet part_of_set(const Bodies<3>& bodies) {
    const auto groups = group_by_type(bodies, gadget_types, std::identity{});
    if (groups.size() > gadget_types) fail("a set of Gadget files has no type ", groups.size() - 1);
    const GadgetHeader header = GadgetHeader::of(bodies, groups, 3, {});
    FileSet set{.files = bodies.empty() ? 0 : 1,
                .box = bodies.empty() ? 0 : header.box,
                .next_id = Motion::columns(bodies).ids.next()};
    std::ranges::copy(header.count, set.total.begin());
    std::ranges::copy(header.mass, set.mass.begin());
    return set;
}

/// Calls `write(path, bodies, options)` on each rank that has bodies. Returns that path, or none.
template <int Dim, Precision Real>
std::filesystem::path write_set(const Team& team, const std::filesystem::path& path,
                                const std::string& suffix, const Bodies<Dim, Real>& bodies,
                                const WriteOptions& given, const auto& write) {
    std::filesystem::path own;
    team.guard([&] {
        write_in_space(bodies, given, [&](const Bodies<3>& solid, WriteOptions options) {
            FileSet& set = options.set.emplace();
            std::int64_t number = 0;
            for (std::size_t rank = 0; const FileSet& part : team.gather(part_of_set(solid))) {
                if (rank++ == team.rank()) number = set.files;
                for (std::size_t type = 0; type < gadget_types; ++type) {
                    if (part.total[type] == 0) continue;
                    set.mass[type] = set.total[type] == 0 || set.mass[type] == part.mass[type]
                                         ? part.mass[type]
                                         : 0;
                    set.total[type] += part.total[type];
                }
                set.files += part.files;
                set.box = (std::max)(set.box, part.box);
                set.next_id = (std::max)(set.next_id, part.next_id);
            }
            if (team.rank() == 0) require_set_name(path, suffix);
            team.agree();
            // No old file is replaced until all the new ones are whole.
            std::optional<FileReplacement> file;
            if (!bodies.empty() || (set.files == 0 && team.rank() == 0)) {
                set.files = (std::max)(set.files, std::int64_t{1});
                own = join(std::filesystem::path{path}.replace_extension().string(), ".", number,
                           suffix);
                write(file.emplace(own).path(), solid, options);
            }
            team.agree();
            if (file) file->commit();
        });
    });
    return own;
}

} // namespace virial::detail::inline VIRIAL_ISA

namespace virial::mpi::inline VIRIAL_ISA {

/// This rank's part of a Gadget file, or of a set of them. Any other format goes whole to rank 0.
inline Snapshot read_snapshot(const std::filesystem::path& path, const TextOptions& options = {},
                              MPI_Comm communicator = MPI_COMM_WORLD) {
    const detail::Team team{communicator};
    return detail::read_portion(team, [&](detail::Portion portion) {
        const Format format = format_by_content(path);
        if (format == Format::gadget1 || format == Format::gadget2)
            return detail::GadgetParts::read<detail::GadgetFile>(path, "", portion);
        Snapshot snapshot = team.rank() == 0 ? virial::read_snapshot(path, options) : Snapshot{};
        const auto share = [&](auto&... facts) { ((facts = team.gather(facts)[0]), ...); };
        share(snapshot.format, snapshot.dimension, snapshot.time, snapshot.G, snapshot.units);
        return snapshot;
    });
}

/// For NAME.gadget or NAME.gadget2, writes NAME.0, NAME.1 and so on. Returns this rank's file,
/// which is none if it has no bodies.
template <int Dim, Precision Real>
std::filesystem::path write_snapshot(const std::filesystem::path& path,
                                     const Bodies<Dim, Real>& bodies, WriteOptions options = {},
                                     MPI_Comm communicator = MPI_COMM_WORLD) {
    const detail::Team team{communicator};
    options.format = options.format.value_or(format_by_name(path));
    team.guard([&] {
        if (options.format != Format::gadget1 && options.format != Format::gadget2)
            fail("cannot write ", path.string(),
                 ": mpi::write_snapshot writes .gadget or .gadget2, and mpi::write_hdf5 .hdf5");
    });
    return detail::write_set(team, path, "", bodies, options,
                             [](const auto& own, const Bodies<3>& solid, const WriteOptions& how) {
                                 detail::GadgetWriter{own, solid, Dim, how};
                             });
}

} // namespace virial::mpi::inline VIRIAL_ISA
