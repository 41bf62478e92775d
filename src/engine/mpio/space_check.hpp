/// \file
/// Securing disk space before HDF5 needs it, since parallel HDF5 does not survive running out.
#pragma once

#include "engine/backend.hpp"

namespace cistern::engine::mpio {

/// Every member is local. Each rank checks its file-size limit, and rank 0 allocates. HDF5 cuts
/// off what is left over when it closes the file. \throws IoError
class SpaceCheck {
public:
    explicit SpaceCheck(const Target& target) : path_(target.path), file_(target.file) {}

    /// Room for an iteration without contents, before HDF5 opens the file.
    void check_metadata();
    void reserve(hid_t file, const Round& round);
    void reserve(hid_t file, const Attributes& attributes);

private:
    void reserve(hid_t file, std::uint64_t bytes);

    std::filesystem::path path_;
    const sys::File* file_;
    std::uint64_t reserved_ = 0;
};

}  // namespace cistern::engine::mpio
