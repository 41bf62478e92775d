/// \file
/// Objects that are made first and named later, so that one which fails is never listed.
///
/// HDF5's anonymous objects are not safe for that as they are. The file format has no way to store
/// a link count of 0, so a header that leaves the metadata cache comes back with a count of 1.
/// `H5Olink` then does not lift the object's mark for deletion, and closing it deletes it, name or
/// no name. So every anonymous object gets one counted reference at once, in place of a link, and
/// gives it up only after it has a real one. On an MPI-IO file, all of this is collective.
#pragma once

#include "hdf5/handle.hpp"

namespace cistern::h5 {

/// Gives up the reference that `keep_unnamed` took, and closes the object.
inline herr_t close_unnamed(hid_t object) {
    const herr_t released = H5Odecr_refcount(object);
    return H5Oclose(object) < 0 ? -1 : released;
}

/// A group, dataset or committed type. Closing it deletes it, unless a link leads to it by then.
using Unnamed = Handle<close_unnamed>;

/// Takes over what `H5Gcreate_anon`, `H5Dcreate_anon` or `H5Tcommit_anon` has just made. No other
/// call on the file may come in between, since it could push the header out of the cache.
[[nodiscard]] inline Unnamed keep_unnamed(hid_t created) {
    Object object(created);
    check(H5Oincr_refcount(object), "count a reference to a new object");
    return Unnamed(object.release());
}

/// An ordinary handle for an object that has been linked.
template <class Named>
[[nodiscard]] Named now_named(Unnamed object) {
    Named named(object.release());
    check(H5Odecr_refcount(named), "count the links to a new object");
    return named;
}

}  // namespace cistern::h5
