#pragma once

#include <virial/io/binary.hpp>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace virial::detail {

/// XXH64, by its specification.
inline std::uint64_t checksum(std::string_view bytes, std::uint64_t seed) {
    using Word = std::uint64_t;
    constexpr Word p1 = 0x9e3779b185ebca87;
    constexpr Word p2 = 0xc2b2ae3d27d4eb4f;
    constexpr Word p3 = 0x165667b19e3779f9;
    constexpr Word p4 = 0x85ebca77c2b2ae63;
    constexpr Word p5 = 0x27d4eb2f165667c5;
    const Word length = bytes.size();
    const auto take = [&]<Stored T>(T /*type*/) -> Word {
        const T value = decode<T>(&bytes[0], std::endian::little);
        bytes.remove_prefix(sizeof value);
        return value;
    };
    const auto mix = [](Word sum, Word word) { return std::rotl(sum + word * p2, 31) * p1; };

    Word hash = seed + p5;
    if (length >= 32) {
        std::array<Word, 4> lanes{seed + p1 + p2, seed + p2, seed, seed - p1};
        while (bytes.size() >= 32) {
            VIRIAL_UNROLL
            for (Word& lane : lanes) lane = opaque(mix(lane, take(Word{})));
        }
        hash = std::rotl(lanes[0], 1) + std::rotl(lanes[1], 7) + std::rotl(lanes[2], 12) +
               std::rotl(lanes[3], 18);
        for (const Word lane : lanes) hash = (hash ^ mix(0, lane)) * p1 + p4;
    }
    hash += length;
    while (bytes.size() >= 8) hash = std::rotl(hash ^ mix(0, take(Word{})), 27) * p1 + p4;
    if (bytes.size() >= 4) hash = std::rotl(hash ^ take(std::uint32_t{}) * p1, 23) * p2 + p3;
    while (!bytes.empty()) hash = std::rotl(hash ^ take(std::uint8_t{}) * p5, 11) * p1;
    hash = (hash ^ hash >> 33) * p2;
    hash = (hash ^ hash >> 29) * p3;
    return hash ^ hash >> 32;
}

} // namespace virial::detail
