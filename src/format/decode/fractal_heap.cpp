#include "format/decode/fractal_heap.hpp"

#include "base/codec/pipeline.hpp"
#include "format/checksum.hpp"
#include "format/decode/btree2.hpp"
#include "format/decode/filters.hpp"
#include "format/encode/output.hpp"

#include <algorithm>
#include <optional>

namespace cistern::format::decode {
namespace {

/// No deflate stream expands further. Other codecs may, but hardly on links.
constexpr std::uint64_t max_filter_expansion = 1032;

struct DirectBlock {
    std::vector<std::byte> bytes;

    [[nodiscard]] std::size_t bytes_held() const noexcept { return bytes.size(); }
};

}  // namespace

FractalHeap::FractalHeap(const File& file, std::uint64_t address)
    : file_(&file), header_{"fractal heap header", address} {
    const Widths& widths = file.widths();
    const std::size_t filters_bytes = number_in(file.load(header_, 9).bytes.last(2));
    const std::size_t size = 26 + 12 * widths.length + 3 * widths.address +
                             (filters_bytes > 0 ? widths.length + 4 + filters_bytes : 0);
    const Piece content = file.load_checked(header_, size, "FRHP");
    Cursor in = file.cursor(header_, content.bytes);
    id_bytes_ = in.u16();
    in.skip(2);
    has_checksums_ = (in.u8() & 0x02U) != 0;
    length_width_ = width_for(in.u32());  // Of the largest managed object.
    in.skip(widths.length);
    huge_index_ = in.pointer();
    in.skip(widths.length);
    free_space_ = in.pointer();
    in.skip(8 * widths.length);  // Statistics.
    read_table(in);
    if (filters_bytes > 0) {
        root_.stored_size = in.length();
        root_.skipped = in.u32();
        pipeline_ = read_filters(in).pipeline;
        in.require(is_filtered(), "has an empty list of filters");
    }
}

void FractalHeap::read_table(Cursor& in) {
    columns_ = in.u16();
    first_block_bytes_ = in.length();
    const std::uint64_t largest_block = in.length();
    const std::size_t offset_bits = in.u16();
    in.skip(2);
    root_ = {in.pointer(), first_block_bytes_, first_block_bytes_};
    root_rows_ = in.u16();
    in.require(std::has_single_bit(columns_) && std::has_single_bit(first_block_bytes_) &&
                   std::has_single_bit(largest_block) && first_block_bytes_ <= largest_block,
               "has blocks of an impossible size");
    first_row_bits_ = floor_log2(first_block_bytes_) + floor_log2(columns_);
    in.require(offset_bits <= 64 && first_row_bits_ < 64 &&
                   first_row_bits_ + root_rows_ <= offset_bits + 1,
               "has more rows than its offsets reach");
    direct_rows_ = floor_log2(largest_block / first_block_bytes_) + 2;
    offset_width_ = units_for(offset_bits, 8);
    length_width_ = std::min<std::size_t>(length_width_, units_for(floor_log2(largest_block), 8));
}

std::uint64_t FractalHeap::max_expansion() const noexcept {
    return is_filtered() ? max_filter_expansion : 1;
}

void FractalHeap::load_free_space() const {
    if (free_space_ == no_address) {
        return;
    }
    const Widths& widths = file_->widths();
    const Structure manager{"free-space manager", free_space_};
    const Piece header =
        file_->load_checked(manager, 18 + 7 * widths.length + widths.address, "FSHD");
    Cursor in = file_->cursor(manager, header.bytes);
    in.skip(9 + 5 * widths.length);  // Its client, counts and settings.
    if (const std::uint64_t list = in.pointer(); list != no_address) {
        static_cast<void>(file_->load({"list of free sections", list}, in.length()));
    }
}

Piece FractalHeap::find(ByteSpan id) const {
    Cursor in = file_->cursor({"id in the fractal heap", header_.address}, id);
    const unsigned first = in.u8();
    if (first >> 6U != 0) {
        in.unsupported("version", first >> 6U);
    }
    switch (first >> 4U) {
        case 0:
            return find_managed(in);
        case 1:
            return find_huge(in);
        case 2: {
            constexpr std::size_t longest_short_id = 18;
            const std::size_t low = first & 0x0fU;
            const ByteSpan tiny =
                in.take(1 + (id_bytes_ > longest_short_id ? low << 8U | in.u8() : low));
            return make_piece({tiny.begin(), tiny.end()});
        }
        default:
            in.unsupported("type", first >> 4U);
    }
}

Piece FractalHeap::find_managed(Cursor id) const {
    const std::uint64_t offset = id.number(offset_width_);
    const std::uint64_t size = id.number(length_width_);
    const auto [extent, start] = locate(offset);
    Piece block = load_direct(extent, start);
    Cursor in = file_->cursor(id, block.bytes);
    in.skip(offset - start);
    block.bytes = in.take(size);
    return block;
}

std::pair<FractalHeap::Extent, std::uint64_t> FractalHeap::locate(std::uint64_t offset) const {
    const Widths& widths = file_->widths();
    const std::size_t direct_entry_bytes = widths.address + (is_filtered() ? widths.length + 4 : 0);
    const auto bytes_of_entries = [&](std::size_t count) {
        const std::size_t direct = std::min(count, direct_rows_ * columns_);
        return direct * direct_entry_bytes + (count - direct) * widths.address;
    };
    Extent block = root_;
    std::uint64_t start = 0;
    // Each indirect block has fewer rows than its parent, so this ends.
    for (std::size_t rows = root_rows_; rows > 0;) {
        const Structure indirect{"fractal heap's indirect block", block.address};
        const std::size_t prefix_bytes = signature_bytes + 1 + widths.address + offset_width_;
        const Piece content = file_->load_checked(
            indirect, prefix_bytes + bytes_of_entries(rows * columns_) + checksum_bytes, "FHIB");
        Cursor in = file_->cursor(indirect, content.bytes);
        check_place(in, start);

        const std::uint64_t within = offset - start;
        const auto row = static_cast<std::size_t>(std::bit_width(within >> first_row_bits_));
        in.require(row < rows, "lacks a block that is in use");
        const std::uint64_t size = first_block_bytes_ << (row == 0 ? 0 : row - 1);
        in.skip(bytes_of_entries(row * columns_ + within / size % columns_));
        start += within - within % size;
        block = {in.pointer(), size, size};
        if (row < direct_rows_) {
            if (is_filtered()) {
                block.stored_size = in.length();
                block.skipped = in.u32();
            }
            break;
        }
        in.require(row > floor_log2(columns_), "has a child that is too small for one row");
        rows = row - floor_log2(columns_);
    }
    return {block, start};
}

void FractalHeap::check_place(Cursor& block, std::uint64_t start) const {
    block.require(block.pointer() == header_.address && block.number(offset_width_) == start,
                  "belongs to another place");
}

Piece FractalHeap::load_direct(const Extent& block, std::uint64_t start) const {
    const Structure direct{"fractal heap's direct block", block.address};
    auto loaded = file_->cached<DirectBlock>(block.address, header_.address, [&] {
        const Piece piece = load_extent(direct, block);
        DirectBlock copy{{piece.bytes.begin(), piece.bytes.end()}};
        Cursor in = file_->cursor(direct, copy.bytes);
        in.signature("FHDB");
        in.require(in.u8() == 0, "has another version than its heap");
        check_place(in, start);
        if (has_checksums_) {  // It covers the whole block, with zeros in its own place.
            const std::size_t position = copy.bytes.size() - in.rest().size();
            const std::uint32_t expected = in.u32();
            store(&copy.bytes[position], 0, checksum_bytes);
            in.require(checksum(copy.bytes) == expected, "has a wrong checksum");
        }
        return copy;
    });
    return {loaded->bytes, loaded};
}

Piece FractalHeap::load_extent(const Structure& structure, const Extent& extent) const {
    Piece stored = file_->load(structure, extent.stored_size);
    if (!is_filtered()) {
        return stored;
    }
    if (!codec::is_supported(pipeline_)) {
        header_.unsupported("filters that start with number",
                            static_cast<std::uint64_t>(pipeline_[0].id));
    }
    if (extent.size >
        std::max(extent.stored_size * max_filter_expansion, std::uint64_t{64 * KiB})) {
        structure.unsupported("a decompressed size of", extent.size);
    }
    std::vector<std::byte> bytes(extent.size);
    codec::Decoder().decode(pipeline_, {stored.bytes, extent.skipped}, bytes);
    return make_piece(std::move(bytes));
}

FractalHeap::Extent FractalHeap::read_huge_extent(Cursor& in) const {
    Extent extent{.address = in.pointer(), .stored_size = in.length()};
    extent.skipped = is_filtered() ? in.u32() : 0;
    extent.size = is_filtered() ? in.length() : extent.stored_size;
    return extent;
}

Piece FractalHeap::find_huge(Cursor id) const {
    const Widths& widths = file_->widths();
    const std::size_t extent_bytes =
        widths.address + widths.length + (is_filtered() ? 4 + widths.length : 0);
    std::optional<Extent> extent;
    if (id_bytes_ > extent_bytes) {
        extent = read_huge_extent(id);
    } else {  // The id has room only for a number, which a tree translates.
        const std::uint64_t wanted = id.number(std::min<std::size_t>(id.rest().size(), 8));
        const Btree2 index(
            *file_, huge_index_,
            is_filtered() ? Btree2::Type::filtered_huge_objects : Btree2::Type::huge_objects,
            extent_bytes + widths.length);
        const auto number_of = [&](ByteSpan record) {
            return file_->cursor(index.header(), record.subspan(extent_bytes)).length();
        };
        index.walk([&](ByteSpan record) { return number_of(record) < wanted; },
                   [&](ByteSpan record) {
                       if (number_of(record) == wanted) {
                           Cursor in = file_->cursor(index.header(), record);
                           extent = read_huge_extent(in);
                       }
                       return false;
                   });
    }
    header_.require(extent.has_value(), "lacks a huge object that is in use");
    return load_extent({"fractal heap's huge object", extent->address}, *extent);
}

}  // namespace cistern::format::decode
