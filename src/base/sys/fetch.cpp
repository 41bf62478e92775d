#include "base/sys/fetch.hpp"

#include "base/limits.hpp"
#include "base/sys/pieces.hpp"

#include <algorithm>
#include <cstring>

namespace cistern::sys {
namespace {

constexpr std::size_t memory_page_bytes = 4 * KiB;
constexpr std::size_t good_distance = memory_page_bytes / 2;

std::size_t distance(std::uint64_t address, const std::byte* to) noexcept {
    return (reinterpret_cast<std::uintptr_t>(to) - address) % memory_page_bytes;
}

}  // namespace

bool is_slow_copy([[maybe_unused]] std::uint64_t address,
                  [[maybe_unused]] const std::byte* to) noexcept {
#ifdef __x86_64__
    return distance(address, to) > 0 && distance(address, to) < 32 && __builtin_cpu_is("amd");
#else
    return false;
#endif
}

std::span<std::byte> room_for(Scratch& scratch, std::uint64_t address, std::size_t size) {
    const std::span<std::byte> room = scratch.get(size + memory_page_bytes);
    return room.subspan((good_distance - distance(address, room.data())) % memory_page_bytes, size);
}

void fetch(const File& file, std::uint64_t address, std::span<iovec> pieces) {
    if (pieces.size() != 1) {
        return file.read(address, pieces);
    }
    std::span<std::byte> bytes = bytes_in(pieces[0]);
    // Each piece is read to a place further on, and moved back while it is in the cache.
    constexpr std::size_t piece_bytes = 128 * KiB;
    while (bytes.size() > 2 * memory_page_bytes && is_slow_copy(address, bytes.data())) {
        const std::size_t size = std::min(piece_bytes, bytes.size() - good_distance);
        file.read(address, bytes.subspan(good_distance, size));
        std::memmove(bytes.data(), bytes.data() + good_distance, size);
        address += size;
        bytes = bytes.subspan(size);
    }
    file.read(address, bytes);
}

}  // namespace cistern::sys
