/// \file
/// A local heap: the names in a symbol table, or those of raw files (specification III.D).
#pragma once

#include "format/decode/file.hpp"

namespace cistern::format::decode {

class LocalHeap {
public:
    LocalHeap(const File& file, std::uint64_t address);

    /// The text lies in `data()`.
    [[nodiscard]] std::string_view text_at(std::uint64_t offset) const;
    [[nodiscard]] const Piece& data() const noexcept { return data_; }

private:
    Structure heap_;
    Piece data_;
};

}  // namespace cistern::format::decode
