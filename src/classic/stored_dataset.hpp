/// \file
/// A dataset that is being read, seen in three dimensions.
#pragma once

#include "classic/arguments.hpp"
#include "hdf5/reference.hpp"

namespace cistern::classic {

/// Where a block goes in the caller's memory.
struct Destination {
    void* buffer;
    Dimensions size;  ///< Of the whole buffer.
    Dimensions offset;
};

/// Every member is local.
class StoredDataset {
public:
    /// Follows a reference. \throws NotFoundError; FormatError, also for more than three axes.
    StoredDataset(hid_t file, const std::string& path);

    [[nodiscard]] hid_t dataset() const noexcept { return region_.dataset; }
    /// The stored type, in this machine's byte order.
    [[nodiscard]] hid_t type() const noexcept { return type_; }
    /// (1,1,1) for a null dataspace.
    [[nodiscard]] const Dimensions& size() const noexcept { return size_; }
    [[nodiscard]] bool is_empty() const { return region_.shape.elements() == 0; }

    /// The numbers on the axes that the dataset has, and `padding` on the others.
    [[nodiscard]] Dimensions on_own_axes(Dimensions numbers, hsize_t padding) const;

    /// Reads the block of size `count` at `offset`, as elements of `type`.
    /// \throws UsageError if it leaves the dataset or the buffer.
    void read(const Dimensions& offset, const Dimensions& count, hid_t type,
              const Destination& destination) const;

private:
    h5::Region region_;
    h5::Datatype type_;
    Dimensions size_;
};

}  // namespace cistern::classic
