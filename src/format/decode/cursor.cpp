#include "format/decode/cursor.hpp"

#include "base/message.hpp"
#include "format/checksum.hpp"

#include <cistern/error.hpp>

#include <algorithm>

namespace cistern::format::decode {
namespace {

std::string in_words(const Structure& structure) {
    return structure.address == no_address
               ? concat("the ", structure.name)
               : concat("the ", structure.name, " at address ", structure.address);
}

}  // namespace

void Structure::damaged(std::string_view problem) const {
    throw FormatError(concat("the file is damaged: ", in_words(*this), ' ', problem));
}

void Structure::unsupported(std::string_view field, std::uint64_t value) const {
    throw UnsupportedError(
        concat(in_words(*this), " has ", field, ' ', value, ", which this release cannot read"));
}

bool has_right_checksum(ByteSpan bytes) noexcept {
    return bytes.size() >= checksum_bytes && checksum(bytes.first(bytes.size() - checksum_bytes)) ==
                                                 number_in(bytes.last(checksum_bytes));
}

bool has_checksum_of_version(ByteSpan bytes, std::size_t position, unsigned version) {
    std::vector<std::byte> changed(bytes.begin(), bytes.end());
    changed.at(position) = static_cast<std::byte>(version);
    return has_right_checksum(changed);
}

void check_structure(const Structure& structure, ByteSpan bytes, std::string_view signature,
                     unsigned version) {
    Cursor in(structure, bytes, {});
    in.signature(signature);
    const unsigned found = in.u8();
    if (found > version && !has_checksum_of_version(bytes, signature.size(), version)) {
        in.unsupported("version", found);
    }
    in.require(found == version && has_right_checksum(bytes), "has a wrong checksum");
}

Shape Cursor::shape(std::size_t axes, std::size_t width) {
    require(axes <= Shape::max_axes, "has too many axes");
    Shape numbers = Shape::filled(axes, 0);
    for (std::uint64_t& value : numbers) {
        value = number(width);
    }
    return numbers;
}

std::string_view Cursor::c_string() {
    const std::string_view text = text_before_zero(rest_);
    skip(text.size() + 1);
    return text;
}

unsigned Cursor::version(unsigned first, unsigned last, std::size_t width) {
    const std::uint64_t found = number(width);
    require(found >= first, "has a version that does not exist");
    if (found > last) {
        unsupported("version", found);
    }
    return static_cast<unsigned>(found);
}

std::uint64_t Cursor::wide_number(std::size_t width) {
    const ByteSpan field = take(width);
    const std::uint64_t value = number_in(field.first(8));
    const auto extends_value = [&](std::byte high) {
        return high == std::byte{0} || (high == std::byte{0xff} && value == unlimited);
    };
    require(std::ranges::all_of(field.subspan(8), extends_value), "has a number beyond 64 bits");
    return value;
}

}  // namespace cistern::format::decode
