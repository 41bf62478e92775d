#include "format/decode/source.hpp"

#include <algorithm>

namespace cistern::format::decode {

Piece make_piece(std::vector<std::byte> bytes) {
    const auto owner = std::make_shared<const std::vector<std::byte>>(std::move(bytes));
    return {*owner, owner};
}

Piece PagedSource::load(std::uint64_t position, std::size_t count) const {
    if (count == 0) {
        return {};
    }
    if (count > page_bytes) {
        return read(position, count);
    }
    Piece head = rest_of_page(position);
    if (count <= head.bytes.size()) {
        head.bytes = head.bytes.first(count);
        return head;
    }
    const Piece tail = rest_of_page(position + head.bytes.size());
    std::vector<std::byte> joined(count);
    std::ranges::copy(tail.bytes.first(count - head.bytes.size()),
                      std::ranges::copy(head.bytes, joined.begin()).out);
    return make_piece(std::move(joined));
}

Piece PagedSource::read(std::uint64_t position, std::size_t count) const {
    // Not a vector, which would clear the bytes first.
    // NOLINTNEXTLINE(*-avoid-c-arrays)
    std::shared_ptr<std::byte[]> memory = std::make_unique_for_overwrite<std::byte[]>(count);
    const std::span bytes(memory.get(), count);
    read_(position, bytes);
    return {bytes, std::move(memory)};
}

Piece PagedSource::rest_of_page(std::uint64_t position) const {
    const std::uint64_t start = position - position % page_bytes;
    const std::size_t count = std::min<std::uint64_t>(page_bytes, size_ - start);
    std::shared_ptr<const void> page = pages_.find(start);
    if (!page) {
        page = read(start, count).owner;
        pages_.add(start, page, count);
    }
    const ByteSpan bytes(static_cast<const std::byte*>(page.get()), count);
    return {bytes.subspan(position - start), std::move(page)};
}

}  // namespace cistern::format::decode
