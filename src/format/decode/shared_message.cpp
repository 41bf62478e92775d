#include "format/decode/shared_message.hpp"

#include "format/decode/fractal_heap.hpp"

namespace cistern::format::decode {
namespace {

/// The address of the heap that holds the shared messages of a type.
std::uint64_t find_shared_heap(const File& file, Message type) {
    constexpr const char* name = "shared message table";
    constexpr std::size_t index_fields_bytes = 14;
    Cursor where = file.cursor({name, file.superblock().extension}, file.shared_table());
    where.require(!where.rest().empty(), "is missing");
    where.version(0, 0);
    const Structure table{name, where.pointer()};
    const std::size_t count = where.u8();
    const std::size_t index_bytes = index_fields_bytes + 2 * file.widths().address;
    const Piece content =
        file.load_checked(table, signature_bytes + count * index_bytes + checksum_bytes, "");

    const Message listed = type == Message::old_fill_value ? Message::fill_value : type;
    Cursor in = file.cursor(table, content.bytes);
    in.signature("SMTB");
    for (std::size_t index = 0; index < count; ++index) {
        in.version(0, 0);
        in.skip(1);
        const std::uint64_t types = in.u16();
        in.skip(10 + file.widths().address);  // Only a writer needs the index.
        const std::uint64_t heap = in.pointer();
        if ((types >> static_cast<unsigned>(listed) & 1U) != 0) {
            return heap;
        }
    }
    table.damaged("has no heap for a message that is shared");
}

}  // namespace

Piece shared_body(const File& file, Message type, Cursor in) {
    constexpr unsigned in_heap = 1;
    const unsigned version = in.version(1, 3);
    const unsigned place = in.u8();
    if (version == 3 && place == in_heap) {
        return shared_heap_body(file, type, in.take(8));
    }
    in.skip(version == 1 ? 6 + file.widths().length : 0);
    const std::uint64_t address = in.pointer();
    const auto owner = file.cached<Object>(address, 0, [&] { return Object(file, address); });
    const HeaderMessage* const found = owner->first(type);
    in.require(found != nullptr && !found->is_shared, "points to an object without that message");
    return owner->body(*found);
}

Piece shared_heap_body(const File& file, Message type, ByteSpan heap_id) {
    return FractalHeap(file, find_shared_heap(file, type)).find(heap_id);
}

}  // namespace cistern::format::decode
