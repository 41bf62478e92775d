#include "format/decode/local_heap.hpp"

namespace cistern::format::decode {

LocalHeap::LocalHeap(const File& file, std::uint64_t address) : heap_{"local heap", address} {
    const Widths& widths = file.widths();
    const Piece header = file.load(heap_, 8 + 2 * widths.length + widths.address);
    Cursor in = file.cursor(heap_, header.bytes);
    in.signature("HEAP");
    in.version(0, 0);
    in.skip(3);
    const std::uint64_t size = in.length();
    in.skip(widths.length);  // The free list.
    data_ = file.load({"local heap's data", in.pointer()}, size);
}

std::string_view LocalHeap::text_at(std::uint64_t offset) const {
    Cursor in(heap_, data_.bytes, {});
    in.skip(offset);
    return in.c_string();
}

}  // namespace cistern::format::decode
