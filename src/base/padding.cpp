/// \file
/// The bytes of an element that hold no value.

#include "base/type_node.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

namespace cistern {
namespace {

constexpr bool has_x87 = std::numeric_limits<long double>::digits == 64;
constexpr std::size_t x87_bytes = 10;

/// Appends a range that does not start before the last one's end, and joins the two if they touch.
void append(std::vector<ByteRange>& ranges, std::size_t offset, std::size_t size) {
    if (!ranges.empty() && ranges.back().offset + ranges.back().size == offset) {
        ranges.back().size += size;
    } else if (size > 0) {
        ranges.push_back({offset, size});
    }
}

void append_shifted(std::vector<ByteRange>& ranges, const std::vector<ByteRange>& inner,
                    std::size_t shift) {
    for (const ByteRange& range : inner) {
        append(ranges, shift + range.offset, range.size);
    }
}

std::vector<ByteRange> padding_of_elements(const Type& type) {
    const std::vector<ByteRange> inner = padding_of(type.element());
    std::vector<ByteRange> ranges;
    for (std::size_t at = 0; !inner.empty() && at < type.size(); at += type.element().size()) {
        append_shifted(ranges, inner, at);
    }
    return ranges;
}

std::vector<ByteRange> padding_of_fields(const Type& type) {
    std::vector<Field> fields = type.fields();
    std::ranges::sort(fields, {}, &Field::offset_bytes);
    std::vector<ByteRange> ranges;
    std::size_t end = 0;
    for (const Field& member : fields) {
        append(ranges, end, member.offset_bytes - end);
        append_shifted(ranges, padding_of(member.type), member.offset_bytes);
        end = member.offset_bytes + member.type.size();
    }
    append(ranges, end, type.size() - end);
    return ranges;
}

}  // namespace

std::vector<ByteRange> padding_of(const Type& type) {
    if (type.kind() == Type::Kind::compound) {
        return padding_of_fields(type);
    }
    if (type.kind() == Type::Kind::array || type.kind() == Type::Kind::complex) {
        return padding_of_elements(type);
    }
    if (has_x87 && type.kind() == Type::Kind::floating_point && type.size() > x87_bytes) {
        return {{x87_bytes, type.size() - x87_bytes}};
    }
    return {};
}

void clear_padding(const std::vector<ByteRange>& padding, std::size_t element_bytes,
                   std::byte* elements, std::size_t count) {
    for (std::size_t index = 0; !padding.empty() && index < count; ++index) {
        for (const ByteRange& range : padding) {
            std::memset(elements + index * element_bytes + range.offset, 0, range.size);
        }
    }
}

}  // namespace cistern
