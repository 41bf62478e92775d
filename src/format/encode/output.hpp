/// \file
/// Building HDF5's structures field by field, and handing them on in pieces.
#pragma once

#include "format/encode/encode.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace cistern::format {

/// Stores the lowest `width` bytes of a number, least significant first.
inline void store(std::byte* field, std::uint64_t value, std::size_t width) noexcept {
    if constexpr (std::endian::native == std::endian::little) {
        std::memcpy(field, &value, width);
    } else {
        for (std::size_t i = 0; i < width; ++i, value >>= 8U) {
            field[i] = static_cast<std::byte>(value);
        }
    }
}

/// The width of a field whose values go up to `most`.
[[nodiscard]] constexpr std::size_t width_for(std::uint64_t most) noexcept {
    return (static_cast<std::size_t>(std::bit_width(most | 1U)) + 7) / 8;
}

[[nodiscard]] inline std::span<const std::byte> bytes_of(std::string_view text) noexcept {
    return std::as_bytes(std::span(text));
}

/// A buffer to which fields are appended. Addresses and lengths have 8 bytes in our files.
class Bytes {
public:
    [[nodiscard]] std::size_t size() const noexcept { return size_; }
    /// From `start` to the end; valid until something is appended.
    [[nodiscard]] std::span<const std::byte> from(std::size_t start) const noexcept {
        return {storage_.get() + start, size_ - start};
    }
    void clear() noexcept { size_ = 0; }
    /// Moves to a larger buffer, with room for `count` more bytes.
    void reserve(std::size_t count);

    /// Appends `count` bytes for the caller to set.
    [[nodiscard, gnu::always_inline]] std::byte* extend(std::size_t count) {
        if (count > capacity_ - size_) {
            reserve(count);
        }
        size_ += count;
        return storage_.get() + (size_ - count);
    }

    [[gnu::always_inline]] void number(std::uint64_t value, std::size_t width) {
        store(extend(width), value, width);
    }
    [[gnu::always_inline]] void u8(std::uint64_t value) { number(value, 1); }
    [[gnu::always_inline]] void u16(std::uint64_t value) { number(value, 2); }
    [[gnu::always_inline]] void u32(std::uint64_t value) { number(value, 4); }
    [[gnu::always_inline]] void u64(std::uint64_t value) { number(value, 8); }
    void zeros(std::size_t count) { std::fill_n(extend(count), count, std::byte{0}); }
    void append(std::span<const std::byte> bytes) {
        std::copy(bytes.begin(), bytes.end(), extend(bytes.size()));
    }
    void text(std::string_view text) { append(bytes_of(text)); }
    /// The text and a zero byte.
    void c_string(std::string_view string) {
        text(string);
        u8(0);
    }

    /// Sets a field that was appended before its value was known.
    void patch(std::size_t position, std::uint64_t value, std::size_t width) noexcept {
        store(storage_.get() + position, value, width);
    }

    /// Appends the checksum of the bytes from `start` on.
    void checksum_from(std::size_t start);

private:
    /// Not a vector, which would clear the bytes and so touch pages that are never used.
    std::unique_ptr<std::byte[]> storage_;  // NOLINT(*-avoid-c-arrays)
    std::size_t capacity_ = 0;
    std::size_t size_ = 0;
};

/// The part of the metadata that the sink has not had yet.
class Output : public Bytes {
public:
    /// Without a sink, the bytes are only counted.
    Output(std::uint64_t address, const Sink* sink);

    /// Where the next byte will lie in the file.
    [[nodiscard]] std::uint64_t address() const noexcept { return start_ + size(); }
    [[nodiscard]] bool only_counts() const noexcept { return sink_ == nullptr; }

    /// Starts a structure with its signature, and returns its position in the buffer. Earlier
    /// structures may go to the sink, which ends the validity of their positions.
    std::size_t begin(std::string_view signature);

    /// Hands on bytes that may be many, without copying them.
    void pass(std::span<const std::byte> bytes);

    /// In place of appending that many bytes, if they are only counted.
    void skip(std::uint64_t count) noexcept { start_ += count; }

    /// Hands the buffer to the sink.
    void flush();

private:
    std::uint64_t start_;  ///< The address of the buffer's first byte.
    const Sink* sink_;
};

}  // namespace cistern::format
