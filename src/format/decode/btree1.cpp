#include "format/decode/btree1.hpp"

namespace cistern::format::decode {

std::uint64_t Btree1::Node::child(std::size_t i) const {
    const std::size_t start = i * (key_bytes + widths.address) + key_bytes;
    return Cursor(structure, entries.bytes.subspan(start), widths).pointer();
}

Btree1::Node Btree1::load(std::uint64_t address, std::optional<unsigned> level,
                          Budget& budget) const {
    const Structure node{type_ == Type::group ? "group's B-tree node" : "chunk index node",
                         address};
    const Widths& widths = file_->widths();
    const std::size_t prefix_bytes = 8 + 2 * widths.address;  // With the addresses of its siblings.
    const Piece prefix = file_->load(node, prefix_bytes);
    Cursor in = file_->cursor(node, prefix.bytes);
    in.signature("TREE");
    in.require(in.u8() == static_cast<unsigned>(type_), "belongs to another kind of tree");
    const unsigned found_level = in.u8();
    const std::size_t count = in.u16();
    in.require(found_level == level.value_or(found_level), "is on a wrong level");
    in.require(count > 0 || (!level && found_level == 0), "is empty");

    const std::size_t size = prefix_bytes + count * (key_bytes_ + widths.address) + key_bytes_;
    Piece entries = file_->load(node, size);
    budget.spend(node, size);
    entries.bytes = entries.bytes.subspan(prefix_bytes);
    return {node, found_level, count, key_bytes_, widths, std::move(entries)};
}

}  // namespace cistern::format::decode
