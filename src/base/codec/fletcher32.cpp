#include "base/codec/fletcher32.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace cistern::codec {
namespace {

constexpr std::size_t lanes = 32;
constexpr std::size_t row_bytes = 2 * lanes;
constexpr std::size_t rows_per_block = 256;  // Past 360, a lane's second sum could overflow.

/// Modulo 65535, but only 0 gives 0.
std::uint64_t reduce(std::uint64_t sum) { return sum == 0 ? 0 : (sum - 1) % 65535 + 1; }

/// Sums of words in this machine's byte order.
struct Sums {
    std::uint64_t first = 0;
    std::uint64_t second = 0;

    /// Sums each column of words by itself, which compilers vectorise, then weighs the columns.
    void add_rows(const std::byte* bytes, std::size_t rows) {
        std::array<std::uint32_t, lanes> firsts{};
        std::array<std::uint32_t, lanes> seconds{};
        for (std::size_t row = 0; row < rows; ++row, bytes += row_bytes) {
#pragma GCC unroll 1
            for (std::size_t lane = 0; lane < lanes; ++lane) {
                std::uint16_t word = 0;
                std::memcpy(&word, bytes + 2 * lane, 2);
                firsts[lane] += word;
                seconds[lane] += firsts[lane];
            }
        }
        second += first * rows * lanes;
        for (std::size_t lane = 0; lane < lanes; ++lane) {
            first += firsts[lane];
            second += lanes * seconds[lane] - lane * firsts[lane];
        }
        first = reduce(first);
        second = reduce(second);
    }

    /// Adds less than a row.
    void add_rest(Input bytes) {
        std::array<std::uint16_t, lanes> words{};
        std::ranges::copy(bytes, std::as_writable_bytes(std::span(words)).begin());
        for (std::size_t i = 0; 2 * i < bytes.size(); ++i) {
            first += words[i];
            second += first;
        }
    }
};

}  // namespace

std::uint32_t fletcher32(Input bytes) noexcept {
    Sums sums;
    while (bytes.size() >= row_bytes) {
        const std::size_t rows = std::min(bytes.size() / row_bytes, rows_per_block);
        sums.add_rows(bytes.data(), rows);
        bytes = bytes.subspan(rows * row_bytes);
    }
    sums.add_rest(bytes);
    // The words are big-endian, and modulo 65535 swapping two bytes multiplies by 256.
    const std::uint64_t swap = std::endian::native == std::endian::little ? 256 : 1;
    return static_cast<std::uint32_t>(reduce(sums.second * swap) << 16U |
                                      reduce(sums.first * swap));
}

void append_fletcher32(Output stored) noexcept {
    const Output field = stored.last(checksum_bytes);
    put_big_endian(fletcher32(stored.first(stored.size() - checksum_bytes)), field);
    std::ranges::reverse(field);
}

Input verify(Input stored) {
    if (stored.size() >= checksum_bytes) {
        const Input contents = stored.first(stored.size() - checksum_bytes);
        std::array<std::byte, checksum_bytes> field{};
        std::ranges::reverse_copy(stored.last(checksum_bytes), field.begin());
        if (get_big_endian(field) == fletcher32(contents)) {
            return contents;
        }
    }
    throw FormatError("a chunk does not match its Fletcher-32 checksum");
}

}  // namespace cistern::codec
