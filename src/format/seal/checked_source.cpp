#include "format/seal/checked_source.hpp"

#include "format/decode/cursor.hpp"

#include <cistern/error.hpp>

#include <algorithm>

namespace cistern::seal {

using format::decode::Piece;

bool has_own_checksum(ByteSpan start) noexcept {
    constexpr std::array signatures{"OHDR", "OCHK", "FSHD", "FSSE", "FRHP",
                                    "FHIB", "FHDB", "BTHD", "BTIN", "BTLF"};
    return std::ranges::any_of(signatures, [&](std::string_view signature) {
        return format::decode::text_in(start).starts_with(signature);
    });
}

Piece CheckedSource::load(std::uint64_t position, std::size_t count) const {
    // The search for the superblock reads past it, and uses none of that.
    if (position <= seal_.superblock.position || count == 0) {
        return file_->load(position, count);
    }
    try {
        return load_checked({position, count});
    } catch (const FormatError&) {
        const bool may_trust = trust_ != Trust::nothing || seal_.table->has_lost(position);
        Piece unchecked = may_trust ? file_->load(position, count) : Piece();
        if (!has_own_checksum(unchecked.bytes)) {
            throw;
        }
        return unchecked;
    }
}

Piece CheckedSource::load_checked(FileRange range) const {
    Piece only;
    std::vector<std::byte> joined;
    const auto add = [&](const Extent& extent) {
        const FileRange part = overlap_of(extent, range);
        only = load_part(extent, part);
        if (part.size < range.size) {
            joined.insert(joined.end(), only.bytes.begin(), only.bytes.end());
        }
    };
    seal_.table->cover(range, std::cref(add));
    return joined.empty() ? only : format::decode::make_piece(std::move(joined));
}

Piece CheckedSource::load_part(const Extent& extent, FileRange part) const {
    const auto checked = [&](FileRange range) {
        Piece piece = file_->load(range.address, range.size);
        if (!extent.matches(piece.bytes)) {
            refuse(range);
        }
        return piece;
    };
    if (extent.is_zeros()) {
        return checked(part);
    }
    std::shared_ptr<const void> whole = extents_.find(extent.address);
    if (!whole) {
        const Piece piece = checked(extent);
        whole = {piece.owner, piece.bytes.data()};
        // A small one keeps its page alive.
        extents_.add(extent.address, whole,
                     std::max<std::size_t>(extent.size, format::decode::PagedSource::page_bytes));
    }
    const auto* const first = static_cast<const std::byte*>(whole.get());
    return {{first + (part.address - extent.address), part.size}, std::move(whole)};
}

}  // namespace cistern::seal
