/// \file
/// Reading a structure field by field without passing its end, and saying what is wrong with it.
#pragma once

#include "format/dataset.hpp"
#include "format/decode/source.hpp"

#include <bit>
#include <cstring>
#include <string_view>

namespace cistern::format::decode {

/// An extent, a count or a size without a limit.
inline constexpr std::uint64_t unlimited = ~std::uint64_t{0};

inline constexpr std::size_t signature_bytes = 4;
inline constexpr std::size_t checksum_bytes = 4;

/// The specification's "Size of Offsets" and "Size of Lengths".
struct Widths {
    std::size_t address = 8;
    std::size_t length = 8;
};

/// A structure in the file, as errors name it. A message has the address of what holds it.
struct Structure {
    const char* name;
    std::uint64_t address;

    /// \throws FormatError. `problem` goes on from the name: "has a wrong checksum".
    [[noreturn]] void damaged(std::string_view problem) const;
    /// \throws UnsupportedError: the structure has this `value` for a `field`, such as "version".
    [[noreturn]] void unsupported(std::string_view field, std::uint64_t value) const;

    void require(bool holds, const char* problem) const {
        if (!holds) {
            damaged(problem);
        }
    }

    /// Arithmetic on numbers from the file. An overflow is damage.
    [[nodiscard]] std::uint64_t product(std::uint64_t left, std::uint64_t right) const {
        require(!__builtin_mul_overflow(left, right, &left), "has a size beyond 64 bits");
        return left;
    }
    [[nodiscard]] std::uint64_t sum(std::uint64_t left, std::uint64_t right) const {
        require(!__builtin_add_overflow(left, right, &left), "has a size beyond 64 bits");
        return left;
    }
};

/// The number in at most 8 bytes, least significant first.
[[nodiscard]] inline std::uint64_t number_in(ByteSpan field) noexcept {
    std::uint64_t value = 0;
    if (std::endian::native == std::endian::little && field.size() == sizeof(value)) {
        std::memcpy(&value, field.data(), sizeof(value));
        return value;
    }
    for (std::size_t i = field.size(); i-- > 0;) {
        value = value << 8U | static_cast<std::uint64_t>(field[i]);
    }
    return value;
}

[[nodiscard]] inline std::string_view text_in(ByteSpan bytes) noexcept {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// The text before the first zero byte, if there is one.
[[nodiscard]] inline std::string_view text_before_zero(ByteSpan bytes) noexcept {
    const std::string_view text = text_in(bytes);
    return text.substr(0, text.find('\0'));
}

/// How many units it takes to hold `count`.
[[nodiscard]] constexpr std::uint64_t units_for(std::uint64_t count, std::uint64_t unit) noexcept {
    return count / unit + (count % unit != 0 ? 1 : 0);
}

/// \pre `value > 0`
[[nodiscard]] constexpr std::size_t floor_log2(std::uint64_t value) noexcept {
    return static_cast<std::size_t>(std::bit_width(value)) - 1;
}

/// Whether the bytes end with the checksum of those before it.
[[nodiscard]] bool has_right_checksum(ByteSpan bytes) noexcept;

/// Whether they would, with `version` at `position`. That tells a damaged version from a new one.
[[nodiscard]] bool has_checksum_of_version(ByteSpan bytes, std::size_t position, unsigned version);

/// Checks a structure that starts with a signature and a version, and ends with a checksum.
void check_structure(const Structure& structure, ByteSpan bytes, std::string_view signature,
                     unsigned version);

/// Each member takes the next field. \throws FormatError if the bytes end before it does.
class Cursor : public Structure {
public:
    Cursor(const Structure& structure, ByteSpan bytes, Widths widths) noexcept
        : Structure(structure), rest_(bytes), widths_(widths) {}

    [[nodiscard]] ByteSpan rest() const noexcept { return rest_; }
    [[nodiscard]] const Widths& widths() const noexcept { return widths_; }

    [[nodiscard]] ByteSpan take(std::uint64_t count) {
        require(count <= rest_.size(), "ends too early");
        const ByteSpan field = rest_.first(count);
        rest_ = rest_.subspan(count);
        return field;
    }
    void skip(std::uint64_t count) { (void)take(count); }
    /// The bytes that bring a field of `size` to a multiple of 8.
    void skip_padding(std::uint64_t size) { skip((8 - size % 8) % 8); }

    [[nodiscard]] std::uint64_t number(std::size_t width) {
        return width <= 8 ? number_in(take(width)) : wide_number(width);
    }
    [[nodiscard]] std::uint8_t u8() { return static_cast<std::uint8_t>(number(1)); }
    [[nodiscard]] std::uint16_t u16() { return static_cast<std::uint16_t>(number(2)); }
    [[nodiscard]] std::uint32_t u32() { return static_cast<std::uint32_t>(number(4)); }
    [[nodiscard]] std::uint64_t length() { return number(widths_.length); }

    /// A field with all bits set gives `unlimited`, whatever its width.
    [[nodiscard]] std::uint64_t limit(std::size_t width) {
        const std::uint64_t value = number(width);
        return width < 8 && value + 1 == std::uint64_t{1} << 8 * width ? unlimited : value;
    }
    /// The address of another structure, or `no_address`.
    [[nodiscard]] std::uint64_t pointer() { return limit(widths_.address); }

    /// One number for each axis.
    [[nodiscard]] Shape shape(std::size_t axes, std::size_t width);
    /// Text, and the zero byte that ends it.
    [[nodiscard]] std::string_view c_string();

    void signature(std::string_view expected) {
        require(text_in(take(expected.size())) == expected, "has a wrong signature");
    }
    /// A version below `first` has never existed, so it is damage. One above `last` is unsupported.
    unsigned version(unsigned first, unsigned last, std::size_t width = 1);

private:
    [[nodiscard]] std::uint64_t wide_number(std::size_t width);

    ByteSpan rest_;
    Widths widths_;
};

}  // namespace cistern::format::decode
