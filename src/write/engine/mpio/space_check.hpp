/// \file
/// Reserving disk space before HDF5 needs it, since HDF5 does not survive running out.
#pragma once

#include "write/engine/backend.hpp"

namespace cistern::engine::mpio {

/// Every member is local. Each rank checks its file-size limit, and rank 0 allocates. HDF5 cuts
/// off what is left over when it closes the file. \throws IoError
class SpaceCheck {
public:
    explicit SpaceCheck(const Setup& setup)
        : path_(setup.path), file_(setup.file), used_(setup.size_bytes), reserved_(used_) {}

    /// Checks that an iteration without contents fits, and leaves the file as it is.
    void check_metadata() const;
    void reserve(const Round& round);
    void reserve(const Attributes& attributes);

private:
    /// Keeps space reserved somewhat beyond `bytes` more.
    void expect(std::uint64_t bytes);
    void allocate_up_to(std::uint64_t end) const;

    std::filesystem::path path_;
    const sys::File* file_;
    std::uint64_t used_;  ///< An estimate.
    std::uint64_t reserved_;
};

}  // namespace cistern::engine::mpio
