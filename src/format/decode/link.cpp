#include "format/decode/link.hpp"

namespace cistern::format::decode {

Link read_link(const File& file, std::uint64_t group, const Piece& body) {
    constexpr unsigned hard = 0;
    constexpr unsigned soft = 1;
    constexpr unsigned external = 64;  // Those above it are defined by users.
    Cursor in = file.cursor({"link message", group}, body.bytes);
    in.version(1, 1);
    const unsigned flags = in.u8();
    const unsigned type = (flags & 0x08U) != 0 ? in.u8() : hard;
    Link link{.owner = body.owner};
    if ((flags & 0x04U) != 0) {
        link.creation_order = in.number(8);
    }
    in.skip((flags & 0x10U) != 0 ? 1 : 0);  // The name's character set.
    link.name = text_before_zero(in.take(in.number(std::size_t{1} << (flags & 0x03U))));
    in.require(!link.name.empty(), "has no name");

    if (type == hard) {
        link.address = in.pointer();
    } else if (type == soft) {
        link.kind = Link::Kind::soft;
        link.path = text_before_zero(in.take(in.u16()));
    } else if (type == external) {
        link.kind = Link::Kind::external;
        Cursor value = file.cursor(in, in.take(in.u16()));
        value.version(0, 0);
        link.file = value.c_string();
        link.path = value.c_string();
    } else if (type > external) {
        link.kind = Link::Kind::user_defined;
    } else {
        in.unsupported("type", type);
    }
    return link;
}

}  // namespace cistern::format::decode
