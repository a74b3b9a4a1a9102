#pragma once

#include <virial/io/binary.hpp>
#include <virial/io/by_type.hpp>
#include <virial/io/gadget_layout.hpp>
#include <virial/io/snapshot.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace virial::detail {

inline std::string gadget_header_bytes(const GadgetHeader& header, bool has_remainders,
                                       std::endian order) {
    std::string bytes(gadget_header_size, '\0');
    for_gadget_fields(header, [&]<Stored T>(std::size_t offset, auto value, T /*type*/) {
        encode(&bytes[offset], static_cast<T>(value), order);
    });
    encode(&bytes[152], 1.0, order); // The Hubble parameter, by which readers divide.
    for (std::size_t type = 0; type < gadget_types; ++type)
        encode(&bytes[gadget_high_words_offset + 4 * type],
               static_cast<std::uint32_t>(header.total[type] >> 32), order);
    bytes.replace(gadget_tag_offset, gadget_tag.size(), gadget_tag);
    GadgetExtras{static_cast<std::uint8_t>(header.dimension),
                 static_cast<std::uint8_t>((header.G ? with_G : 0) +
                                           (header.units ? with_units : 0) +
                                           (has_remainders ? with_remainders : 0)),
                 header.G.value_or(0), header.units.value_or(Units{0, 0, 0})}
        .for_fields(
            [&](std::size_t offset, Stored auto value) { encode(&bytes[offset], value, order); });
    return bytes;
}

class GadgetWriter {
public:
    GadgetWriter(const std::filesystem::path& path, const Bodies<3>& bodies, int dimension,
                 const WriteOptions& options)
        : columns_(Motion::columns(bodies)),
          groups_(group_by_type(bodies, gadget_types, std::identity{})),
          header_(GadgetHeader::of(bodies, groups_, dimension, options)),
          order_(options.byte_order.value_or(std::endian::little)),
          labelled_(options.format == Format::gadget2),
          next_id_(options.set ? options.set->next_id : columns_.ids.next()), out_(path, order_) {
        constexpr std::size_t most =
            0x7ffffff0 / 32; // Other programs read a block's size as signed.
        if (groups_.size() > gadget_types)
            fail("cannot write ", path.string(), ": the format has no type ", groups_.size() - 1,
                 "; use HDF5");
        if (bodies.size() > most)
            fail("cannot write ", path.string(), ": the format holds at most ", most,
                 " bodies; use HDF5");
        if (options.single_precision) require_floats(path, bodies);

        std::uint64_t remainders = 0;
        if (!options.single_precision)
            for_reals([&](const Column<double>& column, const auto& /*has*/) {
                std::uint64_t bits = 0;
                for (const double value : std::span{column.data(), column.size()})
                    bits |= static_cast<std::uint64_t>(std::abs(remainder_of(value)));
                remainders |= bits;
            });
        // They are larger only outside the range of float.
        if (remainders >> 31 != 0) write<double>(false);
        else write<float>(remainders != 0);
        out_.file.commit();
    }

private:
    static bool all(std::size_t /*type*/) { return true; }
    [[nodiscard]] std::function<bool(std::size_t)> own_mass() const {
        return [this](std::size_t type) { return header_.mass[type] == 0; };
    }
    [[nodiscard]] bool has_softening() const { return labelled_ && !columns_.softening.empty(); }

    /// Calls `visit(column, which types have it)` in the order of the remainders.
    void for_reals(
        const std::function<void(const Column<double>&, const std::function<bool(std::size_t)>&)>&
            visit) const {
        for (const auto* vectors : {&columns_.position, &columns_.velocity})
            for (int k = 0; k < 3; ++k) visit((*vectors)[k], all);
        if (count(own_mass()) > 0) visit(columns_.mass, own_mass());
        if (has_softening()) visit(columns_.softening, all);
    }

    template <Precision Real>
    void write(bool with_remainder) {
        block("HEAD", gadget_header_size,
              [&] { out_.file.write(gadget_header_bytes(header_, with_remainder, order_)); });
        numbers<Real, 3>("POS ", all, from_vectors(columns_.position));
        numbers<Real, 3>("VEL ", all, from_vectors(columns_.velocity));
        if (next_id_ <= BodyId{1} << 32)
            numbers<std::uint32_t, 1>("ID  ", all, from_ids(columns_.ids));
        else numbers<std::uint64_t, 1>("ID  ", all, from_ids(columns_.ids));
        numbers<Real, 1>("MASS", own_mass(), from_column(columns_.mass));
        // Readers expect gas to have an internal energy.
        numbers<Real, 1>(
            "U   ", [](std::size_t type) { return type == 0; },
            [](std::size_t /*i*/, Real* zero) { *zero = 0; });
        if (has_softening()) numbers<Real, 1>("SOFT", all, from_column(columns_.softening));
        if (!with_remainder) return;
        std::size_t total = 0;
        for_reals([&](const Column<double>& /*column*/, const auto& has) { total += count(has); });
        block("REST", 4 * total, [&] {
            for_reals([&](const Column<double>& column, const auto& has) {
                records<std::int32_t, 1>(
                    has, [values = column.data()](std::size_t i, std::int32_t* rest) {
                        *rest = static_cast<std::int32_t>(remainder_of(values[i]));
                    });
            });
        });
    }

    [[nodiscard]] std::size_t count(const std::function<bool(std::size_t)>& has) const {
        std::size_t sum = 0;
        for (std::size_t type = 0; type < gadget_types; ++type)
            sum += has(type) ? groups_[type].count : 0;
        return sum;
    }

    template <Stored T, std::size_t Width>
    void records(const auto& has, const auto& fill) {
        for (std::size_t type = 0; type < gadget_types; ++type)
            if (has(type)) groups_[type].write<T, Width>(out_, fill);
    }

    template <Stored T, std::size_t Width>
    void numbers(std::string_view label, const auto& has, const auto& fill) {
        if (count(has) > 0)
            block(label, count(has) * Width * sizeof(T), [&] { records<T, Width>(has, fill); });
    }

    void block(std::string_view label, std::size_t bytes, const std::function<void()>& content) {
        const auto size = static_cast<std::uint32_t>(bytes);
        if (labelled_) {
            out_.number(gadget_label_size);
            out_.file.write(label);
            out_.number(size + 8);
            out_.number(gadget_label_size);
        }
        out_.number(size);
        content();
        out_.number(size);
    }

    const BodyColumns<3, double>& columns_;
    std::vector<TypeGroup> groups_;
    GadgetHeader header_;
    std::endian order_;
    bool labelled_;
    BodyId next_id_;
    BinaryWriter out_;
};

} // namespace virial::detail
