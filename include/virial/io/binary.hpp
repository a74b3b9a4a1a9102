#pragma once

// Numbers in files, in either byte order.

#include <virial/core/config.hpp>
#include <virial/core/error.hpp>
#include <virial/core/number.hpp>
#include <virial/io/file.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace virial::detail {

template <class T>
concept Stored = std::is_arithmetic_v<T>;

inline constexpr std::size_t chunk_bytes = 1 << 17;

/// Turns numbers of `Size` bytes from one order into the other. Compilers make it one instruction.
template <std::size_t Size>
void swap_bytes(void* numbers, std::size_t count) {
    auto* bytes = static_cast<unsigned char*>(numbers);
    for (std::size_t i = 0; Size > 1 && i < count; ++i, bytes += Size) {
        std::conditional_t<Size == 8, std::uint64_t, std::uint32_t> bits = 0;
        static_assert(Size == 1 || Size == sizeof bits);
        std::memcpy(&bits, bytes, Size);
        decltype(bits) swapped = 0;
        VIRIAL_UNROLL
        for (std::size_t b = 0; b < Size; ++b)
            swapped |= (bits >> 8 * b & 0xff) << 8 * (Size - 1 - b);
        std::memcpy(bytes, &swapped, Size);
    }
}

template <Stored T>
T decode(const char* bytes, std::endian order) {
    T value;
    std::memcpy(&value, bytes, sizeof value);
    if (order != std::endian::native) swap_bytes<sizeof(T)>(&value, 1);
    return value;
}

template <Stored T>
void encode(char* bytes, T value, std::endian order) {
    std::memcpy(bytes, &value, sizeof value);
    if (order != std::endian::native) swap_bytes<sizeof(T)>(bytes, 1);
}

class BinaryReader {
public:
    explicit BinaryReader(const std::filesystem::path& path)
        : name_(path.string()), in_(open_file(path)) {
        std::error_code error;
        size_ = std::filesystem::file_size(path, error);
        if (error) fail("cannot read ", name_, ": binary data must come from a file, not a pipe");
    }

    std::endian order = std::endian::little;

    [[nodiscard]] std::string context() const { return name_ + ": "; }
    [[nodiscard]] std::uint64_t offset() const { return offset_; }
    [[nodiscard]] std::uint64_t left() const { return size_ - offset_; }

    template <Printable... Parts>
    [[noreturn]] void refuse(const Parts&... cause) const {
        fail(context(), cause...);
    }

    void require(std::uint64_t bytes, std::string_view what) const {
        if (bytes > left())
            refuse("the file is truncated: ", what, " needs ", bytes, " bytes, but ", left(),
                   " are left");
    }

    void seek(std::uint64_t offset) { offset_ = offset; }

    void read(void* bytes, std::size_t count, std::string_view what) {
        require(count, what);
        if (count >= window_bytes) {
            read_directly(bytes, count);
        } else if (count > 0) {
            if (offset_ < window_start_ || offset_ + count > window_start_ + window_.size()) {
                window_start_ = offset_;
                window_.resize(static_cast<std::size_t>((std::min)(left(), window_bytes)));
                read_directly(window_.data(), window_.size());
            }
            std::memcpy(bytes, window_.data() + (offset_ - window_start_), count);
        }
        offset_ += count;
    }

    std::string bytes(std::size_t count, std::string_view what) {
        require(count, what);
        std::string result(count, '\0');
        read(result.data(), count, what);
        return result;
    }

    template <Stored T>
    T number(std::string_view what) {
        return decode<T>(bytes(sizeof(T), what).data(), order);
    }

    /// Calls `take(i, numbers)` for the records from `begin` to `end`, each of `Width` numbers.
    template <Stored T, std::size_t Width>
    void records(std::size_t begin, std::size_t end, const auto take) {
        const std::size_t most = (std::min)(end - begin, chunk_bytes / sizeof(T) / Width);
        std::vector<T> chunk(most * Width);
        for (; begin < end; begin += most) {
            const std::size_t count = (std::min)(most, end - begin);
            read(chunk.data(), count * Width * sizeof(T), "a block");
            if (order != std::endian::native) swap_bytes<sizeof(T)>(chunk.data(), count * Width);
            for (std::size_t i = 0; i < count; ++i) take(begin + i, chunk.data() + i * Width);
        }
    }

private:
    /// A stream drops its own buffer at each seek, and Gadget's blocks take many.
    static constexpr std::uint64_t window_bytes = chunk_bytes / 2;

    void read_directly(void* bytes, std::size_t count) {
        if (!in_.seekg(static_cast<std::streamoff>(offset_)) ||
            !in_.read(static_cast<char*>(bytes), static_cast<std::streamsize>(count)))
            fail("cannot read ", name_, ": ",
                 in_.eof() ? "it became shorter" : last_system_error());
    }

    std::string window_;
    std::uint64_t window_start_ = 0;
    std::string name_;
    std::ifstream in_;
    std::uint64_t size_ = 0;
    std::uint64_t offset_ = 0;
};

class BinaryWriter {
public:
    BinaryWriter(const std::filesystem::path& path, std::endian order)
        : file(path), order_(order) {}

    FileReplacement file;

    template <Stored T>
    void number(T value) {
        std::array<char, sizeof value> bytes{};
        encode(bytes.data(), value, order_);
        file.write({bytes.data(), bytes.size()});
    }

    /// Leaves the values in the file's byte order.
    template <Stored T>
    void numbers(T* values, std::size_t count) {
        if (order_ != std::endian::native) swap_bytes<sizeof(T)>(values, count);
        file.write({reinterpret_cast<const char*>(values), count * sizeof(T)});
    }

private:
    std::endian order_;
};

} // namespace virial::detail
