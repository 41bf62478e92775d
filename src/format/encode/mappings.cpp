#include "format/encode/mappings.hpp"

#include "base/message.hpp"

#include <cistern/error.hpp>

namespace cistern::format {
namespace {

constexpr std::uint64_t selects_hyperslab = 2;
constexpr std::uint64_t selects_all = 3;
constexpr std::uint64_t is_regular = 0x01;

/// A single `%` would start a pattern of names.
void put_name(Bytes& out, std::string_view name) {
    for (const char letter : name) {
        out.text(letter == '%' ? std::string_view("%%") : std::string_view(&letter, 1));
    }
    out.u8(0);
}

void put_selection(Bytes& out, const Box& box) {
    const std::size_t axes = box.shape.size();
    if (axes == 0) {
        out.u32(selects_all);
        out.u32(1);    // The version.
        out.zeros(8);  // Reserved bytes, and the length of what follows.
        return;
    }
    out.u32(selects_hyperslab);
    out.u32(2);  // The version: the first with numbers of 8 bytes.
    out.u8(is_regular);
    out.u32(4 + 32 * axes);  // The length of what follows.
    out.u32(axes);
    for (std::size_t axis = 0; axis < axes; ++axis) {
        out.u64(box.offset[axis]);
        out.u64(1);  // The stride from block to block,
        out.u64(1);  // and their count.
        out.u64(box.shape[axis]);
    }
}

void check_mapping(const Mapping& mapping, const Shape& shape) {
    const Box& source = mapping.source;
    const Box& target = mapping.target;
    bool fits = source.offset.size() == source.shape.size() &&
                target.offset.size() == shape.size() && target.shape.size() == shape.size() &&
                source.shape.elements() == target.shape.elements();
    for (std::size_t axis = 0; fits && axis < shape.size(); ++axis) {
        fits = target.offset[axis] <= shape[axis] &&
               target.shape[axis] <= shape[axis] - target.offset[axis];
    }
    if (!fits) {
        throw UsageError(concat(source, " of ", quote(mapping.dataset), " cannot fill ", target,
                                " of a virtual dataset of ", shape));
    }
}

}  // namespace

GlobalHeapId write_mappings(GlobalHeap& heap, const Shape& shape,
                            std::span<const Mapping> mappings) {
    Bytes list;
    list.u8(0);   // The version.
    list.u64(0);  // The count.
    std::uint64_t count = 0;
    for (const Mapping& mapping : mappings) {
        check_mapping(mapping, shape);
        if (mapping.target.shape.elements() > 0) {
            put_name(list, mapping.file);
            put_name(list, mapping.dataset);
            put_selection(list, mapping.source);
            put_selection(list, mapping.target);
            ++count;
        }
    }
    if (count == 0) {
        return {.collection = no_address};
    }
    list.patch(1, count, 8);
    list.checksum_from(0);
    return heap.add(list.from(0));
}

}  // namespace cistern::format
