#include "format/journal/words.hpp"

#include <libdeflate.h>

namespace cistern::journal {
namespace {

std::uint64_t checksum_of(std::span<const std::byte> bytes, std::uint64_t salt) noexcept {
    return salt ^ libdeflate_crc32(0, bytes.data(), bytes.size());
}

}  // namespace

void append_words(std::vector<std::byte>& bytes, std::initializer_list<std::uint64_t> words) {
    for (const std::uint64_t word : words) {
        for (std::size_t index = 0; index < word_bytes; ++index) {
            bytes.push_back(static_cast<std::byte>(word >> (8 * index)));
        }
    }
}

std::uint64_t word_at(std::span<const std::byte> bytes, std::size_t index) noexcept {
    std::uint64_t word = 0;
    for (std::size_t place = 0; place < word_bytes; ++place) {
        word |= std::to_integer<std::uint64_t>(bytes[index * word_bytes + place]) << (8 * place);
    }
    return word;
}

void append_checksum(std::vector<std::byte>& bytes, std::size_t first, std::uint64_t salt) {
    append_words(bytes, {checksum_of(std::span(bytes).subspan(first), salt)});
}

bool has_valid_checksum(std::span<const std::byte> bytes, std::uint64_t salt) noexcept {
    return word_at(bytes.last(word_bytes), 0) ==
           checksum_of(bytes.first(bytes.size() - word_bytes), salt);
}

}  // namespace cistern::journal
