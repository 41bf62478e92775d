/// \file
/// The memory that reading takes.
#pragma once

#include "core/scratch.hpp"
#include "h5/handle.hpp"

#include <cistern/shape.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace cistern::reader {

/// Whether an array of `shape` takes more than `limit` bytes, were none of its axes empty.
[[nodiscard]] bool exceeds(const Shape& shape, std::size_t element_bytes, std::uint64_t limit);

/// \throws IoError if the machine cannot hold so many elements. Asking for them might succeed, and
/// get the process killed when it fills them.
void check_memory(std::uint64_t count, std::size_t element_bytes);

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

}  // namespace cistern::reader
