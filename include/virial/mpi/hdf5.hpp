#pragma once

// It needs both virial::mpi and virial::hdf5. The HDF5 library may be the serial one.

#include <virial/io/hdf5.hpp>
#include <virial/mpi/snapshots.hpp>

#include <filesystem>

namespace virial::mpi::inline VIRIAL_ISA {

/// This rank's part of a snapshot in one file or several.
inline Snapshot read_hdf5(const std::filesystem::path& path,
                          MPI_Comm communicator = MPI_COMM_WORLD) {
    return detail::read_portion(detail::Team{communicator}, [&](detail::Portion portion) {
        return detail::hdf5::read(path, portion);
    });
}

/// For NAME.hdf5, writes NAME.0.hdf5, NAME.1.hdf5 and so on. Returns as `write_snapshot` does.
template <int Dim, Precision Real>
std::filesystem::path write_hdf5(const std::filesystem::path& path, const Bodies<Dim, Real>& bodies,
                                 const WriteOptions& options = {},
                                 MPI_Comm communicator = MPI_COMM_WORLD) {
    return detail::write_set(detail::Team{communicator}, path, path.extension().string(), bodies,
                             options,
                             [](const auto& own, const Bodies<3>& solid, const WriteOptions& how) {
                                 detail::hdf5::write(own, solid, Dim, how);
                             });
}

} // namespace virial::mpi::inline VIRIAL_ISA
