#pragma once

// Gadget and Tipsy files hold their bodies type by type.

#include <virial/core/bodies.hpp>
#include <virial/core/error.hpp>
#include <virial/io/binary.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <string>
#include <utility>
#include <vector>

namespace virial::detail {

/// The bodies of one type, as runs of indices.
struct TypeGroup {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> runs;
    std::size_t count = 0;

    /// Lets `fill(i, numbers)` make a record of `Width` numbers for each body. Hands
    /// them to `flush(numbers, records)`, a chunk at a time.
    template <Stored T, std::size_t Width>
    void records(const auto fill, const auto& flush) const {
        const std::size_t most = (std::min)(count, chunk_bytes / sizeof(T) / Width);
        std::vector<T> chunk(most * Width);
        std::size_t used = 0;
        for (const auto& [first, end] : runs)
            for (std::size_t begin = first; begin < end;) {
                const std::size_t some = (std::min)(most - used, end - begin);
                T* const out = chunk.data() + used * Width;
                for (std::size_t i = 0; i < some; ++i) fill(begin + i, out + i * Width);
                begin += some;
                used += some;
                if (used == most) flush(chunk.data(), std::exchange(used, 0));
            }
        if (used > 0) flush(chunk.data(), used);
    }

    template <Stored T, std::size_t Width>
    void write(BinaryWriter& out, const auto fill) const {
        records<T, Width>(
            fill, [&](T* numbers, std::size_t some) { out.numbers(numbers, some * Width); });
    }

    /// The mass of every body, or 0 if they differ.
    [[nodiscard]] double common_mass(const Bodies<3>& bodies) const {
        if (count == 0) return 0;
        const double* mass = bodies.masses().data();
        const double first = mass[runs[0].first];
        for (const auto& [begin, end] : runs)
            if (std::any_of(mass + begin, mass + end, [first](double m) { return m != first; }))
                return 0;
        return first;
    }
};

/// At least `types` groups, by `type_of(component)`.
inline std::vector<TypeGroup> group_by_type(const Bodies<3>& bodies, std::size_t types,
                                            const std::invocable<Component> auto& type_of) {
    std::vector<TypeGroup> groups(types);
    const auto size = static_cast<std::uint32_t>(bodies.size());
    for (std::uint32_t begin = 0, end = 0; begin < size; begin = end) {
        const Component component = bodies.component(begin);
        if (bodies.components().empty()) end = size;
        while (end < size && bodies.components()[end] == component) ++end;
        const auto type = static_cast<std::size_t>(type_of(component));
        groups.resize((std::max)(groups.size(), type + 1));
        groups[type].runs.emplace_back(begin, end);
        groups[type].count += end - begin;
    }
    return groups;
}

/// Functions that fill a record from the arrays of the bodies, or the arrays from a record.
inline auto from_vectors(const VectorColumn<3, double>& vectors) {
    return [x = vectors[0].data(), y = vectors[1].data(),
            z = vectors[2].data()]<Stored T>(std::size_t i, T* out) {
        out[0] = static_cast<T>(x[i]);
        out[1] = static_cast<T>(y[i]);
        out[2] = static_cast<T>(z[i]);
    };
}
inline auto from_column(const Column<double>& column) {
    return [values = column.data()]<Stored T>(std::size_t i, T* out) {
        *out = static_cast<T>(values[i]);
    };
}
inline auto from_ids(const Ids& ids) {
    return [&ids]<Stored T>(std::size_t i, T* out) { *out = static_cast<T>(ids[i]); };
}
inline auto into_vectors(VectorColumn<3, double>& vectors) {
    return [x = vectors[0].data(), y = vectors[1].data(), z = vectors[2].data()](std::size_t i,
                                                                                 const auto* in) {
        x[i] = in[0];
        y[i] = in[1];
        z[i] = in[2];
    };
}
template <Stored T>
auto into_array(T* values) {
    return [values](std::size_t i, const auto* in) { values[i] = static_cast<T>(*in); };
}

/// Refuses bodies whose numbers are beyond the range of float.
inline void require_floats(const std::filesystem::path& path, const Bodies<3>& bodies) {
    const auto& columns = Motion::columns(bodies);
    const auto check = [&](const Column<double>& column, const char* field, double least) {
        const auto is_lost = [least](double value) {
            const double size = std::abs(value);
            return static_cast<unsigned>(size > max_magnitude<float>) |
                   (static_cast<unsigned>(size < least) & static_cast<unsigned>(size > 0));
        };
        unsigned lost = 0;
        for (std::size_t i = 0; i < column.size(); ++i) lost |= is_lost(column[i]);
        for (std::size_t i = 0; lost != 0 && i < column.size(); ++i)
            if (is_lost(column[i]) != 0)
                fail("cannot write ", path.string(), ": ", bodies.label(i), " has the ", field, " ",
                     column[i], ", which is outside the range of float");
    };
    check(columns.mass, "mass", double{(std::numeric_limits<float>::min)()});
    check(columns.softening, "softening", 0);
    for (int k = 0; k < 3; ++k) {
        check(columns.position[k], "position", 0);
        check(columns.velocity[k], "velocity", 0);
    }
}

} // namespace virial::detail
