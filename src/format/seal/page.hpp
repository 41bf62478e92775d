/// \file
/// The pages of a seal's table. A leaf lists extents, and a branch lists other pages.
#pragma once

#include "format/seal/extent.hpp"

namespace cistern::seal {

/// Leads to a page, and vouches for it.
struct PageRef {
    std::uint64_t first = 0;  ///< The address of the first extent at or below that page.
    Extent stored = {};       ///< The page's own bytes.
};

using PageRefs = std::vector<PageRef>;

/// At most one list has entries, and they ascend.
struct Page {
    Extents extents;
    PageRefs children;
    bool is_damaged = false;  ///< Then one `unhashed` extent stands for all that it has covered.

    [[nodiscard]] std::size_t bytes_held() const noexcept {
        return extents.size() * sizeof(Extent) + children.size() * sizeof(PageRef);
    }
};

/// \name Each takes the address of the superblock as `base`
/// Zeros may follow a page.
/// \{
[[nodiscard]] std::vector<std::byte> encode_leaf(std::span<const Extent> extents,
                                                 std::uint64_t base);
[[nodiscard]] std::vector<std::byte> encode_branch(std::span<const PageRef> children,
                                                   std::uint64_t base);
/// \throws FormatError
[[nodiscard]] Page decode_page(ByteSpan bytes, std::uint64_t base);
/// \}

}  // namespace cistern::seal
