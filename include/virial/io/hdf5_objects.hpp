#pragma once

// The few parts of the HDF5 library that snapshots need, with errors as exceptions.

#include <virial/core/error.hpp>
#include <virial/io/binary.hpp>

#include <hdf5.h>

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace virial::detail::hdf5 {

/// Keeps the library from printing its errors.
class Silence {
public:
    Silence() {
        H5Eget_auto2(H5E_DEFAULT, &handler_, &data_);
        H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    }
    Silence(const Silence&) = delete;
    Silence& operator=(const Silence&) = delete;
    ~Silence() { H5Eset_auto2(H5E_DEFAULT, handler_, data_); }

private:
    H5E_auto2_t handler_ = nullptr;
    void* data_ = nullptr;
};

/// Passes on the result of a call, or fails with the library's innermost reason.
template <std::signed_integral Result>
Result check(Result result, const std::string& context) {
    if (result >= 0) return result;
    std::string reason = "the HDF5 library refuses it";
    const auto first = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
        if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
        return 0;
    };
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, first, &reason);
    const std::string mark = "error message = '";
    if (const std::size_t at = reason.find(mark); at != std::string::npos)
        reason =
            reason.substr(at + mark.size(), reason.find('\'', at + mark.size()) - at - mark.size());
    fail(context, reason.substr(0, reason.find('\n')));
}

template <Stored T>
hid_t type_of() {
    if constexpr (std::same_as<T, float>) return H5T_NATIVE_FLOAT;
    else if constexpr (std::same_as<T, double>) return H5T_NATIVE_DOUBLE;
    else if constexpr (std::same_as<T, std::int32_t>) return H5T_NATIVE_INT32;
    else if constexpr (std::same_as<T, std::uint32_t>) return H5T_NATIVE_UINT32;
    else if constexpr (std::same_as<T, std::int64_t>) return H5T_NATIVE_INT64;
    else return H5T_NATIVE_UINT64;
}

/// A file, a group, a dataset or anything else that must be closed. Messages start with `context`.
class Object {
public:
    Object(hid_t id, std::string where) : context(std::move(where)), id_(check(id, context)) {}
    Object(const Object&) = delete;
    Object& operator=(const Object&) = delete;
    ~Object() {
        if (id_ >= 0) H5Idec_ref(id_);
    }

    const std::string context;

    operator hid_t() const { return id_; }
    void close() { check(H5Idec_ref(std::exchange(id_, -1)), context); }

    /// Links to other files are not followed.
    [[nodiscard]] bool has(const std::string& name) const {
        H5L_info_t link;
        return check(H5Lexists(id_, name.c_str(), H5P_DEFAULT), context) > 0 &&
               check(H5Lget_info(id_, name.c_str(), &link, H5P_DEFAULT), context) == 0 &&
               link.type != H5L_TYPE_EXTERNAL;
    }
    [[nodiscard]] Object open(const std::string& name) const {
        if (!has(name)) fail(context, name, " is missing");
        return {H5Oopen(id_, name.c_str(), H5P_DEFAULT), context + name + ": "};
    }
    [[nodiscard]] Object make_group(const std::string& name) const {
        return {H5Gcreate2(id_, name.c_str(), H5P_DEFAULT, timeless(H5P_GROUP_CREATE), H5P_DEFAULT),
                context};
    }

    /// Settings for making an object. Without time stamps, the same bodies give the same file.
    static Object timeless(hid_t kind) {
        const hid_t settings = H5Pcreate(kind);
        H5Pset_obj_track_times(settings, false);
        return {settings, "HDF5: "};
    }

    /// The numbers of an attribute, or none if it is missing.
    template <Stored T>
    [[nodiscard]] std::vector<T> numbers(const char* name) const {
        constexpr hssize_t most = 256;
        if (check(H5Aexists(id_, name), context) == 0) return {};
        const Object attribute{H5Aopen(id_, name, H5P_DEFAULT), context + name + ": "};
        const hssize_t count =
            H5Sget_simple_extent_npoints(Object{H5Aget_space(attribute), context});
        if (count < 1 || count > most) fail(attribute.context, "it has ", count, " entries");
        std::vector<T> values(static_cast<std::size_t>(count));
        check(H5Aread(attribute, type_of<T>(), values.data()), attribute.context);
        return values;
    }

    /// The first number of an attribute of a group, if both exist.
    [[nodiscard]] std::optional<double> number(const char* group, const char* name) const {
        const std::vector<double> values =
            has(group) ? open(group).numbers<double>(name) : std::vector<double>{};
        return values.empty() ? std::nullopt : std::optional{values[0]};
    }

    template <Stored T>
    void set(const char* name, T value) const {
        set(name, Object{H5Screate(H5S_SCALAR), context}, &value);
    }
    template <Stored T>
    void set(const char* name, const std::vector<T>& values) const {
        const hsize_t count = values.size();
        set(name, Object{H5Screate_simple(1, &count, nullptr), context}, values.data());
    }

    /// Calls `move(dataset, type, memory space, file space, ...)`, which is H5Dread or H5Dwrite,
    /// for `count` rows of `width` numbers.
    template <Stored T>
    void transfer(const auto& move, hsize_t first, hsize_t count, hsize_t width, T* values) const {
        const std::array<hsize_t, 2> start{first, 0};
        const std::array<hsize_t, 2> shape{count, width};
        const Object rows{H5Dget_space(id_), context};
        check(
            H5Sselect_hyperslab(rows, H5S_SELECT_SET, start.data(), nullptr, shape.data(), nullptr),
            context);
        const Object memory{
            H5Screate_simple(H5Sget_simple_extent_ndims(rows), shape.data(), nullptr), context};
        check(move(id_, type_of<T>(), memory, rows, H5P_DEFAULT, values), context);
    }

private:
    template <Stored T>
    void set(const char* name, const Object& space, const T* values) const {
        const Object attribute{H5Acreate2(id_, name, type_of<T>(), space, H5P_DEFAULT, H5P_DEFAULT),
                               context};
        check(H5Awrite(attribute, type_of<T>(), values), context);
    }

    hid_t id_;
};

} // namespace virial::detail::hdf5
