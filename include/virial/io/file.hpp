#pragma once

#include <virial/core/error.hpp>
#include <virial/io/allocate.hpp>

#include <cerrno>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <system_error>

#if __has_include(<unistd.h>) && !defined(_WIN32)
#include <fcntl.h>
#include <unistd.h>
#define VIRIAL_HAS_FSYNC
#endif

namespace virial {
namespace detail {

inline std::string last_system_error() { return std::generic_category().message(errno); }

inline std::ifstream open_file(const std::filesystem::path& path) {
    std::error_code error;
    if (std::filesystem::is_directory(path, error))
        fail("cannot read ", path.string(), ": it is a folder");
    std::ifstream in{path, std::ios::binary};
    if (!in) fail("cannot read ", path.string(), ": ", last_system_error());
    return in;
}

inline std::string read_file(const std::filesystem::path& path) {
    std::ifstream in = open_file(path);
    std::error_code error;
    constexpr std::size_t chunk = 1 << 16;
    std::string bytes;
    if (const auto size = std::filesystem::file_size(path, error); !error)
        reserve_for_file(bytes, size + chunk);
    while (in) {
        const std::size_t size = bytes.size();
        bytes.resize(size + chunk);
        in.read(bytes.data() + size, chunk);
        bytes.resize(size + static_cast<std::size_t>(in.gcount()));
    }
    if (in.bad()) fail("cannot read ", path.string(), ": ", last_system_error());
    return bytes;
}

/// Waits until a file or a folder is on the disk, so that it outlives a loss of power. Returns
/// false if the disk reports a failure.
inline bool make_durable([[maybe_unused]] const std::filesystem::path& path) {
#if defined(VIRIAL_HAS_FSYNC)
    const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) return true;
    const bool done = ::fsync(file) == 0 || errno == EINVAL || errno == ENOTSUP;
    ::close(file);
    return done;
#else
    return true;
#endif
}

} // namespace detail

/// Writes beside a file and takes its place on `commit`, so that a failure leaves the old one
/// whole. A device or a pipe cannot be replaced, and is written directly.
class FileReplacement {
public:
    explicit FileReplacement(const std::filesystem::path& path)
        : name_(path.string()), target_(path) {
        namespace fs = std::filesystem;
        std::error_code error;
        const fs::file_status status = fs::status(path, error);
        if (path.empty()) fail("cannot write a file with an empty name");
        if (fs::is_directory(status)) fail("cannot write ", name_, ": it is a folder");
        if (fs::is_regular_file(status)) target_ = fs::canonical(path, error);
        if (fs::is_regular_file(status) || !fs::exists(status))
            for (int attempt = 0; partial_.empty() || fs::exists(partial_, error); ++attempt)
                (partial_ = target_) += detail::join(".part", attempt);
        out_.open(this->path(), std::ios::binary);
        check();
        if (fs::is_regular_file(status)) fs::permissions(partial_, status.permissions(), error);
    }
    FileReplacement(const FileReplacement&) = delete;
    FileReplacement(FileReplacement&&) = delete;
    FileReplacement& operator=(const FileReplacement&) = delete;
    FileReplacement& operator=(FileReplacement&&) = delete;
    ~FileReplacement() {
        out_.close();
        std::error_code ignored;
        if (!partial_.empty()) std::filesystem::remove(partial_, ignored);
    }

    void write(std::string_view bytes) {
        out_.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
        check();
    }

    /// Where the bytes go until `commit`, for a library that opens files itself.
    [[nodiscard]] const std::filesystem::path& path() const {
        return partial_.empty() ? target_ : partial_;
    }

    /// If `durable`, the old file stays until the new one is on the disk.
    void commit(bool durable = false) {
        out_.close();
        check();
        if (durable && !detail::make_durable(path()))
            fail("cannot write ", name_, ": ", detail::last_system_error());
        std::error_code error;
        if (!partial_.empty()) std::filesystem::rename(partial_, target_, error);
        if (error) fail("cannot write ", name_, ": ", error.message());
        partial_.clear();
    }

private:
    void check() const {
        if (!out_) fail("cannot write ", name_, ": ", detail::last_system_error());
    }

    std::string name_;
    std::filesystem::path target_;
    std::filesystem::path partial_;
    std::ofstream out_;
};

} // namespace virial
