/// \file
/// The base of all element types.
#pragma once

#include <hdf5.h>

#include <string>

#define H5DataType hid_t

namespace splash {

/// Describes one element, in memory and in the file alike. A subclass sets `type`, and closes it.
class CollectionType {
public:
    virtual ~CollectionType() = default;

    /// The object keeps the identifier.
    const H5DataType& getDataType() const { return type; }

    /// The bytes of an element; for a fixed string, without the terminator.
    virtual size_t getSize() const = 0;

    virtual std::string toString() const = 0;

protected:
    explicit CollectionType(H5DataType inType = -1) : type(inType) {}

    H5DataType type;
};

}  // namespace splash
