/// \file
/// Where in a file the driver puts what HDF5 allocates.
#pragma once

#include "base/file_ranges.hpp"

namespace cistern::h5 {

/// By default every allocation extends the file, as with HDF5's own drivers.
class AddressSpace {
public:
    /// The end of all that is allocated: HDF5's "EOA", from the start of the file.
    [[nodiscard]] std::uint64_t end() const noexcept { return end_; }
    void set_end(std::uint64_t end) noexcept { end_ = end; }

    [[nodiscard]] std::uint64_t allocate(std::uint64_t size, bool is_metadata);

    /// From now on allocations fill `free` first, and metadata is kept together.
    /// `withheld` is not handed out, but counts as free in the end.
    void start_reusing(FileRanges free, FileRange withheld) {
        free_ = std::move(free);
        withheld_ = withheld;
    }
    [[nodiscard]] bool is_reusing() const noexcept { return free_.has_value(); }

    /// Returns what is still free. \pre `is_reusing()`
    [[nodiscard]] FileRanges stop_reusing();

private:
    /// At least `least` bytes, and as many as `most` if they are to be had in the same place.
    FileRange take(std::uint64_t least, std::uint64_t most);

    std::uint64_t end_ = 0;
    std::optional<FileRanges> free_;
    FileRange withheld_;
    FileRange metadata_block_;          ///< Set aside for the next metadata.
    std::uint64_t metadata_bytes_ = 0;  ///< Allocated so far.
};

}  // namespace cistern::h5
