#pragma once

#include <virial/core/error.hpp>

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <string>

namespace cli {

/// The table of a folder's snapshots, with the columns file, step and time.
inline constexpr const char* snapshot_index = "times.csv";

/// Such as snapshot_000012.csv.
inline std::string numbered(const std::string& stem, std::size_t number, const char* extension) {
    const std::string digits = std::to_string(number);
    return stem + "_" + std::string(6 - std::min<std::size_t>(6, digits.size()), '0') + digits +
           extension;
}

inline void require_no_snapshots(const std::filesystem::path& folder) {
    std::error_code missing;
    for (const auto& entry : std::filesystem::directory_iterator{folder, missing})
        if (entry.path().filename() == snapshot_index ||
            entry.path().stem() == numbered("snapshot", 0, ""))
            virial::fail(folder.string(),
                         " already holds snapshots; remove them or name another folder");
}

inline std::filesystem::path make_folder(const std::filesystem::path& folder) {
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (error) virial::fail("cannot make the folder ", folder.string(), ": ", error.message());
    return folder;
}

} // namespace cli
