#include "format/journal/superblock.hpp"

#include "format/checksum.hpp"
#include "format/signature.hpp"

#include <algorithm>
#include <array>

namespace cistern::journal {
namespace {

using format::file_signature;

constexpr std::uint8_t bar_bit = 0x80;
constexpr std::uint8_t last_version = 3;
constexpr std::uint64_t least_user_block_bytes = 512;

/// Has all that we read of any version, with addresses of up to 8 bytes.
using Head = std::array<std::byte, 64>;

std::uint64_t number_in(const Head& head, std::size_t offset, std::size_t size) {
    std::uint64_t number = 0;
    for (std::size_t place = 0; place < size; ++place) {
        number |= std::to_integer<std::uint64_t>(head.at(offset + place)) << (8 * place);
    }
    return number;
}

Superblock parse(const Head& head, std::uint64_t address) {
    const auto stated = std::to_integer<std::uint8_t>(head[file_signature.size()]);
    Superblock found{address, address + file_signature.size(),
                     static_cast<std::uint8_t>(stated & ~bar_bit)};
    found.is_barred = (stated & bar_bit) != 0 && found.version <= last_version;
    const bool is_old = found.version < 2;
    const std::size_t address_bytes = number_in(head, is_old ? 13 : 9, 1);
    if (found.is_barred || found.version > last_version || address_bytes > 8) {
        return found;
    }
    // The base address is the first of four, and the end the third.
    const std::size_t addresses = is_old ? 24 + 4 * std::size_t{found.version} : 12;
    const std::size_t checked = addresses + 4 * address_bytes;
    if (!is_old &&
        number_in(head, checked, 4) != format::checksum(std::span(head).first(checked))) {
        return found;
    }
    // HDF5 before 1.8 left bits 0 and 1 set in the files that it closed.
    const std::uint64_t flags = number_in(head, is_old ? 20 : 11, 1);
    found.is_open_for_writing = (flags & 3) == 1;
    found.end = address + number_in(head, addresses + 2 * address_bytes, address_bytes) -
                number_in(head, addresses, address_bytes);
    return found;
}

}  // namespace

std::optional<Superblock> find_superblock(const sys::File& file) {
    for (std::uint64_t address = 0;; address = std::max(2 * address, least_user_block_bytes)) {
        Head head{};
        if (file.read_some(address, head) <= file_signature.size()) {
            return std::nullopt;
        }
        if (std::ranges::equal(std::span(head).first(file_signature.size()),
                               std::as_bytes(std::span(file_signature)))) {
            return parse(head, address);
        }
    }
}

void set_barred(const sys::File& file, const Superblock& superblock, bool is_barred) {
    const std::array stated{static_cast<std::byte>(superblock.version | (is_barred ? bar_bit : 0))};
    file.write(superblock.version_address, stated);
}

}  // namespace cistern::journal
