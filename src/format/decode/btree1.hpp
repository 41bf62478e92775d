/// \file
/// B-trees of version 1, which index symbol tables and chunks (specification III.A.1).
#pragma once

#include "format/decode/file.hpp"
#include "format/decode/search.hpp"

#include <optional>

namespace cistern::format::decode {

class Btree1 {
public:
    enum class Type : std::uint8_t { group, chunks };

    /// Child `i` lies between the keys `i` and `i + 1`.
    struct Node {
        Structure structure;
        unsigned level;
        std::size_t count;  ///< Of its children.
        std::size_t key_bytes;
        Widths widths;
        Piece entries;

        [[nodiscard]] ByteSpan key(std::size_t i) const noexcept {
            return entries.bytes.subspan(i * (key_bytes + widths.address), key_bytes);
        }
        [[nodiscard]] std::uint64_t child(std::size_t i) const;
    };

    Btree1(const File& file, std::uint64_t root, Type type, std::size_t key_bytes) noexcept
        : file_(&file), root_(root), type_(type), key_bytes_(key_bytes) {}

    /// Goes through the leaves' children in order, as far as `search` wants them:
    /// - `search.is_passed(key)`: whether it wants nothing more of a child that ends at this key;
    /// - `search.visit(key, address)` gets a child and the key before it, and says whether to go
    /// on;
    /// - `search.check(node, lower, upper)` may test a node against the keys that its ancestors
    ///   have around it, which are empty at the tree's edges. These nodes have no checksum.
    template <class Search>
    void walk(Search& search) const {
        Budget budget(*file_);
        walk_node(load(root_, std::nullopt, budget), {}, {}, search, budget);
    }

private:
    [[nodiscard]] Node load(std::uint64_t address, std::optional<unsigned> level,
                            Budget& budget) const;

    template <class Search>
    bool walk_node(const Node& node, ByteSpan lower, ByteSpan upper, Search& search,
                   Budget& budget) const {
        search.check(node, lower, upper);
        const auto is_passed = [&](std::size_t i) { return search.is_passed(node.key(i + 1)); };
        for (std::size_t i = 0; i < node.count; ++i) {
            // Writers differ in the key after the last child, so that one is never used.
            i = skip_passed(i, node.count - 1, is_passed);
            const ByteSpan next = i + 1 < node.count ? node.key(i + 1) : upper;
            const bool goes_on = node.level == 0
                                     ? search.visit(node.key(i), node.child(i))
                                     : walk_node(load(node.child(i), node.level - 1, budget),
                                                 node.key(i), next, search, budget);
            if (!goes_on) {
                return false;
            }
        }
        return true;
    }

    const File* file_;
    std::uint64_t root_;
    Type type_;
    std::size_t key_bytes_;
};

}  // namespace cistern::format::decode
