#pragma once

#include <virial/io/binary.hpp>
#include <virial/io/by_type.hpp>
#include <virial/io/gadget_layout.hpp>
#include <virial/io/snapshot.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

namespace virial::detail {

class GadgetFile {
public:
    GadgetHeader header;
    Format format = Format::gadget1;

    explicit GadgetFile(const std::filesystem::path& path) : in_(path) {
        const std::string start = in_.bytes(4, "the header");
        if (!gadget_order(start))
            in_.refuse("this is not a Gadget file: it starts with neither 256 nor 8");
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
        const Block mass =
            own_masses > 0 ? find("MASS", "the block of masses", own_masses) : Block{};
        const Block softening =
            blocks_.contains("SOFT") ? find("SOFT", "the block of softenings", count) : Block{};
        Block remainders{};
        if (has_remainders_) {
            if (header.count[0] > 0)
                find("U   ", "the block of internal energies", header.count[0]);
            remainders = find("REST", "the block of remainders",
                              6 * count + own_masses + (softening.size > 0 ? count : 0));
        }

        BodyColumns<3, double>& columns = parts.columns;
        parts.reserve(header, in_.context());
        if (softening.size > 0) resize_for_file(columns.softening, columns.size());
        // The bodies of earlier types in this file, and those of them with their own masses.
        std::uint64_t before = 0;
        std::uint64_t masses_before = 0;
        for (std::size_t type = 0; type < gadget_types; ++type) {
            const std::size_t first = parts.extend(header, type);
            const std::size_t end = first + parts.slice.taken(header.count[type]);
            const std::uint64_t at = before + parts.slice.skipped(header.count[type]);
            const std::uint64_t mass_at = masses_before + (at - before);
            const bool has_masses = header.mass[type] == 0;
            before += header.count[type];
            masses_before += has_masses ? header.count[type] : 0;
            if (first == end) continue;

            numbers<3>(position, at, first, end, into_vectors(columns.position));
            numbers<3>(velocity, at, first, end, into_vectors(columns.velocity));
            numbers<1, std::uint32_t, std::uint64_t>(id, at, first, end,
                                                     into_array(parts.ids.data()));
            if (has_masses) numbers<1>(mass, mass_at, first, end, into_array(columns.mass.data()));
            if (softening.size > 0)
                numbers<1>(softening, at, first, end, into_array(columns.softening.data()));
            if (!has_remainders_) continue;
            const auto refine = [&](Column<double>& column, std::uint64_t place) {
                in_.seek(remainders.offset + 4 * place);
                in_.records<std::int32_t, 1>(
                    first, end, [values = column.data()](std::size_t i, const std::int32_t* rest) {
                        add_remainder(values[i], *rest);
                    });
            };
            for (std::size_t k = 0; k < 6; ++k)
                refine((k < 3 ? columns.position : columns.velocity)[static_cast<int>(k % 3)],
                       k * count + at);
            if (has_masses) refine(columns.mass, 6 * count + mass_at);
            if (softening.size > 0) refine(columns.softening, 6 * count + own_masses + at);
        }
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
            in_.refuse("the file is corrupt: ", what, " starts with the size ", size,
                       " but ends with ", again);
        return block;
    }

    std::string next_label() {
        const Block block = next_block("the label of a block");
        if (block.size != gadget_label_size)
            in_.refuse("the file is corrupt: a label at byte ", block.offset, " has ", block.size,
                       " bytes, not 8");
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
        if (block.size != gadget_header_size)
            in_.refuse("the header has ", block.size, " bytes, not 256");
        in_.seek(block.offset);
        const std::string bytes = in_.bytes(gadget_header_size + 4, "the header");
        header.count.resize(gadget_types);
        header.total.resize(gadget_types);
        header.mass.resize(gadget_types);
        for_gadget_fields(header, [&]<Stored T>(std::size_t offset, auto& value, T /*type*/) {
            value = decode<T>(&bytes[offset], in_.order);
        });
        if (bytes.substr(gadget_tag_offset, gadget_tag.size()) == gadget_tag) {
            GadgetExtras extras;
            extras.for_fields([&]<Stored T>(std::size_t offset, T& value) {
                value = decode<T>(&bytes[offset], in_.order);
            });
            header.dimension = extras.dimension;
            if ((extras.flags & with_G) != 0) header.G = extras.G;
            if ((extras.flags & with_units) != 0) header.units = extras.units;
            has_remainders_ = (extras.flags & with_remainders) != 0;
        }
        for (std::size_t type = 0; type < gadget_types && header.files > 1; ++type)
            header.total[type] |= std::uint64_t{decode<std::uint32_t>(
                                      &bytes[gadget_high_words_offset + 4 * type], in_.order)}
                                  << 32;
        header.validate(in_.context());
    }

    template <std::size_t Width, Stored Narrow = float, Stored Wide = double>
    void numbers(const Block& block, std::uint64_t skipped, std::size_t begin, std::size_t end,
                 const auto& take) {
        in_.seek(block.offset + skipped * Width * (block.wide ? 8 : 4));
        if (block.wide) in_.records<Wide, Width>(begin, end, take);
        else in_.records<Narrow, Width>(begin, end, take);
    }

    BinaryReader in_;
    bool has_remainders_ = false;
    std::map<std::string, Block> blocks_; ///< In format 2.
};

} // namespace virial::detail
