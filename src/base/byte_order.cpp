#include "base/byte_order.hpp"

#include "base/type_node.hpp"

#include <cstring>

namespace cistern {
namespace {

using Kind = Type::Kind;

std::uint8_t reversed(std::uint8_t word) { return word; }
std::uint16_t reversed(std::uint16_t word) { return __builtin_bswap16(word); }
std::uint32_t reversed(std::uint32_t word) { return __builtin_bswap32(word); }
std::uint64_t reversed(std::uint64_t word) { return __builtin_bswap64(word); }

/// Calls `work` with the unsigned integer of this size. Returns whether there is one.
template <class Work>
bool with_word(std::size_t bytes, const Work& work) {
    const auto is = [&](auto word) {
        if (bytes == sizeof word) {
            work(word);
        }
        return bytes == sizeof word;
    };
    return is(std::uint8_t{}) || is(std::uint16_t{}) || is(std::uint32_t{}) || is(std::uint64_t{});
}

/// `row` is a copy, since the stores might alias the original.
template <class From, class Change>
void transform(Row row, const Change& change) {
    for (std::size_t index = 0; index < row.count; ++index) {
        From value;
        std::memcpy(&value, row.from + index * row.from_stride_bytes, sizeof value);
        const auto result = change(value);
        std::memcpy(row.to + index * row.to_stride_bytes, &result, sizeof result);
    }
}

Row element_of(const Row& row, std::size_t index) {
    return {row.from + index * row.from_stride_bytes, 0, row.to + index * row.to_stride_bytes, 0,
            1};
}

void reverse(std::size_t bytes, const Row& row) {
    const bool is_word = with_word(bytes, [&]<class Word>(Word) {
        transform<Word>(row, [](Word word) { return reversed(word); });
    });
    for (std::size_t index = 0; !is_word && index < row.count; ++index) {
        const Row one = element_of(row, index);
        std::reverse_copy(one.from, one.from + bytes, one.to);
    }
}

void resize_booleans(std::size_t from_bytes, std::size_t to_bytes, const Row& row) {
    with_word(from_bytes, [&]<class From>(From) {
        with_word(to_bytes, [&]<class To>(To) {
            transform<From>(row, [](From word) { return static_cast<To>(word != 0); });
        });
    });
}

/// One of the two types is the other's native form.
void translate(const Type& from, const Type& to, const Row& row) {
    if (is_native(from) && is_native(to)) {
        for (std::size_t index = 0; index < row.count; ++index) {
            const Row one = element_of(row, index);
            std::memcpy(one.to, one.from, from.size());
        }
    } else if (from.kind() == Kind::boolean) {
        resize_booleans(from.size(), to.size(), row);
    } else if (from.kind() == Kind::compound) {
        for (std::size_t index = 0; index < from.fields().size(); ++index) {
            const Field& member = from.fields()[index];
            translate(member.type, to.fields()[index].type,
                      {row.from + member.offset_bytes, row.from_stride_bytes,
                       row.to + member.offset_bytes, row.to_stride_bytes, row.count});
        }
    } else if (from.kind() == Kind::array || from.kind() == Kind::complex) {
        const std::size_t from_bytes = from.element().size();
        const std::size_t to_bytes = to.element().size();
        for (std::size_t part = 0; part < from.size() / from_bytes; ++part) {
            translate(from.element(), to.element(),
                      {row.from + part * from_bytes, row.from_stride_bytes,
                       row.to + part * to_bytes, row.to_stride_bytes, row.count});
        }
    } else {
        reverse(from.size(), row);
    }
}

}  // namespace

void to_native(const Type& type, const Row& row) { translate(type, native_of(type), row); }

void from_native(const Type& type, const Row& row) { translate(native_of(type), type, row); }

std::vector<std::byte> to_native(const Type& type, std::span<const std::byte> bytes) {
    const std::size_t count = bytes.size() / type.size();
    const std::size_t native_bytes = native_of(type).size();
    std::vector<std::byte> native(count * native_bytes);
    if (count > 0) {
        to_native(type, {bytes.data(), type.size(), native.data(), native_bytes, count});
    }
    return native;
}

}  // namespace cistern
