#include "format/decode/dataset.hpp"

namespace cistern::format::decode {
namespace {

Fill read_fill(const Object& object, std::size_t element_bytes) {
    constexpr unsigned never = 1;
    const bool is_old = !object.has(Message::fill_value);
    const std::optional<Piece> body =
        object.find(is_old ? Message::old_fill_value : Message::fill_value);
    Fill fill;
    if (!body) {
        return fill;
    }
    Cursor in = object.cursor("fill value of the dataset", *body);
    bool has_value = true;
    if (!is_old && in.version(1, 3) == 3) {
        const unsigned flags = in.u8();
        fill.is_never_written = (flags >> 2U & 0x03U) == never;
        has_value = (flags & 0x20U) != 0;
    } else if (!is_old) {
        in.skip(1);  // When storage is allocated.
        fill.is_never_written = in.u8() == never;
        has_value = in.u8() != 0;
    }
    const std::uint64_t size = has_value ? in.limit(4) : 0;
    if (size > 0 && size != unlimited) {  // A size of -1 marks an undefined value.
        in.require(size == element_bytes, "has another size than an element");
        fill.element = body->with(in.take(size));
    }
    return fill;
}

Piece required_body(const Object& object, Message type, const char* problem) {
    std::optional<Piece> body = object.find(type);
    Structure{"object", object.address()}.require(body.has_value(), problem);
    return std::move(*body);
}

}  // namespace

Datatype datatype_of(const Object& object) {
    const Piece body = required_body(object, Message::datatype, "has no type");
    return read_datatype(object.cursor("type of the object", body));
}

Dataset read_dataset(const Object& object) {
    const Piece space = required_body(object, Message::dataspace, "has no dataspace");
    const Cursor in = object.cursor("dataspace of the dataset", space);
    Dataset dataset{datatype_of(object), read_dataspace(in)};
    const std::uint64_t bytes = in.product(dataset.space.elements, dataset.type.size);
    dataset.layout = read_layout(object, dataset.space, dataset.type.size);
    if (bytes > limits::dataset_bytes) {
        in.unsupported("a size above 2^62 bytes:", bytes);
    }
    if (const std::optional<Piece> filters = object.find(Message::filter_pipeline)) {
        dataset.filters = read_filters(object.cursor("filter pipeline of the dataset", *filters));
    }
    dataset.fill = read_fill(object, dataset.type.size);
    return dataset;
}

}  // namespace cistern::format::decode
