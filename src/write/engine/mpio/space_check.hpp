/// \file
/// Estimating the disk space that a round needs, and reserving it.
#pragma once

#include "base/sys/reservation.hpp"
#include "write/engine/backend.hpp"

namespace cistern::engine::mpio {

/// Every member is local. Each rank checks its file-size limit, and rank 0 allocates. HDF5 cuts
/// off what is left over when it closes the file. \throws IoError
class SpaceCheck {
public:
    explicit SpaceCheck(const Setup& setup)
        : reservation_(setup.path, setup.size_bytes), file_(setup.file) {}

    /// Checks that an iteration without contents fits, and leaves the file as it is.
    void check_metadata() const { reservation_.try_out(0, file_); }
    void reserve(const Round& round);
    void reserve(const Attributes& attributes);

private:
    sys::Reservation reservation_;
    const sys::File* file_;
};

}  // namespace cistern::engine::mpio
