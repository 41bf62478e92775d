/// \file
/// Reserving disk space before HDF5 needs it, since HDF5 does not survive running out.
#pragma once

#include "base/sys/file.hpp"

namespace cistern::sys {

/// Counts the bytes that a file is expected to hold, and keeps space reserved somewhat beyond them.
/// Every rank has one, to check its own file-size limit; only one rank passes the open `file`.
class Reservation {
public:
    Reservation(std::filesystem::path path, std::uint64_t size_bytes)
        : path_(std::move(path)), used_(size_bytes), reserved_(size_bytes) {}

    [[nodiscard]] const std::filesystem::path& path() const noexcept { return path_; }

    /// Whether `add` would need no system call.
    [[nodiscard]] bool covers(std::uint64_t bytes) const noexcept;

    /// Expects `bytes` more. \throws IoError, and leaves the count and the file as they were.
    void add(std::uint64_t bytes, const File* file);

    /// Only finds out whether `add` would succeed.
    void try_out(std::uint64_t bytes, const File* file) const;

    /// Replaces the estimate by the true number.
    void set_used(std::uint64_t bytes) noexcept { used_ = bytes; }

private:
    std::filesystem::path path_;
    std::uint64_t used_;
    std::uint64_t reserved_;
};

}  // namespace cistern::sys
