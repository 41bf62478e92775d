/// \file
/// The links of a group in the oldest format: a B-tree over nodes of entries, whose names lie in a
/// local heap (specification III.B, III.C and IV.A.2.r).
#pragma once

#include "format/decode/btree1.hpp"
#include "format/decode/link.hpp"
#include "format/decode/local_heap.hpp"

namespace cistern::format::decode {

class SymbolTable {
public:
    /// From the body of a Symbol Table message.
    SymbolTable(const File& file, Cursor in);

    [[nodiscard]] std::optional<Link> find(std::string_view name) const;
    /// Sorted by name.
    [[nodiscard]] std::vector<Link> links() const;

    [[nodiscard]] std::size_t bytes_held() const noexcept { return names_.data().bytes.size(); }

private:
    struct Search;

    const File* file_;
    Btree1 tree_;
    LocalHeap names_;
};

}  // namespace cistern::format::decode
