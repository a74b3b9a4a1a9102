#pragma once

// What all formats of bodies share.

#include <virial/core/bodies.hpp>
#include <virial/core/dimension.hpp>
#include <virial/core/units.hpp>

#include <array>
#include <bit>
#include <concepts>
#include <optional>
#include <string>
#include <vector>

namespace virial {

/// The kinds of file that hold bodies.
enum class Format { text, gadget1, gadget2, tipsy, hdf5, horizons, checkpoint };

/// The bodies of a file, and what else it tells. Values are never converted.
struct Snapshot {
    Bodies<3> bodies;
    Format format = Format::text;
    int dimension = 3; ///< If 2, z is 0.
    std::optional<double> time;
    std::optional<double> G;
    std::optional<Units> units;
    bool has_unit_labels = false; ///< The header of a text table gives units.
    std::vector<std::string> ignored_columns;
};

namespace detail {

/// What all files of one Gadget snapshot have in common.
struct FileSet {
    std::int64_t files = 0;
    std::array<std::uint64_t, 6> total{};
    std::array<double, 6> mass{}; ///< 0 if each body has its own.
    double box = 0;
    BodyId next_id = 0;
};

/// Part `index` of `count` equal ones.
struct Portion {
    std::uint64_t index = 0;
    std::uint64_t count = 1;
};

} // namespace detail

/// Each format stores those of the first four that it can.
struct WriteOptions {
    double time = 0;
    std::optional<double> G{};
    std::optional<Units> units{};
    double softening = 0;           ///< Tipsy's least eps.
    std::optional<Format> format{}; ///< By default, from the file's extension.
    /// By default, big-endian for Tipsy and little-endian for Gadget.
    std::optional<std::endian> byte_order{};
    bool single_precision = false;        ///< Always so for bodies in float.
    std::optional<detail::FileSet> set{}; ///< Filled in by `mpi::write_snapshot`.
};

namespace detail {

inline void validate_header(const std::string& context, double time, std::optional<double> G,
                            const std::optional<Units>& units) {
    require_valid(time, Sign::any, context, "the time");
    if (G) require_valid(*G, Sign::non_negative, context, "G");
    if (!units) return;
    for (const double unit : {units->length, units->mass, units->time})
        require_valid(unit, Sign::positive, context, "a unit");
}

/// Calls `write(the bodies in 3D and double, options)`.
template <int Dim, Precision Real>
void write_in_space(const Bodies<Dim, Real>& bodies, WriteOptions options, const auto& write) {
    validate_header("", options.time, options.G, options.units);
    require_valid(options.softening, Sign::non_negative, "the softening length");
    options.single_precision |= std::same_as<Real, float>;
    if constexpr (Dim == 3) write(bodies, options);
    else write(with_dimension<3>(bodies), options);
}

} // namespace detail
} // namespace virial
