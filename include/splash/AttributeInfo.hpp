/// \file
/// An attribute that has been looked up.
#pragma once

#include <splash/CollectionType.hpp>
#include <splash/DCException.hpp>
#include <splash/Dimensions.hpp>
#include <splash/core/handles.hpp>

#include <memory>
#include <string>

namespace cistern {
namespace classic {
class AttributeCopy;
}
}  // namespace cistern

namespace splash {

/// Holds a copy of an attribute, so it keeps no file open and outlives the collector. Every member
/// is local. After `close`, those that can fail throw `DCException`.
class AttributeInfo {
public:
    /// Takes over an open attribute.
    explicit AttributeInfo(hid_t attr);
    explicit AttributeInfo(H5AttributeId& attr);

    /// For the library's own use.
    explicit AttributeInfo(std::shared_ptr<const cistern::classic::AttributeCopy> copy);

    /// The bytes of the whole value, with terminators; a pointer for each variable-length string.
    size_t getMemSize();

    /// Valid until this object is assigned to, closed or destroyed.
    const CollectionType& getType();

    /// 1 for a single value.
    uint32_t getNDims();

    /// \throws DCException for more than three axes.
    Dimensions getDims();

    /// Whether there is one axis with one element.
    bool isScalar();

    /// Whether the elements are strings of variable length.
    bool isVarSize();

    /// Empty after `close`.
    std::string readName();

    /// Converts to `colType`. \throws DCException if HDF5 has no such conversion.
    void read(const CollectionType& colType, void* buf);
    bool readNoThrow(const CollectionType& colType, void* buf);

    /// Reads the stored type. \throws DCException unless `bufSize` equals `getMemSize()`.
    void read(void* buf, size_t bufSize);

    /// Copies of this object stay valid.
    void close();

    friend void swap(AttributeInfo& left, AttributeInfo& right) noexcept {
        left.copy_.swap(right.copy_);
        left.type_.swap(right.type_);
    }

private:
    const cistern::classic::AttributeCopy& copy() const;

    std::shared_ptr<const cistern::classic::AttributeCopy> copy_;
    std::shared_ptr<const CollectionType> type_;  ///< Made when it is first asked for.
};

}  // namespace splash
