#pragma once

// Reads and writes bodies in whichever format a file has, or its name asks for.

#include <virial/io/checkpoint.hpp>
#include <virial/io/horizons.hpp>
#include <virial/io/read_gadget.hpp>
#include <virial/io/read_text.hpp>
#include <virial/io/snapshot.hpp>
#include <virial/io/tipsy.hpp>
#include <virial/io/write_gadget.hpp>
#include <virial/io/write_text.hpp>

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace virial {

/// The format that a file's extension asks for. Any unknown one means text.
inline Format format_by_name(const std::filesystem::path& path) {
    std::string extension = path.extension().string();
    for (char& c : extension) c = detail::lower_case(c);
    if (extension == ".gadget" || extension == ".gadget1") return Format::gadget1;
    if (extension == ".gadget2") return Format::gadget2;
    if (extension == ".tipsy" || extension == ".std") return Format::tipsy;
    return extension == ".hdf5" || extension == ".h5" || extension == ".hdf" ? Format::hdf5
                                                                             : Format::text;
}

/// The format that a file's first bytes show. Horizons tables and pipes count as text.
inline Format format_by_content(const std::filesystem::path& path) {
    std::error_code error;
    if (!std::filesystem::exists(path, error)) {
        // The base name of a snapshot in several files.
        if (format_by_name(path) == Format::hdf5) return Format::hdf5;
        if (detail::GadgetParts::first_of_set(path, "")) return Format::gadget1;
    }
    if (!std::filesystem::is_regular_file(path, error)) return Format::text;
    detail::BinaryReader in{path};
    const std::string start = in.bytes((std::min)(in.left(), std::uint64_t{264}), "the header");
    if (start.starts_with("\x89HDF")) return Format::hdf5;
    if (start.starts_with(detail::checkpoint_magic.substr(0, 4))) return Format::checkpoint;
    const bool has_tipsy_header =
        detail::tipsy_order(start) && start.substr(8, 4) != std::string(4, '\0');
    if (const auto order = detail::gadget_order(start)) {
        const std::size_t size = detail::decode<std::uint32_t>(start.data(), *order);
        const bool closes =
            start.size() >= size + 8 && start.substr(size + 4, 4) == start.substr(0, 4);
        // The time of a Tipsy file can start like this too.
        if (closes || !has_tipsy_header)
            return size == detail::gadget_label_size ? Format::gadget2 : Format::gadget1;
    }
    if (has_tipsy_header || (detail::tipsy_order(start) && start.size() <= 32))
        return Format::tipsy;
    // A damaged file gets the message of the format that its name claims.
    return start.find('\0') == std::string::npos ? Format::text : format_by_name(path);
}

/// Reads text, Gadget binary, Tipsy, the bodies of a checkpoint, or the first row of a Horizons
/// table as a tracer.
inline Snapshot read_snapshot(const std::filesystem::path& path, const TextOptions& options = {}) {
    const Format format = format_by_content(path);
    if (format == Format::hdf5)
        fail(path.string(), ": HDF5 needs read_hdf5, from the component virial::hdf5");
    if (format == Format::checkpoint) return detail::read_checkpoint(path);
    if (format == Format::tipsy) return detail::read_tipsy(path);
    if (format != Format::text) return detail::GadgetParts::read<detail::GadgetFile>(path, "");

    const std::string text = detail::read_file(path);
    if (!detail::is_horizons(text)) return parse_table(text, options, path.string());
    const Ephemeris table = parse_horizons(text, path.string());
    Snapshot snapshot;
    snapshot.bodies.add(table.body());
    snapshot.format = Format::horizons;
    snapshot.time = table.rows[0].julian_date * (si::day / table.units.time);
    snapshot.G = table.units.G();
    snapshot.units = table.units;
    return snapshot;
}

/// Writes CSV, Gadget binary or Tipsy.
template <int Dim, Precision Real>
void write_snapshot(const std::filesystem::path& path, const Bodies<Dim, Real>& bodies,
                    WriteOptions options = {}) {
    const Format format = *(options.format = options.format.value_or(format_by_name(path)));
    if (format == Format::text) return write_text(path, bodies);
    if (format == Format::hdf5)
        fail("cannot write ", path.string(),
             ": HDF5 needs write_hdf5, from the component virial::hdf5");
    if (format > Format::hdf5)
        fail("cannot write ", path.string(), ": bodies alone do not make this format");
    detail::write_in_space(bodies, options, [&](const Bodies<3>& solid, const WriteOptions& how) {
        if (format == Format::tipsy) detail::write_tipsy(path, solid, how);
        else detail::GadgetWriter{path, solid, Dim, how};
    });
}

} // namespace virial
