/// \file
/// The form in which Cistern keeps its own bookkeeping in a file: little-endian 64-bit words under
/// a CRC-32.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <vector>

namespace cistern::journal {

inline constexpr std::size_t word_bytes = 8;

void append_words(std::vector<std::byte>& bytes, std::initializer_list<std::uint64_t> words);

[[nodiscard]] std::uint64_t word_at(std::span<const std::byte> bytes, std::size_t index) noexcept;

/// Appends one word: the checksum of the bytes from `first` on. `salt` ties them to their context,
/// such as their address, so that a copy elsewhere does not pass for them.
void append_checksum(std::vector<std::byte>& bytes, std::size_t first, std::uint64_t salt);

/// Whether the last word is the checksum of all before it. \pre There is such a word.
[[nodiscard]] bool has_valid_checksum(std::span<const std::byte> bytes,
                                      std::uint64_t salt) noexcept;

}  // namespace cistern::journal
