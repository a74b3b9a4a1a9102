#pragma once

// Gadget's binary formats 1 and 2. Each block lies between two counts of its bytes.

#include <virial/io/binary.hpp>
#include <virial/io/gadget_header.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace virial::detail {

inline constexpr std::uint32_t gadget_header_size = 256;
inline constexpr std::uint32_t gadget_label_size = 8;
/// In the header's unused end, this marks the dimension, these flags, G and the units.
inline constexpr std::string_view gadget_tag = "virial";
enum GadgetFlag : char { with_G = 1, with_units = 2, with_remainders = 4 };

inline constexpr std::size_t gadget_tag_offset = 216;
inline constexpr std::size_t gadget_high_words_offset = 168;

/// What follows the tag.
struct GadgetExtras {
    std::uint8_t dimension = 3;
    std::uint8_t flags = 0;
    double G = 0;
    Units units{0, 0, 0};

    void for_fields(const auto& field) {
        field(222, dimension);
        field(223, flags);
        field(224, G);
        field(232, units.length);
        field(240, units.mass);
        field(248, units.time);
    }
};

/// yt takes all numbers for floats. So doubles are stored as floats, and in blocks at the end,
/// which other programs pass over, as the count of doubles from each float to the true value.
inline std::int64_t remainder_of(double value) {
    return std::bit_cast<std::int64_t>(value) -
           std::bit_cast<std::int64_t>(double{opaque(static_cast<float>(value))});
}
inline void add_remainder(double& value, std::int32_t remainder) {
    value = std::bit_cast<double>(std::bit_cast<std::uint64_t>(value) +
                                  static_cast<std::uint64_t>(remainder));
}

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
            if (const auto size = decode<std::uint32_t>(&start[0], order);
                size == gadget_header_size || size == gadget_label_size)
                return order;
    return std::nullopt;
}

} // namespace virial::detail
