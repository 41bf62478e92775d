/// \file
/// Strings of fixed and of variable length.
#pragma once

#include <splash/core/coltype.hpp>

namespace splash {

class ColTypeString : public CollectionType {
public:
    /// Of variable length. An element is a `char*`; a read stores one that the caller `free`s.
    ColTypeString();

    /// Of `len` characters. An element takes `len + 1` bytes.
    ColTypeString(size_t len);  // NOLINT(*-explicit-*)

    size_t getSize() const override;
    std::string toString() const override;
    bool isVariableLength() const;
    bool isNullTerminated() const;

    /// A new object with a copy of that very type, if it is a string; otherwise NULL.
    static CollectionType* genType(hid_t id);

private:
    explicit ColTypeString(const cistern::classic::SharedType& shared);

    cistern::classic::SharedType shared_;
};

}  // namespace splash
