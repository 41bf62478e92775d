/// \file
/// Reading from the page cache at full speed.
///
/// On AMD processors the kernel's copy is three times as slow if its destination lies 1 to 31 bytes
/// after its source, modulo the page size. That is no rare case: `malloc` starts a large array 16
/// bytes into a page, and files often have data at the start of one.
#pragma once

#include "base/scratch.hpp"
#include "base/sys/file.hpp"

namespace cistern::sys {

/// Whether reading from `address` to `to` is such a slow copy on this machine.
[[nodiscard]] bool is_slow_copy(std::uint64_t address, const std::byte* to) noexcept;

/// Room in `scratch` into which `size` bytes from `address` read fast. Asking again gives the same.
[[nodiscard]] std::span<std::byte> room_for(Scratch& scratch, std::uint64_t address,
                                            std::size_t size);

/// As `file.read`, for a destination that the caller has chosen.
void fetch(const File& file, std::uint64_t address, std::span<iovec> pieces);

}  // namespace cistern::sys
