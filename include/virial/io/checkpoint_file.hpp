#pragma once

// A checkpoint as a row of named, checksummed records. docs/checkpoints.md gives the layout.

#include <virial/core/archive.hpp>
#include <virial/io/allocate.hpp>
#include <virial/io/binary.hpp>
#include <virial/io/checksum.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace virial::detail {

inline constexpr std::string_view checkpoint_magic{"\x89VIRIAL\n"};
inline constexpr std::uint32_t checkpoint_version = 1;

/// What comes before the values of a record.
inline std::string record_head(std::string_view name, Archive::Kind kind, std::uint64_t count) {
    if (name.size() > 255) fail("the name '", name, "' is longer than 255 bytes");
    std::string head{static_cast<char>(name.size())};
    (head += name) += static_cast<char>(kind);
    head.resize(head.size() + sizeof count);
    encode(&head[head.size() - sizeof count], count, std::endian::little);
    return head;
}

/// Turns values from the machine's byte order to the file's, or back.
inline void reorder(void* values, Archive::Kind kind, std::size_t count) {
    if (std::endian::native == std::endian::little) return;
    if (Archive::size_of(kind) == 4) swap_bytes<4>(values, count);
    if (Archive::size_of(kind) == 8) swap_bytes<8>(values, count);
}

class CheckpointWriter final : public Archive {
public:
    explicit CheckpointWriter(const std::filesystem::path& path)
        : Archive(false), name_(path.string()), out_(path, std::endian::little) {
        out_.file.write(checkpoint_magic);
        out_.number(checkpoint_version);
    }

    void commit() { out_.file.commit(true); }
    [[nodiscard]] std::string context() const override { return "cannot write " + name_ + ": "; }

private:
    std::size_t begin(std::string_view name, Kind kind, std::size_t count) override {
        const std::string head = record_head(name, kind, count);
        out_.file.write(head);
        sum_ = checksum(head, sum_);
        kind_ = kind;
        return count_ = count;
    }

    void transfer(void* values) override {
        std::string_view bytes{static_cast<const char*>(values), count_ * size_of(kind_)};
        std::string reordered;
        if (std::endian::native != std::endian::little) {
            reorder((reordered = bytes).data(), kind_, count_);
            bytes = reordered;
        }
        out_.file.write(bytes);
        out_.number(sum_ = checksum(bytes, sum_));
    }

    std::string name_;
    BinaryWriter out_;
    std::uint64_t sum_ = checkpoint_version;
    Kind kind_ = Kind::byte;
    std::size_t count_ = 0;
};

class CheckpointReader final : public Archive {
public:
    explicit CheckpointReader(const std::filesystem::path& path) : Archive(true), in_(path) {
        if (in_.left() < 4 || in_.bytes(4, "the header") != checkpoint_magic.substr(0, 4))
            in_.refuse("this is not a checkpoint");
        if (in_.bytes(4, "the header") != checkpoint_magic.substr(4))
            in_.refuse("the checkpoint is corrupt: its first bytes are wrong");
        if (const auto version = in_.number<std::uint32_t>("the header");
            version != checkpoint_version)
            in_.refuse("the checkpoint is of version ", version,
                       ", but this release reads version ", checkpoint_version);
    }

    void finish() const {
        if (in_.left() > 0)
            in_.refuse("the checkpoint is corrupt: ", in_.left(), " bytes follow its end");
    }
    [[nodiscard]] std::string context() const override { return in_.context(); }

private:
    std::size_t begin(std::string_view name, Kind kind, std::size_t /*count*/) override {
        what_ = join("the record '", name, "'");
        const std::string head = in_.bytes(record_head(name, kind, 0).size(), what_);
        const auto count = decode<std::uint64_t>(&head[head.size() - 8], std::endian::little);
        if (name == "mass" && head.starts_with("\x05ranks"))
            in_.refuse("the checkpoint is of a distributed run; resume it with virial-mpi, whose "
                       "--output gives the bodies, or with mpi::load_checkpoint");
        if (name == "ranks" && head.starts_with("\x04mass"))
            in_.refuse("the checkpoint is not of a distributed run; convert it to a snapshot, and "
                       "start from that");
        if (head != record_head(name, kind, count))
            in_.refuse("the checkpoint is corrupt, or from other policies: ", what_,
                       " is not in its place");
        if (count > in_.left() / size_of(kind))
            in_.refuse("the checkpoint is truncated or corrupt: ", what_, " counts ", count,
                       " values, but ", in_.left(), " bytes are left");
        sum_ = checksum(head, sum_);
        kind_ = kind;
        return count_ = count;
    }

    void expect(void* values) override { expect_filling(values, count_ * size_of(kind_)); }

    void transfer(void* values) override {
        const std::size_t size = count_ * size_of(kind_);
        in_.read(values, size, what_);
        sum_ = checksum({static_cast<const char*>(values), size}, sum_);
        if (in_.number<std::uint64_t>(what_) != sum_)
            in_.refuse("the checkpoint is corrupt: ", what_, " fails its checksum");
        reorder(values, kind_, count_);
    }

    BinaryReader in_;
    std::string what_;
    std::uint64_t sum_ = checkpoint_version;
    Kind kind_ = Kind::byte;
    std::size_t count_ = 0;
};

} // namespace virial::detail
