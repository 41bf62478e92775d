/// \file
/// An object's attributes, compact or dense (specification IV.A.2.m).
#pragma once

#include "format/decode/dataspace.hpp"
#include "format/decode/datatype.hpp"
#include "format/decode/object.hpp"

namespace cistern::format::decode {

/// Its contents are decoded on demand, so one with an unknown type does not hide the others.
class Attribute {
public:
    struct Contents {
        Datatype type;
        Dataspace space;
        Piece elements;  ///< Exactly all of them, as stored.
    };

    Attribute(const Object& object, Piece body, std::optional<std::uint32_t> creation_order);

    [[nodiscard]] std::string_view name() const noexcept { return name_; }
    /// Nothing unless the object tracks it.
    [[nodiscard]] std::optional<std::uint32_t> creation_order() const noexcept { return order_; }
    [[nodiscard]] Contents contents() const;

private:
    const File* file_;
    Structure structure_;
    Piece body_;
    std::optional<std::uint32_t> order_;
    unsigned flags_ = 0;
    std::string_view name_;
    ByteSpan type_;
    ByteSpan space_;
    ByteSpan elements_;
};

/// Sorted by the bytes of their names.
[[nodiscard]] std::vector<Attribute> attributes_of(const Object& object);

[[nodiscard]] std::optional<Attribute> find_attribute(const Object& object, std::string_view name);

}  // namespace cistern::format::decode
