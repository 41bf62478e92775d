/// \file
/// The HDF5 identifiers that appear in the interface.
#pragma once

#include <hdf5.h>

namespace splash {

typedef hid_t H5Handle;
const H5Handle INVALID_HANDLE = -1;

/// Owns an open attribute.
class H5AttributeId {
public:
    explicit H5AttributeId(hid_t id = INVALID_HANDLE) : id_(id) {}
    H5AttributeId(const H5AttributeId&) = delete;
    H5AttributeId& operator=(const H5AttributeId&) = delete;
    ~H5AttributeId();

    /// Hands the attribute to the caller, and leaves this object empty.
    hid_t release() {
        const hid_t id = id_;
        id_ = INVALID_HANDLE;
        return id;
    }

    operator hid_t() const { return id_; }  // NOLINT(*-explicit-*)

private:
    hid_t id_;
};

}  // namespace splash
