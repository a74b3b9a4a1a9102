#pragma once

// Gadget's binary formats 1 and 2. Each block lies between two counts of its bytes.

#include <virial/io/binary.hpp>
#include <virial/io/by_type.hpp>
#include <virial/io/gadget_header.hpp>
#include <virial/io/snapshot.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace virial::detail {

inline constexpr std::uint32_t gadget_header_size = 256;
inline constexpr std::uint32_t gadget_label_size = 8;
/// In the header's unused end, this marks the dimension, G and the units.
inline constexpr std::string_view gadget_tag = "virial";

/// Calls `field(offset, value, a number of the stored type)` for each field of the header.
void for_gadget_fields(auto& header, const auto& field) {
    for (std::size_t type = 0; type < gadget_types; ++type) {
        field(4 * type, header.count[type], std::uint32_t{});
        field(24 + 8 * type, header.mass[type], double{});
        field(96 + 4 * type, header.total[type], std::uint32_t{});
    }
    field(72, header.time, double{});
    field(80, header.redshift, double{});
    field(124, header.files, std::int32_t{});
    field(128, header.box, double{});
    field(136, header.omega_matter, double{});
}

/// The byte order, if these first bytes count a header or a label.
inline std::optional<std::endian> gadget_order(std::string_view start) {
    for (const std::endian order : {std::endian::little, std::endian::big})
        if (start.size() >= 4)
            if (const auto size = decode<std::uint32_t>(start.data(), order);
                size == gadget_header_size || size == gadget_label_size)
                return order;
    return std::nullopt;
}

class GadgetFile {
public:
    GadgetHeader header;
    Format format = Format::gadget1;

    explicit GadgetFile(const std::filesystem::path& path) : in_(path) {
        const std::string start = in_.bytes(4, "the header");
        if (!gadget_order(start)) in_.refuse("this is not a Gadget file: it starts with neither 256 nor 8");
        in_.order = *gadget_order(start);
        in_.seek(0);
        if (decode<std::uint32_t>(start.data(), in_.order) == gadget_label_size) {
            format = Format::gadget2;
            while (in_.left() > 0) {
                const std::string label = next_label();
                blocks_.emplace(label, next_block("the block '" + label + "'"));
            }
        }
        read_header(find("HEAD", "the header"));
    }

    /// All sizes are checked before anything is allocated.
    void read(GadgetParts& parts) {
        const std::uint64_t count = header.bodies();
        if (count == 0) return;
        std::uint64_t own_masses = 0;
        for (std::size_t type = 0; type < gadget_types; ++type)
            if (header.mass[type] == 0) own_masses += header.count[type];
        const Block position = find("POS ", "the block of positions", 3 * count);
        const Block velocity = find("VEL ", "the block of velocities", 3 * count);
        const Block id = find("ID  ", "the block of ids", count);
        const Block mass = own_masses > 0 ? find("MASS", "the block of masses", own_masses) : Block{};
        const Block softening = blocks_.contains("SOFT") ? find("SOFT", "the block of softenings", count) : Block{};

        BodyColumns<3, double>& columns = parts.columns;
        const std::size_t first = columns.size();
        parts.reserve(header, in_.context());
        in_.seek(mass.offset);
        for (std::size_t type = 0; type < gadget_types; ++type)
            if (const std::size_t begin = parts.extend(header, type); header.mass[type] == 0)
                numbers<1>(mass, begin, begin + header.count[type], into_array(columns.mass.data()));
        in_.seek(position.offset);
        numbers<3>(position, first, columns.size(), into_vectors(columns.position));
        in_.seek(velocity.offset);
        numbers<3>(velocity, first, columns.size(), into_vectors(columns.velocity));
        in_.seek(id.offset);
        numbers<1, std::uint32_t, std::uint64_t>(id, first, columns.size(), into_array(parts.ids.data()));
        if (softening.size == 0) return;
        columns.softening.resize(columns.size());
        in_.seek(softening.offset);
        numbers<1>(softening, first, columns.size(), into_array(columns.softening.data()));
    }

private:
    struct Block {
        std::uint64_t offset;
        std::uint64_t size;
        bool wide; ///< Its numbers have 8 bytes, not 4.
    };

    Block next_block(const std::string& what) {
        const std::uint64_t size = in_.number<std::uint32_t>(what);
        const Block block{in_.offset(), size, false};
        in_.require(size + 4, what);
        in_.seek(block.offset + size);
        if (const auto again = in_.number<std::uint32_t>(what); again != size)
            in_.refuse("the file is corrupt: ", what, " starts with the size ", size, " but ends with ", again);
        return block;
    }

    std::string next_label() {
        const Block block = next_block("the label of a block");
        if (block.size != gadget_label_size)
            in_.refuse("the file is corrupt: a label at byte ", block.offset, " has ", block.size, " bytes, not 8");
        in_.seek(block.offset);
        std::string label = in_.bytes(gadget_label_size + 4, "a label").substr(0, 4);
        for (char& c : label) c = c == '\0' ? ' ' : c < ' ' || c > '~' ? '?' : c;
        return label;
    }

    Block find(const std::string& label, const std::string& what, std::uint64_t numbers = 0) {
        if (format == Format::gadget2 && !blocks_.contains(label))
            in_.refuse("the file is truncated or corrupt: ", what, " is missing");
        Block block = format == Format::gadget2 ? blocks_.at(label) : next_block(what);
        block.wide = block.size == 8 * numbers;
        if (numbers > 0 && !block.wide && block.size != 4 * numbers)
            in_.refuse("the header's counts need ", numbers, " numbers of 4 or 8 bytes in ", what,
                       ", but it has ", block.size, " bytes");
        return block;
    }

    void read_header(const Block& block) {
        if (block.size != gadget_header_size) in_.refuse("the header has ", block.size, " bytes, not 256");
        in_.seek(block.offset);
        const std::string bytes = in_.bytes(gadget_header_size + 4, "the header");
        header.count.resize(gadget_types);
        header.total.resize(gadget_types);
        header.mass.resize(gadget_types);
        for_gadget_fields(header, [&]<Stored T>(std::size_t offset, auto& value, T /*type*/) {
            value = decode<T>(&bytes[offset], in_.order);
        });
        if (bytes.substr(216, gadget_tag.size()) == gadget_tag) {
            const auto real = [&](std::size_t offset) { return decode<double>(&bytes[offset], in_.order); };
            header.dimension = decode<std::uint8_t>(&bytes[222], in_.order);
            if ((bytes[223] & 1) != 0) header.G = real(224);
            if ((bytes[223] & 2) != 0) header.units = Units{real(232), real(240), real(248)};
        }
        header.validate(in_.context());
    }

    template <std::size_t Width, Stored Narrow = float, Stored Wide = double>
    void numbers(const Block& block, std::size_t begin, std::size_t end, const auto& take) {
        if (block.wide) in_.records<Wide, Width>(begin, end, take);
        else in_.records<Narrow, Width>(begin, end, take);
    }

    BinaryReader in_;
    std::map<std::string, Block> blocks_; ///< In format 2.
};

inline std::string gadget_header_bytes(const GadgetHeader& header, std::endian order) {
    std::string bytes(gadget_header_size, '\0');
    for_gadget_fields(header, [&]<Stored T>(std::size_t offset, auto value, T /*type*/) {
        encode(&bytes[offset], static_cast<T>(value), order);
    });
    encode(&bytes[152], 1.0, order); // The Hubble parameter, by which readers divide.
    bytes.replace(216, gadget_tag.size(), gadget_tag);
    bytes[222] = static_cast<char>(header.dimension);
    bytes[223] = static_cast<char>((header.G ? 1 : 0) + (header.units ? 2 : 0));
    const Units units = header.units.value_or(Units{0, 0, 0});
    std::size_t offset = 216;
    for (const double value : {header.G.value_or(0), units.length, units.mass, units.time})
        encode(&bytes[offset += 8], value, order);
    return bytes;
}

template <Precision Real>
void write_gadget(const std::filesystem::path& path, const Bodies<3>& bodies, int dimension,
                  const WriteOptions& options) {
    const auto groups = group_by_type(bodies, gadget_types, std::identity{});
    if (groups.size() > gadget_types)
        fail("cannot write ", path.string(), ": the format has no type ", groups.size() - 1, "; use HDF5");
    if (constexpr std::size_t most = 0x7ffffff0 / (3 * sizeof(Real)); bodies.size() > most)
        fail("cannot write ", path.string(), ": the format holds at most ", most, " bodies; use HDF5");
    if (sizeof(Real) == 4) require_floats(path, bodies);
    const GadgetHeader header = GadgetHeader::of(bodies, groups, dimension, options);
    const std::endian order = options.byte_order.value_or(std::endian::little);
    const bool labelled = options.format == Format::gadget2;

    BinaryWriter out{path, order};
    const auto block = [&](std::string_view label, std::size_t bytes, const auto& write) {
        const auto size = static_cast<std::uint32_t>(bytes);
        if (labelled) {
            out.number(gadget_label_size);
            out.file.write(label);
            out.number(size + 8);
            out.number(gadget_label_size);
        }
        out.number(size);
        write();
        out.number(size);
    };
    const auto all = [](std::size_t /*type*/) { return true; };
    const auto numbers = [&]<Stored T, std::size_t Width>(std::string_view label, const auto& has, const auto& fill) {
        std::size_t count = 0;
        for (std::size_t type = 0; type < gadget_types; ++type) count += has(type) ? groups[type].count : 0;
        if (count == 0) return;
        block(label, count * Width * sizeof(T), [&] {
            for (std::size_t type = 0; type < gadget_types; ++type)
                if (has(type)) groups[type].write<T, Width>(out, fill);
        });
    };

    const BodyColumns<3, double>& columns = Motion::columns(bodies);
    block("HEAD", gadget_header_size, [&] { out.file.write(gadget_header_bytes(header, order)); });
    numbers.template operator()<Real, 3>("POS ", all, from_vectors(columns.position));
    numbers.template operator()<Real, 3>("VEL ", all, from_vectors(columns.velocity));
    if (columns.ids.next() <= BodyId{1} << 32)
        numbers.template operator()<std::uint32_t, 1>("ID  ", all, from_ids(columns.ids));
    else numbers.template operator()<std::uint64_t, 1>("ID  ", all, from_ids(columns.ids));
    numbers.template operator()<Real, 1>(
        "MASS", [&](std::size_t type) { return header.mass[type] == 0; }, from_column(columns.mass));
    // Readers expect gas to have an internal energy.
    numbers.template operator()<Real, 1>(
        "U   ", [](std::size_t type) { return type == 0; }, [](std::size_t /*i*/, Real* zero) { *zero = 0; });
    if (labelled && !columns.softening.empty())
        numbers.template operator()<Real, 1>("SOFT", all, from_column(columns.softening));
    out.file.commit();
}

} // namespace virial::detail
