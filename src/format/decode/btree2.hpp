/// \file
/// B-trees of version 2, which index names, huge heap objects and chunks (specification III.A.2).
#pragma once

#include "format/decode/file.hpp"
#include "format/decode/search.hpp"

#include <array>

namespace cistern::format::decode {

class Btree2 {
public:
    enum class Type : std::uint8_t {
        huge_objects = 1,
        filtered_huge_objects = 2,
        link_names = 5,
        attribute_names = 8,
        chunks = 10,
        filtered_chunks = 11,
    };

    /// \throws FormatError if the tree is of another type, or its records are smaller.
    Btree2(const File& file, std::uint64_t address, Type type, std::size_t least_record_bytes);

    [[nodiscard]] const Structure& header() const noexcept { return header_; }
    [[nodiscard]] std::size_t record_bytes() const noexcept { return record_bytes_; }

    /// Gives `visit` the records in order, until it returns false. It leaves out those of which
    /// `is_passed` is true: records that lie before all that is still wanted.
    template <class IsPassed, class Visit>
    void walk(const IsPassed& is_passed, const Visit& visit) const {
        if (root_.count > 0) {
            Budget budget(*file_);
            walk_node(root_, depth_, is_passed, visit, budget);
        }
    }

private:
    static constexpr std::size_t max_depth = 63;

    struct Child {
        std::uint64_t address = no_address;
        std::uint64_t count = 0;  ///< Of its own records.
    };

    void measure_pointers();
    /// A node's records, and after them the pointers to its children.
    [[nodiscard]] Piece load(const Child& node, std::size_t depth, Budget& budget) const;
    [[nodiscard]] Child child_in(ByteSpan pointers, std::size_t depth, std::size_t i) const;

    template <class IsPassed, class Visit>
    bool walk_node(const Child& node, std::size_t depth, const IsPassed& is_passed,
                   const Visit& visit, Budget& budget) const {
        const Piece content = load(node, depth, budget);
        const ByteSpan pointers = content.bytes.subspan(node.count * record_bytes_);
        const auto record = [&](std::size_t i) {
            return content.bytes.subspan(i * record_bytes_, record_bytes_);
        };
        for (std::size_t i = 0; i <= node.count; ++i) {
            i = skip_passed(i, node.count, [&](std::size_t k) { return is_passed(record(k)); });
            if (depth > 0 &&
                !walk_node(child_in(pointers, depth, i), depth - 1, is_passed, visit, budget)) {
                return false;
            }
            if (i < node.count && !is_passed(record(i)) && !visit(record(i))) {
                return false;
            }
        }
        return true;
    }

    const File* file_;
    Structure header_;
    Type type_;
    std::size_t node_bytes_ = 0;
    std::size_t record_bytes_ = 0;
    std::size_t depth_ = 0;  ///< Of the root. Leaves have depth 0.
    Child root_;
    std::size_t count_width_ = 0;
    std::array<std::uint8_t, max_depth + 1> pointer_bytes_{};  ///< In a node of each depth.
};

}  // namespace cistern::format::decode
