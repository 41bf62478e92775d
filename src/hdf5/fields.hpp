/// \file
/// Decoding the numbers in HDF5's metadata.
#pragma once

#include "hdf5/image.hpp"

#include <cistern/error.hpp>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace cistern::h5 {

/// Takes little-endian fields off the front of some bytes. \throws FormatError past their end.
class Fields {
public:
    explicit Fields(std::span<const std::byte> bytes) noexcept : rest_(bytes) {}

    [[nodiscard]] std::span<const std::byte> rest() const noexcept { return rest_; }

    std::span<const std::byte> take(std::uint64_t count) {
        if (count > rest_.size()) {
            throw FormatError("the file is damaged: a piece of metadata ends too soon");
        }
        return std::exchange(rest_, rest_.subspan(count)).first(count);
    }

    /// Of at most 8 bytes.
    std::uint64_t number(std::size_t bytes) {
        std::uint64_t value = 0;
        std::memcpy(&value, take(bytes).data(), bytes);
        return std::endian::native == std::endian::little ? value : __builtin_bswap64(value);
    }

    /// Takes the signature, if that is what comes next.
    bool skip(std::string_view signature) {
        const bool is_next = rest_.size() >= signature.size() &&
                             std::memcmp(rest_.data(), signature.data(), signature.size()) == 0;
        take(is_next ? signature.size() : 0);
        return is_next;
    }

private:
    std::span<const std::byte> rest_;
};

/// `size` bytes of the image, or as many as it has from `address` on.
[[nodiscard]] inline std::vector<std::byte> bytes_at(const Image& image, std::uint64_t address,
                                                     std::uint64_t size) {
    std::vector<std::byte> bytes(std::min(size, image.size() - std::min(address, image.size())));
    if (!bytes.empty()) {
        image.read(address, bytes);
    }
    return bytes;
}

}  // namespace cistern::h5
