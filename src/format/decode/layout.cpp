#include "format/decode/layout.hpp"

#include "base/message.hpp"
#include "format/decode/local_heap.hpp"

namespace cistern::format::decode {
namespace {

enum class LayoutClass : std::uint8_t { compact, contiguous, chunked, is_virtual };

class LayoutReader {
public:
    LayoutReader(const Object& dataset, Piece body, const Dataspace& space,
                 std::size_t element_bytes)
        : file_(dataset.file()),
          body_(std::move(body)),
          in_(dataset.cursor("layout of the dataset", body_)),
          space_(space),
          element_bytes_(element_bytes),
          bytes_(space.elements * element_bytes) {}

    Layout read() {
        const unsigned version = in_.version(1, 5);
        if (version <= 2) {
            return read_version_1_or_2();
        }
        const unsigned found = in_.u8();
        switch (static_cast<LayoutClass>(found)) {
            case LayoutClass::compact:
                return read_compact(2);
            case LayoutClass::contiguous: {
                const std::uint64_t address = in_.pointer();
                return contiguous(address, in_.length());
            }
            case LayoutClass::chunked:
                return version == 3 ? read_chunked_version_3() : read_chunked_version_4();
            case LayoutClass::is_virtual:
                in_.require(version > 3, "has a class that its version lacks");
                return Virtual{read_heap_id(in_)};
        }
        in_.unsupported("class", found);
    }

private:
    Layout read_version_1_or_2() {
        const std::size_t extents = in_.u8();
        const auto found = static_cast<LayoutClass>(in_.u8());
        in_.skip(5);
        if (found == LayoutClass::compact) {
            in_.skip(4 * extents);
            return read_compact(4);
        }
        const std::uint64_t address = in_.pointer();
        if (found == LayoutClass::contiguous) {
            return contiguous(address, bytes_);  // The extents here are cut to 32 bits.
        }
        in_.require(found == LayoutClass::chunked, "has a class that its version lacks");
        return read_chunk_shape(extents, 4, address);
    }

    void require_room(std::uint64_t stored) const {
        if (stored < bytes_) {
            in_.damaged(concat("stores ", stored, " bytes, but its elements take ", bytes_));
        }
    }

    Compact read_compact(std::size_t size_width) {
        require_room(in_.number(size_width));
        return {body_.with(in_.take(bytes_))};
    }

    [[nodiscard]] Contiguous contiguous(std::uint64_t address, std::uint64_t size) const {
        if (address == no_address || bytes_ == 0) {
            return {};
        }
        require_room(size);
        return {file_.position_of({"contiguous data", address}, bytes_)};
    }

    /// The last of the `extents` is the size of an element.
    Chunked read_chunk_shape(std::size_t extents, std::size_t width, std::uint64_t address) {
        in_.require(extents == space_.shape.size() + 1, "has chunks with other axes than its own");
        Chunked chunked{.shape = in_.shape(extents - 1, width), .address = address};
        in_.skip(width);
        chunked.bytes = element_bytes_;
        for (const std::uint64_t extent : chunked.shape) {
            chunked.bytes = in_.product(chunked.bytes, extent);
        }
        in_.require(chunked.bytes > 0, "has chunks without elements");
        return chunked;
    }

    Chunked read_chunked_version_3() {
        const std::size_t extents = in_.u8();
        return read_chunk_shape(extents, 4, in_.pointer());
    }

    Chunked read_chunked_version_4() {
        const unsigned flags = in_.u8();
        const std::size_t extents = in_.u8();
        Chunked chunked = read_chunk_shape(extents, in_.u8(), no_address);
        chunked.filters_partial_chunks = (flags & 0x01U) == 0;
        const unsigned index = in_.u8();
        chunked.index = static_cast<Chunked::Index>(index);
        // The parameters that are skipped are in the index's own header too.
        switch (chunked.index) {
            case Chunked::Index::single: {
                const bool is_filtered = (flags & 0x02U) != 0;
                chunked.single_size = is_filtered ? in_.length() : chunked.bytes;
                chunked.single_skipped = is_filtered ? in_.u32() : 0;
                break;
            }
            case Chunked::Index::implicit:
                break;
            case Chunked::Index::fixed_array:
                in_.skip(1);
                break;
            case Chunked::Index::extensible_array:
                in_.skip(5);
                break;
            case Chunked::Index::btree2:
                in_.skip(6);
                break;
            default:
                in_.unsupported("chunk index type", index);
        }
        chunked.address = in_.pointer();
        return chunked;
    }

    const File& file_;
    Piece body_;
    Cursor in_;
    const Dataspace& space_;
    std::size_t element_bytes_;
    std::uint64_t bytes_;
};

RawFiles read_raw_files(const File& file, Cursor in, std::uint64_t bytes) {
    in.version(1, 1);
    in.skip(5);
    const std::size_t count = in.u16();
    const LocalHeap names(file, in.pointer());
    Budget budget(file);
    RawFiles files;
    for (std::size_t i = 0; i < count && bytes > 0; ++i) {
        const std::string_view name = names.text_at(in.length());
        const std::uint64_t position = in.length();
        const std::uint64_t size = std::min(in.limit(file.widths().length), bytes);
        in.require(position <= unlimited - size, "has a part that ends beyond 64 bits");
        budget.spend(in, name.size());
        files.parts.push_back({std::string(name), position, size});
        bytes -= size;
    }
    in.require(bytes == 0, "has too little room for the dataset");
    return files;
}

}  // namespace

Layout read_layout(const Object& dataset, const Dataspace& space, std::size_t element_bytes) {
    if (const std::optional<Piece> list = dataset.find(Message::raw_files)) {
        return read_raw_files(dataset.file(), dataset.cursor("list of raw files", *list),
                              space.elements * element_bytes);
    }
    std::optional<Piece> body = dataset.find(Message::layout);
    Structure{"dataset", dataset.address()}.require(body.has_value(), "has no layout");
    return LayoutReader(dataset, std::move(*body), space, element_bytes).read();
}

}  // namespace cistern::format::decode
