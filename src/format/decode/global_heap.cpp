#include "format/decode/global_heap.hpp"

#include <algorithm>

namespace cistern::format::decode {
namespace {

struct Collection {
    struct Entry {
        std::uint32_t index;
        ByteSpan bytes;
    };

    Piece content;
    std::vector<Entry> entries = {};  ///< Ascending by index.

    [[nodiscard]] std::size_t bytes_held() const noexcept {
        return PagedSource::page_bytes + content.bytes.size() + entries.size() * sizeof(Entry);
    }
};

Collection read_collection(const File& file, const Structure& structure) {
    // The collection and each object start with 8 bytes and a length, padded to a multiple of 8.
    const std::size_t prefix_bytes = 8 * units_for(8 + file.widths().length, 8);
    const Piece prefix = file.load(structure, prefix_bytes);
    Cursor in = file.cursor(structure, prefix.bytes);
    in.signature("GCOL");
    in.version(1, 1);
    in.skip(3);
    Collection collection{file.load(structure, in.length())};

    in = file.cursor(structure, collection.content.bytes);
    in.skip(prefix_bytes);
    while (in.rest().size() >= prefix_bytes) {
        Cursor object = file.cursor(structure, in.take(prefix_bytes));
        const std::uint32_t index = object.u16();
        if (index == 0) {
            break;  // The rest is free.
        }
        object.skip(6);
        const std::uint64_t size = object.length();
        collection.entries.push_back({index, in.take(size)});
        if (in.rest().size() >= prefix_bytes) {
            in.skip_padding(size);
        }
    }
    std::ranges::sort(collection.entries, {}, &Collection::Entry::index);
    return collection;
}

}  // namespace

Piece global_heap_object(const File& file, const GlobalHeapId& id) {
    const Structure structure{"global heap collection", id.collection};
    const auto collection =
        file.cached<Collection>(id.collection, 0, [&] { return read_collection(file, structure); });
    const auto found =
        std::ranges::lower_bound(collection->entries, id.index, {}, &Collection::Entry::index);
    structure.require(found != collection->entries.end() && found->index == id.index,
                      "lacks an object that is in use");
    return collection->content.with(found->bytes);
}

}  // namespace cistern::format::decode
