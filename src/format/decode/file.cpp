#include "format/decode/file.hpp"

#include "base/message.hpp"
#include "format/decode/object.hpp"

#include <cistern/error.hpp>

namespace cistern::format::decode {
namespace {

/// Of one header, heap block or attribute.
constexpr std::uint64_t max_structure_bytes = 4 * std::uint64_t{GiB};

/// A copy, so that it keeps none of the source's pages alive.
struct CheckedBlock {
    std::vector<std::byte> bytes;

    [[nodiscard]] std::size_t bytes_held() const noexcept { return bytes.size(); }
};

}  // namespace

File::File(std::shared_ptr<const Source> source, End end)
    : source_(std::move(source)),
      superblock_(read_superblock(*source_)),
      end_(source_->size() - superblock_.position) {
    // A writer states the end only when it flushes.
    if (end == End::as_stated && !superblock_.has_write_flag) {
        if (superblock_.end > end_) {
            throw FormatError(concat("the file is truncated: expected ",
                                     superblock_.position + superblock_.end, " bytes, found ",
                                     source_->size()));
        }
        end_ = superblock_.end;
    }
    if (superblock_.extension != no_address) {
        read_extension();
    }
}

void File::read_extension() {
    const Object extension(*this, superblock_.extension);
    // Either one keeps structures somewhere else than at their addresses.
    for (const Message type : {Message::driver_info, Message::cache_image}) {
        if (extension.has(type)) {
            Structure{"superblock extension", extension.address()}.unsupported(
                "a driver for split files or a cache image, in a message of type",
                static_cast<std::uint64_t>(type));
        }
    }
    shared_table_ = extension.find(Message::shared_table).value_or(Piece());
}

std::uint64_t File::page_bytes() const {
    constexpr unsigned paged_strategy = 1;
    if (superblock_.extension == no_address) {
        return 1;
    }
    const Object extension(*this, superblock_.extension);
    const std::optional<Piece> body = extension.find(Message::file_space_info);
    if (!body) {
        return 1;
    }
    Cursor in = extension.cursor("file space info message", *body);
    if (in.u8() == 0 || in.u8() != paged_strategy) {  // Version 0 knows no pages.
        return 1;
    }
    in.skip(1 + widths().length);  // Whether free space persists, and from which size.
    return std::max<std::uint64_t>(in.length(), 1);
}

Piece File::load(const Structure& structure, std::uint64_t size) const {
    const std::uint64_t position = position_of(structure, size);
    if (size > max_structure_bytes) {
        structure.unsupported("a size of", size);
    }
    return source_->load(position, size);
}

Piece File::load_checked(const Structure& structure, std::uint64_t size,
                         std::string_view signature) const {
    auto block = cached<CheckedBlock>(structure.address, size, [&] {
        const Piece piece = load(structure, size);
        if (signature.empty()) {
            structure.require(has_right_checksum(piece.bytes), "has a wrong checksum");
        } else {
            check_structure(structure, piece.bytes, signature, 0);
        }
        return CheckedBlock{{piece.bytes.begin(), piece.bytes.end()}};
    });
    Cursor in = cursor(structure, ByteSpan(block->bytes).first(size - checksum_bytes));
    if (!signature.empty()) {
        in.signature(signature);
        in.skip(1);
    }
    return {in.rest(), std::move(block)};
}

}  // namespace cistern::format::decode
