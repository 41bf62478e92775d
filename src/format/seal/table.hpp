/// \file
/// The table of a file's extents: a tree of pages, sorted by address, in which each page holds the
/// digests of those below it.
#pragma once

#include "format/seal/page.hpp"

namespace cistern::seal {

/// Reads only the pages that it needs. It never changes, so any thread may use it.
class Table {
public:
    using Visitor = std::function<void(const Extent&)>;

    /// `file` gives the bytes as they are. `base` is the address of its superblock.
    Table(std::shared_ptr<const format::decode::Source> file, std::uint64_t base,
          const Extent& root);

    /// No other table of this process has had it.
    [[nodiscard]] std::uint64_t serial() const noexcept { return serial_; }

    /// Visits the extents that share a byte with `range`, in ascending order.
    void for_each(FileRange range, const Visitor& visit) const;

    /// The same. \throws FormatError if a byte of `range` has no extent, or a lost one.
    void cover(FileRange range, const Visitor& visit) const;

    /// Whether the digest of this byte has gone with a damaged page.
    [[nodiscard]] bool has_lost(std::uint64_t address) const;

    /// A page, and the addresses at which its extents may start.
    struct Node {
        Extent stored;
        FileRange keys;
        unsigned depth = 0;

        /// Of its `page`, which is a branch.
        [[nodiscard]] Node child(const Page& page, std::size_t index) const noexcept;
    };
    [[nodiscard]] const Node& root() const noexcept { return root_; }
    [[nodiscard]] std::shared_ptr<const Page> load(const Node& node) const;

private:
    void walk(const Node& node, FileRange range, const Visitor& visit) const;
    [[nodiscard]] Page read(const Node& node) const;

    std::shared_ptr<const format::decode::Source> file_;
    std::uint64_t base_;
    std::uint64_t serial_;
    Node root_;
    std::shared_ptr<const Page> root_page_;
    mutable format::decode::Cache<std::uint64_t> pages_{4 * MiB};  ///< By their place in the tree.
};

/// \throws FormatError, which says that the bytes of `extent` are not those that were sealed.
[[noreturn]] void refuse(FileRange extent);

}  // namespace cistern::seal
