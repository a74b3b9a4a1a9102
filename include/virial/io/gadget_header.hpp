#pragma once

// What Gadget's binary and HDF5 files share.

#include <virial/core/bodies.hpp>
#include <virial/core/error.hpp>
#include <virial/io/allocate.hpp>
#include <virial/io/by_type.hpp>
#include <virial/io/snapshot.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace virial::detail {

inline constexpr std::size_t gadget_types = 6;

struct GadgetHeader {
    std::vector<std::uint64_t> count; ///< Of each type, in this file.
    std::vector<std::uint64_t> total; ///< In all files.
    std::vector<double> mass;         ///< 0 if each body has its own.
    double time = 0;
    double redshift = 0;
    double box = 0;
    double omega_matter = 0;
    bool comoving = false;
    std::int64_t files = 1;
    std::int64_t dimension = 3;
    std::optional<double> G;
    std::optional<Units> units;

    static GadgetHeader of(const Bodies<3>& bodies, const std::vector<TypeGroup>& groups,
                           int dimension, const WriteOptions& options) {
        GadgetHeader header;
        for (const TypeGroup& group : groups) {
            header.count.push_back(group.count);
            header.mass.push_back(group.common_mass(bodies));
        }
        header.total = header.count;
        header.time = options.time;
        header.dimension = dimension;
        header.G = options.G;
        header.units = options.units;
        // yt needs a box. This one holds all bodies if its centre is the origin.
        std::uint64_t reach = 0;
        for (int k = 0; k < 3; ++k) {
            const double* x = bodies.positions().axis(k).data();
            for (std::size_t i = 0; i < bodies.size(); ++i)
                reach = (std::max)(reach, std::bit_cast<std::uint64_t>(std::abs(x[i])));
        }
        header.box = reach > 0 ? 2.1 * std::bit_cast<double>(reach) : 1;
        if (const auto& set = options.set) {
            header.files = set->files;
            header.total.assign(set->total.begin(), set->total.end());
            header.mass.assign(set->mass.begin(), set->mass.end());
            header.box = set->box;
        }
        return header;
    }

    [[nodiscard]] std::uint64_t bodies() const {
        return std::accumulate(count.begin(), count.end(), std::uint64_t{0});
    }

    void validate(const std::string& context) const {
        for (std::size_t type = 0; type < count.size(); ++type) {
            require_room(count[type], context);
            if (count[type] > 0)
                require_valid(mass[type], Sign::non_negative, context, "the mass of type ", type);
        }
        require_room(bodies(), context);
        validate_header(context, time, G, units);
        if (files < 0 || files > most_files) fail(context, "the header counts ", files, " files");
        if (dimension != 2 && dimension != 3)
            fail(context, "the header gives ", dimension, " dimensions");
        const bool time_is_scale_factor = std::abs(time * (1 + redshift) - 1) < 1e-3;
        if (comoving || (time_is_scale_factor && (redshift > 0 || (omega_matter > 0 && box > 0))))
            fail(context, "this is a cosmological snapshot, at redshift ", redshift,
                 "; comoving coordinates and periodic boxes are not supported");
    }

    static constexpr std::int64_t most_files = 1 << 20;
};

/// The same stretch of each type's bodies in a file.
struct Slice {
    std::uint64_t from = 0;
    std::uint64_t to = 1;
    std::uint64_t of = 1;

    [[nodiscard]] std::uint64_t skipped(std::uint64_t count) const {
        return divide_up(count * from, of);
    }
    [[nodiscard]] std::uint64_t taken(std::uint64_t count) const {
        return divide_up(count * to, of) - skipped(count);
    }
};

/// The bodies of the files of one snapshot, as they are read.
struct GadgetParts {
    BodyColumns<3, double> columns;
    std::vector<BodyId> ids;
    Slice slice; ///< Of the file that is being read.

    /// Starts the bodies of one type, for which `reserve` made room. Returns the index of the
    /// first.
    std::size_t extend(const GadgetHeader& header, std::size_t type) {
        const std::size_t first = std::exchange(filled_, filled_ + slice.taken(header.count[type]));
        columns.label(first, filled_, static_cast<Component>(type));
        std::fill(columns.mass.data() + first, columns.mass.data() + filled_, header.mass[type]);
        return first;
    }

    void reserve(const GadgetHeader& header, const std::string& context) {
        std::uint64_t count = filled_;
        for (const std::uint64_t of_type : header.count) count += slice.taken(of_type);
        require_room(count, context);
        resize_for_file(columns, count);
        resize_for_file(ids, count);
    }

    /// The first file of the set that a missing `path` stands for: NAME.0, or that without NAME's
    /// extension.
    static std::optional<std::string> first_of_set(const std::filesystem::path& path,
                                                   const std::string& suffix) {
        std::error_code error;
        if (std::filesystem::exists(path, error)) return std::nullopt;
        for (const auto& base : {path, std::filesystem::path{path}.replace_extension()})
            if (std::string first = base.string() + ".0" + suffix;
                std::filesystem::exists(first, error))
                return first;
        return std::nullopt;
    }

    /// Reads the file `path`, or all files base.K`suffix` if it is one of them or their base.
    /// `File` opens one, and has `header`, `format` and `read(parts)`.
    template <class File>
    static Snapshot read(std::filesystem::path path, const std::string& suffix,
                         Portion portion = {}) {
        std::string base = path.string();
        if (base.ends_with(suffix)) base.resize(base.size() - suffix.size());
        if (const auto first = first_of_set(path, suffix)) {
            path = *first;
            base = first->substr(0, first->size() - suffix.size());
        }
        const std::string context = path.string() + ": ";
        File given{path};
        const GadgetHeader& header = given.header;
        GadgetParts parts;
        const auto slice_of = [&](std::int64_t file) {
            const auto end = [&](std::uint64_t index) {
                const std::uint64_t start = static_cast<std::uint64_t>(file) * portion.count;
                return std::clamp(index * static_cast<std::uint64_t>(
                                              (std::max)(header.files, std::int64_t{1})),
                                  start, start + portion.count) -
                       start;
            };
            return Slice{end(portion.index), end(portion.index + 1), portion.count};
        };
        if (header.files <= 1) {
            parts.slice = slice_of(0);
            given.read(parts);
        } else {
            const std::size_t dot = base.find_last_not_of("0123456789");
            if (dot == std::string::npos || base[dot] != '.' || dot + 1 == base.size())
                fail(context, "it is one of ", header.files, " files, but its name has no number");
            std::vector<std::uint64_t> found(header.total.size());
            for (std::int64_t k = 0; k < header.files; ++k) {
                parts.slice = slice_of(k);
                // The first portion checks all headers.
                if (parts.slice.from == parts.slice.to && portion.index > 0) continue;
                File file{join(base.substr(0, dot + 1), k, suffix)};
                if (file.header.time != header.time || file.header.total != header.total)
                    fail(context, "file ", k, " of its set is of another snapshot");
                file.read(parts);
                for (std::size_t type = 0; type < found.size(); ++type)
                    found[type] += file.header.count[type];
            }
            if (found != header.total && portion.index == 0)
                fail(context, "the files do not add up to the header's total counts");
        }
        // One id for all means none.
        const auto& ids = parts.ids;
        if (ids.size() == 1 ||
            std::adjacent_find(ids.begin(), ids.end(), std::not_equal_to{}) != ids.end())
            parts.columns.ids = Ids{std::move(parts.ids), context};
        Snapshot snapshot;
        snapshot.bodies = Bodies<3>{std::move(parts.columns), context};
        snapshot.format = given.format;
        snapshot.dimension = static_cast<int>(header.dimension);
        snapshot.time = header.time;
        snapshot.units = header.units;
        snapshot.G = header.G || !header.units ? header.G : header.units->G();
        return snapshot;
    }

private:
    std::size_t filled_ = 0;
};

} // namespace virial::detail
