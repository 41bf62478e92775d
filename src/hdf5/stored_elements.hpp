/// \file
/// Memory for elements that may point to data which HDF5 allocates.
#pragma once

#include "hdf5/handle.hpp"

#include <cstddef>
#include <vector>

namespace cistern::h5 {

/// Elements that HDF5 reads in their stored type. Owns the variable-length data that they point to.
class StoredElements {
public:
    /// Starts as zeros. `type` and `space` must outlive it.
    StoredElements(hid_t type, hid_t space, std::size_t count);
    StoredElements(const StoredElements&) = delete;
    StoredElements& operator=(const StoredElements&) = delete;
    ~StoredElements();

    [[nodiscard]] std::byte* data() noexcept { return bytes_.data(); }

private:
    hid_t type_;
    hid_t space_;
    std::vector<std::byte> bytes_;
};

/// Whether elements of `type` are, in memory, anything but their bytes in the file.
[[nodiscard]] bool points_elsewhere(hid_t type);

}  // namespace cistern::h5
