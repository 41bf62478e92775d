#include "format/decode/elements.hpp"

#include "format/decode/global_heap.hpp"

namespace cistern::format::decode {

Piece variable_length_value(const File& file, const Datatype& type, ByteSpan element) {
    Cursor in = file.cursor({"element of variable length", no_address}, element);
    const std::uint64_t size = in.product(in.u32(), type.base ? type.base->size : 1);
    const GlobalHeapId id = read_heap_id(in);
    if (size == 0 || id.collection == 0) {
        return {};
    }
    Piece value = global_heap_object(file, id);
    in.require(size <= value.bytes.size(), "is longer than its object in the global heap");
    value.bytes = value.bytes.first(size);
    return value;
}

std::optional<std::uint64_t> referenced_object(const File& file, const Datatype& type,
                                               ByteSpan element) {
    using Reference = Datatype::Reference;
    Cursor in = file.cursor({"reference", no_address}, element);
    if (type.reference == Reference::region_1) {
        return std::nullopt;
    }
    if (type.reference != Reference::object_1) {  // Each element says what it refers to.
        const bool is_object = in.u8() == static_cast<unsigned>(Reference::object_2);
        const bool is_external = (in.u8() & 0x01U) != 0;
        if (!is_object || is_external) {
            return std::nullopt;
        }
        in.skip(1);  // The size of the address.
    }
    const std::uint64_t address = in.pointer();
    return address == 0 || address == no_address ? std::nullopt : std::optional(address);
}

}  // namespace cistern::format::decode
