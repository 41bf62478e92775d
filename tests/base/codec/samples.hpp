/// \file
/// Seeded chunks that take the codecs' different paths.
#pragma once

#include <cistern/options.hpp>

#include <array>
#include <cmath>
#include <cstring>
#include <random>
#include <vector>

namespace test {

using Bytes = std::vector<std::byte>;

inline constexpr std::array compressions{
    cistern::Compression::gzip(1), cistern::Compression::gzip(2), cistern::Compression::gzip(9),
    cistern::Compression::zstd(1), cistern::Compression::zstd(9), cistern::Compression::lz4()};

inline Bytes noise(std::size_t size, unsigned seed = 1) {
    std::mt19937 random(seed);
    Bytes bytes(size);
    for (std::byte& byte : bytes) {
        byte = static_cast<std::byte>(random());
    }
    return bytes;
}

/// Smooth floats whose low bytes are noise.
inline Bytes field(std::size_t size) {
    std::mt19937 random(2);
    Bytes bytes(size);
    for (std::size_t i = 0; i + sizeof(float) <= size; i += sizeof(float)) {
        const float value = 10 + std::sin(static_cast<float>(i) / 900) +
                            static_cast<float>(random() % 4096) / 0x1p22F;
        std::memcpy(&bytes[i], &value, sizeof value);
    }
    return bytes;
}

/// Noise that repeats, so that only matches can compress it.
inline Bytes repeated(std::size_t size, std::size_t period) {
    Bytes bytes = noise(size);
    for (std::size_t i = period; i < size; ++i) {
        bytes[i] = bytes[i - period];
    }
    return bytes;
}

inline std::vector<Bytes> samples(std::size_t size) {
    Bytes half_empty = noise(size / 2);
    half_empty.resize(size);
    return {Bytes(size), Bytes(size, std::byte{0xff}), noise(size),
            field(size), repeated(size, 4096),         half_empty};
}

}  // namespace test
