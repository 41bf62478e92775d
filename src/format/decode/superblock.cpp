#include "format/decode/superblock.hpp"

#include "format/checksum.hpp"
#include "format/encode/output.hpp"
#include "format/signature.hpp"

#include <cistern/error.hpp>

#include <algorithm>

namespace cistern::format::decode {
namespace {

constexpr Structure the_superblock{"superblock", no_address};

std::uint64_t find_signature(const Source& source) {
    const std::size_t size = file_signature.size();
    for (std::uint64_t at = 0; at + size <= source.size(); at = at == 0 ? 512 : 2 * at) {
        if (text_in(source.load(at, size).bytes) == file_signature) {
            return at;
        }
    }
    throw FormatError(source.size() == 0 ? "the file is empty" : "the file is not an HDF5 file");
}

bool is_valid_width(std::size_t width) {
    return std::has_single_bit(width) && width >= 2 && width <= 32;
}

Widths read_widths(Cursor& in) {
    const Widths widths{in.u8(), in.u8()};
    in.require(is_valid_width(widths.address) && is_valid_width(widths.length),
               "has a wrong size of addresses or lengths");
    return widths;
}

/// The stored end includes the user block that the file had when it was written.
void read_end(Cursor& in, ByteSpan bytes, Superblock& block) {
    block.end_field = bytes.size() - in.rest().size();
    const std::uint64_t end = in.pointer();
    in.require(end != no_address && end >= block.stored_base,
               "puts the file's end before its start");
    block.end = end - block.stored_base;
}

void read_version_0_or_1(Cursor in, ByteSpan bytes, Superblock& block) {
    in.require(in.u32() == 0, "has a wrong version for one of its parts");
    block.widths = read_widths(in);
    in.skip(5);  // The sizes of B-tree nodes.
    // HDF5 before 1.8 left bits 0 and 1 set in the files that it closed.
    block.has_write_flag = (in.u32() & 0x03U) == 0x01;
    in.skip(block.version == 0 ? 0 : 4);
    in = Cursor(in, in.rest(), block.widths);
    block.stored_base = in.pointer();
    in.skip(block.widths.address);  // An index of free space, which never came to be.
    read_end(in, bytes, block);
    if (const std::uint64_t driver = in.pointer(); driver != no_address) {
        in.unsupported("a driver for split files at address", driver);
    }
    in.skip(block.widths.length);  // The root's name.
    block.root = in.pointer();
    in.skip(24);  // What the root's entry repeats of its header.
    block.size = bytes.size() - in.rest().size();
}

/// With the checksum, and with addresses of this `width`.
constexpr std::size_t size_from_version_2(std::size_t width) { return 16 + 4 * width; }

void read_version_2_or_3(Cursor in, ByteSpan bytes, Superblock& block) {
    constexpr unsigned write_flags = 0x01 | 0x04;  // Of an ordinary and of a SWMR writer.
    block.widths = read_widths(in);
    block.has_write_flag = (in.u8() & write_flags) != 0;
    block.size = size_from_version_2(block.widths.address);
    in.require(block.size <= bytes.size(), "is truncated");
    in.require(has_right_checksum(bytes.first(block.size)), "has a wrong checksum");
    in = Cursor(in, in.rest(), block.widths);
    block.stored_base = in.pointer();
    block.extension = in.pointer();
    read_end(in, bytes, block);
    block.root = in.pointer();
}

[[noreturn]] void refuse_version(Cursor in, ByteSpan bytes, unsigned version) {
    const ByteSpan block = bytes.first(std::min(size_from_version_2(in.u8()), bytes.size()));
    for (const unsigned known : {2U, 3U}) {
        in.require(!has_checksum_of_version(block, file_signature.size(), known),
                   "has a wrong checksum");
    }
    in.unsupported("version", version);
}

}  // namespace

Superblock read_superblock(const Source& source) {
    constexpr std::uint64_t most_bytes = 28 + 6 * 32 + 24;
    Superblock block;
    block.position = find_signature(source);
    const Piece piece =
        source.load(block.position, std::min(most_bytes, source.size() - block.position));
    Cursor in(the_superblock, piece.bytes, {});
    in.signature(file_signature);
    block.version = in.u8();
    if (block.version <= 1) {
        read_version_0_or_1(in, piece.bytes, block);
    } else if (block.version <= 3) {
        read_version_2_or_3(in, piece.bytes, block);
    } else {
        refuse_version(in, piece.bytes, block.version);
    }
    return block;
}

void state_end(const Superblock& block, std::uint64_t end, std::span<std::byte> bytes) {
    const std::size_t width = std::min<std::size_t>(block.widths.address, 8);
    if (width_for(block.stored_base + end + 1) > width) {
        the_superblock.unsupported("addresses too short for a size of", end);
    }
    store(&bytes[block.end_field], block.stored_base + end, width);
    if (block.version >= 2) {
        const std::size_t checked = block.size - checksum_bytes;
        store(&bytes[checked], checksum(bytes.first(checked)), checksum_bytes);
    }
}

}  // namespace cistern::format::decode
