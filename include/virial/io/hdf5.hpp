#pragma once

// Gadget's HDF5 format. It needs the HDF5 library, which the CMake target virial::hdf5 brings.

#include <virial/io/by_type.hpp>
#include <virial/io/file.hpp>
#include <virial/io/gadget_header.hpp>
#include <virial/io/hdf5_objects.hpp>
#include <virial/io/snapshot.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace virial {
namespace detail::hdf5 {

inline constexpr double cm = 0.01;
inline constexpr double gram = 0.001;

class File {
public:
    GadgetHeader header;
    static constexpr Format format = Format::hdf5;

    explicit File(const std::filesystem::path& path) : file_(open(path), path.string() + ": ") {
        read_header();
        read_units();
        header.validate(file_.context);
    }

    /// All shapes are checked before anything is allocated.
    void read(GadgetParts& parts) const {
        for_types([&](std::size_t type, const Object& group) {
            require_rows(group.open("Coordinates"), header.count[type], 3);
        });
        parts.reserve(header, file_.context);
        BodyColumns<3, double>& columns = parts.columns;
        for_types([&](std::size_t type, const Object& group) {
            const std::size_t first = parts.extend(header, type);
            const std::size_t count = parts.slice.taken(header.count[type]);
            const std::size_t skipped = parts.slice.skipped(header.count[type]);
            if (count == 0) return;
            const auto read_vectors = [&](const char* name, VectorColumn<3, double>& vectors) {
                const Object dataset = group.open(name);
                require_rows(dataset, header.count[type], 3);
                read_rows(dataset, skipped, first, count, vectors);
            };
            const auto read_array = [&](const char* name, auto* values) {
                const Object dataset = group.open(name);
                require_rows(dataset, header.count[type], 1);
                dataset.transfer(H5Dread, skipped, count, 1, values + first);
            };
            read_vectors("Coordinates", columns.position);
            if (const char* name = group.has("Velocity") ? "Velocity" : "Velocities";
                group.has(name))
                read_vectors(name, columns.velocity);
            if (header.mass[type] == 0)
                read_array(group.has("Mass") ? "Mass" : "Masses", columns.mass.data());
            if (group.has("ParticleIDs")) read_array("ParticleIDs", parts.ids.data());
            if (!group.has("Softening")) return;
            resize_for_file(columns.softening, columns.size());
            read_array("Softening", columns.softening.data());
        });
    }

private:
    static hid_t open(const std::filesystem::path& path) {
        open_file(path);
        return H5Fopen(path.string().c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
    }

    void for_types(const auto& visit) const {
        for (std::size_t type = 0; type < header.count.size(); ++type)
            if (header.count[type] > 0) visit(type, file_.open(join("PartType", type)));
    }

    void read_header() {
        const Object group = file_.open("Header");
        // As signed numbers, since the library would turn a negative count into 0.
        for (const std::int64_t count : group.numbers<std::int64_t>("NumPart_ThisFile")) {
            if (count < 0) fail(group.context, "NumPart_ThisFile has the count ", count);
            header.count.push_back(static_cast<std::uint64_t>(count));
        }
        if (header.count.empty()) fail(group.context, "NumPart_ThisFile is missing");
        header.total = group.numbers<std::uint64_t>("NumPart_Total");
        header.mass = group.numbers<double>("MassTable");
        auto high = group.numbers<std::uint32_t>("NumPart_Total_HighWord");
        header.total.resize(header.count.size());
        header.mass.resize(header.count.size());
        high.resize(header.count.size());
        for (std::size_t type = 0; type < high.size(); ++type)
            header.total[type] |= std::uint64_t{high[type]} << 32;

        const auto number = [&](const char* name) {
            return file_.number("Header", name).value_or(0);
        };
        header.time = number("Time");
        header.redshift = number("Redshift");
        header.box = number("BoxSize");
        header.omega_matter = number("Omega0");
        header.comoving = number("ComovingIntegrationOn") == 1 ||
                          file_.number("Parameters", "ComovingIntegrationOn") == 1 ||
                          file_.number("Cosmology", "Cosmological run") == 1;
        for (const std::int64_t files : group.numbers<std::int64_t>("NumFilesPerSnapshot"))
            header.files = files;
        if (number("Dimension") == 2) header.dimension = 2;
    }

    void read_units() {
        for (const char* group : {"Parameters", "Header", "Units"}) {
            const auto length = file_.number(group, "UnitLength_in_cm");
            const auto mass = file_.number(group, "UnitMass_in_g");
            const auto speed = file_.number(group, "UnitVelocity_in_cm_per_s");
            if (length && mass && speed)
                header.units = Units{*length * cm, *mass * gram, *length / *speed};
        }
        // SWIFT's names.
        const auto length = file_.number("Units", "Unit length in cgs (U_L)");
        const auto mass = file_.number("Units", "Unit mass in cgs (U_M)");
        const auto time = file_.number("Units", "Unit time in cgs (U_t)");
        if (length && mass && time) header.units = Units{*length * cm, *mass * gram, *time};
        if (const auto G = file_.number("Parameters", "GravityConstantInternal"); G && *G != 0)
            header.G = G;
        if (const auto G = file_.number("Header", "GravitationalConstant")) header.G = G;
    }

    void require_rows(const Object& dataset, hsize_t rows, hsize_t width) const {
        const Object space{H5Dget_space(dataset), dataset.context};
        std::array<hsize_t, H5S_MAX_RANK> shape{0, 1};
        const int rank =
            check(H5Sget_simple_extent_dims(space, shape.data(), nullptr), dataset.context);
        if (rank > 2 || shape[0] != rows || shape[1] != width)
            fail(dataset.context, "the header's count needs ", rows, " by ", width,
                 " numbers, but there are ", shape[0], " by ", shape[1]);
        const Object layout{H5Dget_create_plist(dataset), dataset.context};
        if (H5Pget_layout(layout) == H5D_VIRTUAL || H5Pget_external_count(layout) != 0)
            fail(dataset.context, "its numbers are in other files; name those");
        // Deflate packs at most 1,032 bytes into one.
        hsize_t size = 0;
        check(H5Fget_filesize(file_, &size), dataset.context);
        const hsize_t stored = (std::min)(size, H5Dget_storage_size(dataset));
        if (stored * (H5Pget_nfilters(layout) > 0 ? 1032 : 1) < rows * width)
            fail(dataset.context, "the file does not hold its ", rows, " rows");
    }

    static void read_rows(const Object& dataset, std::size_t skipped, std::size_t first,
                          std::size_t count, VectorColumn<3, double>& vectors) {
        // A compressed chunk is unpacked whole for any part of it.
        std::array<hsize_t, 2> chunk{1, 1};
        const Object layout{H5Dget_create_plist(dataset), dataset.context};
        if (H5Pget_layout(layout) == H5D_CHUNKED)
            check(H5Pget_chunk(layout, 2, chunk.data()), dataset.context);
        const std::size_t most =
            (std::min)(count, round_up(chunk_bytes / 8, std::clamp<hsize_t>(chunk[0], 1, count)));
        std::vector<double> rows(3 * most);
        for (std::size_t begin = 0; begin < count; begin += most) {
            const std::size_t some = (std::min)(most, count - begin);
            dataset.transfer(H5Dread, skipped + begin, some, 3, rows.data());
            const auto take = into_vectors(vectors);
            for (std::size_t i = 0; i < some; ++i) take(first + begin + i, &rows[3 * i]);
        }
    }

    Object file_;
};

inline void write_header(const Object& file, const GadgetHeader& header) {
    const Object group = file.make_group("Header");
    const std::vector<std::uint32_t> count(header.count.begin(), header.count.end());
    group.set("NumPart_ThisFile", count);
    std::vector<std::uint32_t> low;
    std::vector<std::uint32_t> high;
    for (const std::uint64_t total : header.total) {
        low.push_back(static_cast<std::uint32_t>(total));
        high.push_back(static_cast<std::uint32_t>(total >> 32));
    }
    group.set("NumPart_Total", low);
    group.set("NumPart_Total_HighWord", high);
    group.set("MassTable", header.mass);
    group.set("Time", header.time);
    group.set("Redshift", header.redshift);
    group.set("BoxSize", header.box);
    group.set("NumFilesPerSnapshot", static_cast<std::int32_t>(header.files));
    group.set("Dimension", static_cast<std::int32_t>(header.dimension));
    if (header.G) group.set("GravitationalConstant", *header.G);
    if (!header.units) return;
    group.set("Time_GYR", header.time * header.units->time / (1e9 * si::year)); // For pynbody.
    const Object units = file.make_group("Units");
    units.set("UnitLength_in_cm", header.units->length / cm);
    units.set("UnitMass_in_g", header.units->mass / gram);
    units.set("UnitVelocity_in_cm_per_s", header.units->velocity() / cm);
}

template <Stored T, std::size_t Width>
void write_dataset(const Object& parent, const char* name, const TypeGroup& group,
                   const auto& fill) {
    const std::array<hsize_t, 2> shape{group.count, Width};
    const Object space{H5Screate_simple(Width > 1 ? 2 : 1, shape.data(), nullptr), parent.context};

    Object dataset{H5Dcreate2(parent, name, type_of<T>(), space, H5P_DEFAULT,
                              Object::timeless(H5P_DATASET_CREATE), H5P_DEFAULT),
                   parent.context};
    hsize_t done = 0;
    group.records<T, Width>(fill, [&](T* rows, hsize_t count) {
        dataset.transfer(H5Dwrite, std::exchange(done, done + count), count, Width, rows);
    });
    dataset.close();
}

template <Precision Real>
void write_as(const std::filesystem::path& path, const Bodies<3>& bodies, int dimension,
              const WriteOptions& options) {
    if (sizeof(Real) == 4) require_floats(path, bodies);
    const auto groups = group_by_type(bodies, gadget_types, std::identity{});
    const GadgetHeader header = GadgetHeader::of(bodies, groups, dimension, options);
    const BodyColumns<3, double>& columns = Motion::columns(bodies);
    const Silence silence;
    FileReplacement replacement{path};
    // From version 1.8 on, headers have checksums, so that damage is refused and not parsed.
    const Object access{H5Pcreate(H5P_FILE_ACCESS), "HDF5: "};
    check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18), access.context);
    Object file{H5Fcreate(replacement.path().string().c_str(), H5F_ACC_TRUNC,
                          Object::timeless(H5P_FILE_CREATE), access),
                "cannot write " + path.string() + ": "};
    write_header(file, header);
    for (std::size_t type = 0; type < groups.size(); ++type) {
        if (groups[type].count == 0) continue;
        const Object group = file.make_group(join("PartType", type));
        write_dataset<Real, 3>(group, "Coordinates", groups[type], from_vectors(columns.position));
        write_dataset<Real, 3>(group, "Velocities", groups[type], from_vectors(columns.velocity));
        write_dataset<std::uint64_t, 1>(group, "ParticleIDs", groups[type], from_ids(columns.ids));
        write_dataset<Real, 1>(group, "Masses", groups[type], from_column(columns.mass));
        if (!columns.softening.empty())
            write_dataset<Real, 1>(group, "Softening", groups[type],
                                   from_column(columns.softening));
    }
    file.close();
    replacement.commit();
}

inline void write(const std::filesystem::path& path, const Bodies<3>& bodies, int dimension,
                  const WriteOptions& options) {
    if (options.single_precision) write_as<float>(path, bodies, dimension, options);
    else write_as<double>(path, bodies, dimension, options);
}

inline Snapshot read(const std::filesystem::path& path, Portion portion) {
    const Silence silence;
    return GadgetParts::read<File>(path, path.extension().string(), portion);
}

} // namespace detail::hdf5

/// Reads a snapshot, or all its files base.K.hdf5 if `path` is one of them or base.hdf5.
inline Snapshot read_hdf5(const std::filesystem::path& path) {
    return detail::hdf5::read(path, {});
}

/// Writes one file. A failure leaves the old one whole.
template <int Dim, Precision Real>
void write_hdf5(const std::filesystem::path& path, const Bodies<Dim, Real>& bodies,
                const WriteOptions& options = {}) {
    detail::write_in_space(bodies, options, [&](const Bodies<3>& solid, const WriteOptions& how) {
        detail::hdf5::write(path, solid, Dim, how);
    });
}

} // namespace virial
