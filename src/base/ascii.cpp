#include "base/ascii.hpp"

namespace cistern {

bool is_ascii(const Type& type, std::span<const std::byte> bytes) {
    if (type.kind() == Type::Kind::string) {
        return std::ranges::all_of(bytes, [](std::byte byte) { return byte < std::byte{0x80}; });
    }
    if (type.kind() == Type::Kind::array) {
        return is_ascii(type.element(), bytes);
    }
    for (const Field& field : type.fields()) {
        for (std::size_t at = field.offset_bytes; at < bytes.size(); at += type.size()) {
            if (!is_ascii(field.type, bytes.subspan(at, field.type.size()))) {
                return false;
            }
        }
    }
    return true;
}

}  // namespace cistern
