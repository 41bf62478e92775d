/// \file
/// The decoder's view of a file that libhdf5 has open.
#pragma once

#include "format/decode/object.hpp"
#include "hdf5/handle.hpp"
#include "hdf5/image.hpp"

namespace cistern::h5 {

/// It shows the objects that have not changed since the file was last flushed.
class DecodedFile : public format::decode::File {
public:
    /// `image` must outlive it.
    explicit DecodedFile(const Image& image);
    /// `object` is any in a file that was opened with `driver_access`, and that must stay open.
    explicit DecodedFile(hid_t object);

    /// \pre It lies in this file.
    [[nodiscard]] format::decode::Object object(hid_t open) const;
};

}  // namespace cistern::h5
