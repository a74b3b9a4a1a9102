#pragma once

// Tipsy: a header, then records of floats for gas, dark matter and stars.

#include <virial/io/allocate.hpp>
#include <virial/io/binary.hpp>
#include <virial/io/by_type.hpp>
#include <virial/io/snapshot.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace virial::detail {

/// Calls `visit<floats in a record, place of eps>(type, component)` for each type, in order.
void for_tipsy_types(const auto& visit) {
    visit.template operator()<12, 9>(0U, Component::gas);
    visit.template operator()<9, 7>(1U, Component::halo);
    visit.template operator()<11, 9>(2U, Component::star);
}

/// The byte order, if these first bytes have a number of dimensions in its place.
inline std::optional<std::endian> tipsy_order(std::string_view start) {
    for (const std::endian order : {std::endian::big, std::endian::little})
        if (start.size() >= 16 && decode<std::uint32_t>(&start[12], order) - 1 < 3) return order;
    return std::nullopt;
}

inline Snapshot read_tipsy(const std::filesystem::path& path) {
    BinaryReader in{path};
    const std::string header = in.bytes(28, "the Tipsy header");
    if (!tipsy_order(header))
        in.refuse("this is not a Tipsy file: its dimensions are not 1, 2 or 3");
    in.order = *tipsy_order(header);
    const auto count = [&](std::size_t offset) -> std::int64_t {
        return decode<std::int32_t>(&header[offset], in.order);
    };
    if ((std::min)({count(16), count(20), count(24)}) < 0 ||
        count(8) != count(16) + count(20) + count(24))
        in.refuse("the Tipsy header is corrupt: ", count(16), " gas, ", count(20), " dark and ",
                  count(24), " star bodies are not its total count of ", count(8));
    const auto bytes =
        static_cast<std::uint64_t>(4 * (12 * count(16) + 9 * count(20) + 11 * count(24)));
    // Some writers leave out the header's padding.
    if (in.left() != bytes) in.bytes(4, "the Tipsy header");
    in.require(bytes, join("the header's count of ", count(8), " bodies"));
    if (in.left() > bytes)
        in.refuse("there are ", in.left() - bytes, " bytes beyond the header's count of ", count(8),
                  " bodies; only Tipsy in single precision is read");

    Snapshot snapshot;
    snapshot.format = Format::tipsy;
    snapshot.time = decode<double>(header.data(), in.order);
    validate_header(in.context(), *snapshot.time, {}, {});
    BodyColumns<3, double> columns;
    resize_for_file(columns, static_cast<std::size_t>(count(8)));
    resize_for_file(columns.softening, columns.size());
    std::size_t begin = 0;
    for_tipsy_types([&]<std::size_t Width, std::size_t Eps>(std::size_t type, Component component) {
        const std::size_t end = begin + static_cast<std::size_t>(count(16 + 4 * type));
        in.records<float, Width>(
            begin, end,
            [mass = columns.mass.data(), eps = columns.softening.data(),
             position = into_vectors(columns.position),
             velocity = into_vectors(columns.velocity)](std::size_t i, const float* record) {
                mass[i] = record[0];
                position(i, record + 1);
                velocity(i, record + 4);
                eps[i] = record[Eps];
            });
        columns.label(std::exchange(begin, end), end, component);
    });
    const double* eps = columns.softening.data();
    if (std::all_of(eps, eps + begin, [](double length) { return is_within(length, 0); }))
        columns.softening = {};
    snapshot.bodies = Bodies<3>{std::move(columns), in.context()};
    return snapshot;
}

inline void write_tipsy(const std::filesystem::path& path, const Bodies<3>& bodies,
                        const WriteOptions& options) {
    require_floats(path, bodies);
    require_valid<float>(options.softening, Sign::non_negative, "the softening length");
    const auto groups = group_by_type(bodies, 3, [](Component component) {
        if (component == Component::gas) return 0;
        return component >= Component::disc && component <= Component::star ? 2 : 1;
    });
    BinaryWriter out{path, options.byte_order.value_or(std::endian::big)};
    out.number(options.time);
    for (const std::size_t count : {bodies.size(), std::size_t{3}, groups[0].count, groups[1].count,
                                    groups[2].count, std::size_t{0}})
        out.number(static_cast<std::int32_t>(count));
    const BodyColumns<3, double>& columns = Motion::columns(bodies);
    for_tipsy_types([&]<std::size_t Width, std::size_t Eps>(std::size_t type,
                                                            Component /*component*/) {
        groups[type].write<float, Width>(
            out, [mass = from_column(columns.mass), position = from_vectors(columns.position),
                  velocity = from_vectors(columns.velocity), least = options.softening,
                  eps = bodies.softenings()](std::size_t i, float* record) {
                std::fill(record + 7, record + Width, 0.0F);
                mass(i, record);
                position(i, record + 1);
                velocity(i, record + 4);
                record[Eps] = static_cast<float>(eps.empty() ? least : (std::max)(least, eps[i]));
            });
    });
    out.file.commit();
}

} // namespace virial::detail
