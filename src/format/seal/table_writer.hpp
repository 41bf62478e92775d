/// \file
/// Making the pages of a table, or of a changed one.
#pragma once

#include "format/seal/table.hpp"

namespace cistern::seal {

/// Where the pages of a table go.
struct PageStore {
    /// Returns the address of the bytes. It may append zeros to them.
    std::function<std::uint64_t(std::vector<std::byte>& bytes)> put;
    /// Gets each page that a change makes needless, before those that replace it are `put`.
    std::function<void(FileRange)> release = {};
};

/// All lists of extents and pages ascend, and nothing in them overlaps.
class TableWriter {
public:
    /// `base` is the address of the file's superblock.
    TableWriter(PageStore store, std::uint64_t base) : store_(std::move(store)), base_(base) {}

    [[nodiscard]] PageRefs leaves(std::span<const Extent> extents) const;

    /// The top of a table for each stretch of extents without a gap. Other tables may fill the
    /// gaps.
    [[nodiscard]] PageRefs stretches(std::span<const Extent> extents) const;

    /// The tops of such tables, and leaves for `extents` between them.
    [[nodiscard]] PageRefs leaves_among(PageRefs tops, std::span<const Extent> extents) const;

    /// One page that leads to all of these, which need not be of one height. \pre There is one.
    [[nodiscard]] PageRef join(PageRefs pages) const;

    /// The top pages of a table like `old`, but without its extents that reach into `cleared`, and
    /// with those `added`. Those without a hash lose only the cleared bytes. It shares all pages
    /// with `old` that this leaves alone. \pre `cleared` includes what is added.
    [[nodiscard]] PageRefs update(const Table& old, const FileRanges& cleared,
                                  std::span<const Extent> added) const;

private:
    [[nodiscard]] PageRefs branches(std::span<const PageRef> children) const;
    [[nodiscard]] PageRefs rewrite(const Table& old, const Table::Node& node,
                                   const FileRanges& cleared, std::span<const Extent> added) const;
    [[nodiscard]] PageRef put(std::uint64_t first, std::vector<std::byte> bytes) const;

    PageStore store_;
    std::uint64_t base_;
};

}  // namespace cistern::seal
