#include "format/decode/btree2.hpp"

#include "format/encode/output.hpp"

namespace cistern::format::decode {
namespace {

/// The signature, the version, the type and the checksum.
constexpr std::size_t node_frame_bytes = 10;

}  // namespace

Btree2::Btree2(const File& file, std::uint64_t address, Type type, std::size_t least_record_bytes)
    : file_(&file), header_{"B-tree header", address}, type_(type) {
    const Widths& widths = file.widths();
    const Piece content = file.load_checked(header_, 22 + widths.address + widths.length, "BTHD");
    Cursor in = file.cursor(header_, content.bytes);
    in.require(in.u8() == static_cast<unsigned>(type), "belongs to another kind of tree");
    node_bytes_ = in.u32();
    record_bytes_ = in.u16();
    depth_ = in.u16();
    in.skip(2);  // When to split and to merge nodes.
    root_ = {in.pointer(), in.u16()};
    in.require(record_bytes_ >= least_record_bytes, "has records that are too small");
    in.require(node_bytes_ >= node_frame_bytes + record_bytes_, "has nodes that are too small");
    in.require(depth_ <= max_depth, "has too many levels");
    measure_pointers();
}

/// A pointer has an address, the child's count of records, and unless the child is a leaf the count
/// of all records below it. Each count is as wide as its largest possible value.
void Btree2::measure_pointers() {
    const std::size_t room = node_bytes_ - node_frame_bytes;
    std::uint64_t most_below = room / record_bytes_;
    count_width_ = width_for(most_below);
    for (std::size_t depth = 1; depth <= depth_; ++depth) {
        const std::size_t pointer =
            file_->widths().address + count_width_ + (depth > 1 ? width_for(most_below) : 0);
        header_.require(room >= pointer, "has nodes that are too small");
        const std::uint64_t most = (room - pointer) / (record_bytes_ + pointer);
        most_below = header_.sum(header_.product(most + 1, most_below), most);
        pointer_bytes_[depth] = static_cast<std::uint8_t>(pointer);
    }
}

Piece Btree2::load(const Child& node, std::size_t depth, Budget& budget) const {
    const Structure structure{"B-tree node", node.address};
    const std::uint64_t size =
        node_frame_bytes + node.count * record_bytes_ + (node.count + 1) * pointer_bytes_[depth];
    structure.require(size <= node_bytes_, "has more records than fit");
    Piece content = file_->load_checked(structure, size, depth == 0 ? "BTLF" : "BTIN");
    budget.spend(structure, size);
    structure.require(content.bytes[0] == static_cast<std::byte>(type_),
                      "belongs to another kind of tree");
    content.bytes = content.bytes.subspan(1);
    return content;
}

Btree2::Child Btree2::child_in(ByteSpan pointers, std::size_t depth, std::size_t i) const {
    Cursor in = file_->cursor(header_, pointers.subspan(i * pointer_bytes_[depth]));
    return {in.pointer(), in.number(count_width_)};
}

}  // namespace cistern::format::decode
