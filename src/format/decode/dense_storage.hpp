/// \file
/// Where an object keeps many links or attributes: their messages lie in a fractal heap, and a
/// B-tree lists them by the hash of their names (specification IV.A.2.c and IV.A.2.v).
#pragma once

#include "format/decode/btree2.hpp"
#include "format/decode/fractal_heap.hpp"
#include "format/decode/object.hpp"

namespace cistern::format::decode {

class DenseStorage {
public:
    /// Gets a message's body and, for an attribute whose object tracks it, the creation order.
    using Visitor = std::function<void(const Piece& body, std::optional<std::uint32_t> order)>;

    /// `kind` is `Message::link` or `Message::attribute`. Nothing if they lie in the header.
    [[nodiscard]] static std::optional<DenseStorage> of(const Object& object, Message kind);

    [[nodiscard]] const FractalHeap& heap() const noexcept { return heap_; }

    /// In the order of their hashes.
    void for_each(const Visitor& visit) const { for_hashes(0, ~std::uint32_t{0}, visit); }

    /// Those whose names have the hash that `name` has: seldom more than one.
    void for_each_like(std::string_view name, const Visitor& visit) const;

private:
    DenseStorage(const File& file, Message kind, bool has_order, Cursor& addresses);

    void for_hashes(std::uint32_t first, std::uint32_t last, const Visitor& visit) const;

    const File* file_;
    bool has_links_;
    bool has_order_;
    FractalHeap heap_;
    Btree2 index_;
};

}  // namespace cistern::format::decode
