#include "format/decode/attribute.hpp"

#include "format/decode/dense_storage.hpp"
#include "format/decode/shared_message.hpp"

#include <algorithm>

namespace cistern::format::decode {

Attribute::Attribute(const Object& object, Piece body, std::optional<std::uint32_t> creation_order)
    : file_(&object.file()),
      structure_{"attribute of the object", object.address()},
      body_(std::move(body)),
      order_(creation_order) {
    Cursor in = file_->cursor(structure_, body_.bytes);
    const unsigned version = in.version(1, 3);
    const unsigned flags = in.u8();
    flags_ = version == 1 ? 0 : flags;
    const std::size_t name_bytes = in.u16();
    const std::size_t type_bytes = in.u16();
    const std::size_t space_bytes = in.u16();
    in.skip(version == 3 ? 1 : 0);  // The name's character set.
    const auto part = [&](std::size_t size) {
        const ByteSpan bytes = in.take(size);
        if (version == 1) {
            in.skip_padding(size);
        }
        return bytes;
    };
    name_ = text_before_zero(part(name_bytes));
    type_ = part(type_bytes);
    space_ = part(space_bytes);
    elements_ = in.rest();
}

Attribute::Contents Attribute::contents() const {
    const auto read_part = [&](ByteSpan bytes, unsigned shared_flag, Message type, auto read) {
        const Cursor in = file_->cursor(structure_, bytes);
        return (flags_ & shared_flag) == 0
                   ? read(in)
                   : read(file_->cursor(structure_, shared_body(*file_, type, in).bytes));
    };
    Contents contents{read_part(type_, 0x01, Message::datatype, read_datatype),
                      read_part(space_, 0x02, Message::dataspace, read_dataspace),
                      {}};
    Cursor in = file_->cursor(structure_, elements_);
    contents.elements =
        body_.with(in.take(in.product(contents.space.elements, contents.type.size)));
    return contents;
}

std::vector<Attribute> attributes_of(const Object& object) {
    std::vector<Attribute> attributes;
    const auto add = [&](const Piece& body, std::optional<std::uint32_t> order) {
        attributes.emplace_back(object, body, order);
    };
    if (const auto dense = DenseStorage::of(object, Message::attribute)) {
        dense->for_each(add);
    } else {
        attributes.reserve(static_cast<std::size_t>(
            std::ranges::count(object.messages(), Message::attribute, &HeaderMessage::type)));
        Budget budget(object.file());  // Shared ones could all be the same.
        for (const HeaderMessage& entry : object.messages()) {
            if (entry.type == Message::attribute) {
                const Piece body = object.body(entry);
                budget.spend({"object header", object.address()}, body.bytes.size());
                add(body, entry.creation_order);
            }
        }
    }
    std::ranges::sort(attributes, {}, &Attribute::name);
    return attributes;
}

std::optional<Attribute> find_attribute(const Object& object, std::string_view name) {
    std::optional<Attribute> found;
    const auto compare = [&](Piece body, std::optional<std::uint32_t> order) {
        if (Attribute attribute(object, std::move(body), order); attribute.name() == name) {
            found = std::move(attribute);
        }
    };
    if (const auto dense = DenseStorage::of(object, Message::attribute)) {
        dense->for_each_like(name, std::cref(compare));
        return found;
    }
    for (const HeaderMessage& entry : object.messages()) {
        if (!found && entry.type == Message::attribute) {
            compare(object.body(entry), entry.creation_order);
        }
    }
    return found;
}

}  // namespace cistern::format::decode
