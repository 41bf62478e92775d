#include "format/decode/chunk_arrays.hpp"

namespace cistern::format::decode {
namespace {

/// From tier to tier, the size of the data blocks and their number double in turn.
constexpr std::uint64_t blocks_in_tier(std::size_t tier) { return std::uint64_t{1} << tier / 2; }

constexpr std::uint64_t blocks_before_tier(std::size_t tier) {
    return 2 * (blocks_in_tier(tier) - 1) + tier % 2 * blocks_in_tier(tier);
}

}  // namespace

void ChunkArray::read_entry_format(Cursor& in, bool is_filtered) {
    in.require(in.u8() == (is_filtered ? 1 : 0), "disagrees with its dataset about filters");
    entry_bytes_ = in.u8();
    in.require(entry_bytes_ >= file_->widths().address, "has entries that are too small");
}

void ChunkArray::set_page_bits(std::size_t bits) {
    header_.require(bits < 64, "has pages of an impossible size");
    page_entries_ = std::uint64_t{1} << bits;
}

std::uint64_t ChunkArray::block_bytes(const Structure& block, std::uint64_t size) const {
    return block.sum(signature_bytes + 2 + file_->widths().address + checksum_bytes, size);
}

Piece ChunkArray::load_block(const Structure& block, std::string_view signature,
                             std::uint64_t size) const {
    const Piece content = file_->load_checked(block, block_bytes(block, size), signature);
    Cursor in = file_->cursor(block, content.bytes);
    in.skip(1);
    in.require(in.pointer() == header_.address, "belongs to another array");
    return content.with(in.rest());
}

EntryRun ChunkArray::load_page(const Structure& block, std::uint64_t size, const EntryRun& whole,
                               std::uint64_t number, ByteSpan written,
                               std::uint64_t first_bit) const {
    const std::uint64_t page = (number - whole.first) / page_entries_;
    const std::uint64_t first = whole.first + page * page_entries_;
    const std::uint64_t count = std::min(page_entries_, whole.end - first);
    const std::uint64_t bit = first_bit + page;
    block.require(bit / 8 < written.size(), "has pages, but no list of them");
    if ((written[bit / 8] & std::byte{0x80} >> bit % 8) == std::byte{0}) {
        return {first, first + count};
    }
    const auto page_bytes = [&](std::uint64_t entries) {
        return block.sum(block.product(entries, entry_bytes_), checksum_bytes);
    };
    const std::uint64_t offset =
        block.sum(block_bytes(block, size), block.product(page, page_bytes(page_entries_)));
    const Structure structure{"page of a chunk index", block.sum(block.address, offset)};
    return {first, first + count, file_->load_checked(structure, page_bytes(count), "")};
}

FixedArray::FixedArray(const File& file, std::uint64_t address, bool is_filtered,
                       std::uint64_t count)
    : ChunkArray(file, {"fixed array header", address}), count_(count) {
    const Widths& widths = file.widths();
    const Piece content = file.load_checked(header_, 12 + widths.length + widths.address, "FAHD");
    Cursor in = file.cursor(header_, content.bytes);
    read_entry_format(in, is_filtered);
    set_page_bits(in.u8());
    in.require(in.length() == count, "has not one entry for each chunk");
    data_block_ = in.pointer();
}

EntryRun FixedArray::run_at(std::uint64_t number) const {
    const Structure block{"fixed array's data block", data_block_};
    if (block.address == no_address) {
        return {0, unlimited};
    }
    const std::uint64_t pages = pages_for(count_);
    if (pages == 0) {
        return {0, count_, load_block(block, "FADB", block.product(count_, entry_bytes()))};
    }
    const Piece written = load_block(block, "FADB", units_for(pages, 8));
    return load_page(block, written.bytes.size(), {0, count_}, number, written.bytes, 0);
}

ExtensibleArray::ExtensibleArray(const File& file, std::uint64_t address, bool is_filtered)
    : ChunkArray(file, {"extensible array header", address}) {
    const Widths& widths = file.widths();
    const Piece content =
        file.load_checked(header_, 16 + 6 * widths.length + widths.address, "EAHD");
    Cursor in = file.cursor(header_, content.bytes);
    read_entry_format(in, is_filtered);
    const std::size_t number_bits = in.u8();
    index_entries_ = in.u8();
    least_entries_ = in.u8();
    const std::size_t least_pointers = in.u8();  // Of a secondary block.
    set_page_bits(in.u8());
    in.skip(4 * widths.length);  // Statistics.
    end_ = in.length();
    in.skip(widths.length);
    index_block_ = in.pointer();

    if (number_bits > 62) {
        in.unsupported("numbers with a count of bits of", number_bits);
    }
    in.require(std::has_single_bit(least_entries_) && std::has_single_bit(least_pointers) &&
                   floor_log2(least_entries_) + 2 * floor_log2(least_pointers) <= number_bits,
               "has blocks of an impossible size");
    offset_width_ = units_for(number_bits, 8);
    tiers_ = 1 + number_bits - floor_log2(least_entries_);
    direct_tiers_ = 2 * floor_log2(least_pointers);
    in.require(end_ <= std::uint64_t{1} << number_bits, "has more entries than it can number");
}

EntryRun ExtensibleArray::run_at(std::uint64_t number) const {
    if (number >= end_ || index_block_ == no_address) {
        return {number, unlimited};
    }
    const Structure block{"extensible array's index block", index_block_};
    const std::uint64_t entries_bytes = index_entries_ * entry_bytes();
    const std::uint64_t pointers = blocks_before_tier(direct_tiers_) + tiers_ - direct_tiers_;
    const Piece content =
        load_block(block, "EAIB", entries_bytes + pointers * file_->widths().address);
    if (number < index_entries_) {
        return {0, index_entries_, content.with(content.bytes.first(entries_bytes))};
    }
    return run_in_tier(floor_log2((number - index_entries_) / least_entries_ + 1), number,
                       file_->cursor(block, content.bytes.subspan(entries_bytes)));
}

/// `index` stands at the pointers of the index block.
EntryRun ExtensibleArray::run_in_tier(std::size_t tier, std::uint64_t number, Cursor index) const {
    const std::size_t width = file_->widths().address;
    const std::uint64_t tier_entries = least_entries_ << tier;
    const std::uint64_t tier_first = index_entries_ + tier_entries - least_entries_;
    const std::uint64_t blocks = blocks_in_tier(tier);
    const std::uint64_t entries = tier_entries / blocks;
    const std::uint64_t pages = pages_for(entries);

    Cursor pointers = index;
    Piece secondary;
    ByteSpan written;
    if (tier < direct_tiers_) {
        pointers.skip(blocks_before_tier(tier) * width);
    } else {
        index.skip((blocks_before_tier(direct_tiers_) + tier - direct_tiers_) * width);
        const Structure block{"extensible array's secondary block", index.pointer()};
        if (block.address == no_address) {
            return {tier_first, tier_first + tier_entries};
        }
        const std::uint64_t bitmap_bytes = blocks * units_for(pages, 8);
        secondary = load_block(block, "EASB", offset_width_ + bitmap_bytes + blocks * width);
        pointers = file_->cursor(block, secondary.bytes.subspan(offset_width_));
        written = pointers.take(bitmap_bytes);
    }

    const std::uint64_t which = (number - tier_first) / entries;
    pointers.skip(which * width);
    const Structure block{"extensible array's data block", pointers.pointer()};
    EntryRun run{tier_first + which * entries, tier_first + (which + 1) * entries};
    if (block.address == no_address) {
        return run;
    }
    if (pages > 0) {
        return load_page(block, offset_width_, run, number, written, which * pages);
    }
    run.entries = load_block(block, "EADB", offset_width_ + entries * entry_bytes());
    run.entries.bytes = run.entries.bytes.subspan(offset_width_);
    return run;
}

}  // namespace cistern::format::decode
