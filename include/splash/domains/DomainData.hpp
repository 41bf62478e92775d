/// \file
/// The data that was read for a domain.
#pragma once

#include <splash/DCException.hpp>
#include <splash/core/handles.hpp>
#include <splash/domains/Domain.hpp>

#include <string>

namespace cistern {
namespace classic {
struct DomainBuffer;
}
}  // namespace cistern

namespace splash {

enum DCDataType {
    DCDT_UNKNOWN,  ///< Every type but these:
    DCDT_FLOAT32,
    DCDT_FLOAT64,
    DCDT_INT32,
    DCDT_INT64,
    DCDT_UINT32,
    DCDT_UINT64
};

/// Where the data of a lazy entry lies.
struct DomainH5Ref {
    int dataClass;
    hid_t handle;  ///< Tells the collector which of its files; not an HDF5 identifier.
    int32_t id;
    std::string name;
    Dimensions dstBuffer;
    Dimensions dstOffset;
    Dimensions srcSize;
    Dimensions srcOffset;
};

class DomainData : public Domain {
public:
    /// Allocates the buffer. \throws DCException if it is too large.
    DomainData(const Domain& domain, Dimensions extents, size_t typeSize, DCDataType dataType);
    DomainData(const DomainData&) = delete;
    DomainData& operator=(const DomainData&) = delete;
    virtual ~DomainData();

    /// The extents of the buffer. For Poly data they are unrelated to `getSize()`.
    Dimensions& getElements() { return elements; }

    /// NULL after `freeData`.
    void* getData() { return data; }
    void freeData();

    size_t getTypeSize() { return datatypeSize; }
    DCDataType getDataType() { return datatype; }

    /// The `printf` conversion of an element. \throws DCException for `DCDT_UNKNOWN`.
    std::string getFormatString();

    /// For the collectors.
    void setLoadingReference(int dataClass, hid_t handle, int32_t id, const char* name,
                             Dimensions dstBuffer, Dimensions dstOffset, Dimensions srcSize,
                             Dimensions srcOffset);

    /// NULL unless the entry is lazy.
    DomainH5Ref* getLoadingReference() { return loadingReference; }

protected:
    Dimensions elements;
    uint8_t* data = nullptr;
    DomainH5Ref* loadingReference = nullptr;
    DCDataType datatype;
    size_t datatypeSize;

private:
    friend struct cistern::classic::DomainBuffer;
};

}  // namespace splash
