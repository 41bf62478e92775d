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
    /// `object` is any in a file that was opened with `driver_access`.
    explicit DecodedFile(hid_t object);

    [[nodiscard]] const Image& image() const noexcept { return *image_; }
    /// \pre It lies in this file.
    [[nodiscard]] format::decode::Object object(hid_t open) const;

private:
    explicit DecodedFile(const std::shared_ptr<const Image>& image);

    std::shared_ptr<const Image> image_;
};

}  // namespace cistern::h5
