/// \file
/// The kernel's locks on a file.
#pragma once

#include "base/sys/file.hpp"

#include <memory>

namespace cistern::sys {

enum class LockResult : std::uint8_t { taken, held_by_another, unsupported };

/// A descriptor that is opened to carry locks. They end with this object or with its process: a
/// lock lasts while any copy of its descriptor is open, so a forked child is given none.
/// No member waits.
class LockHolder {
public:
    LockHolder() = default;
    LockHolder(std::filesystem::path path, File::Mode mode);

    /// False in a forked child too.
    [[nodiscard]] bool is_open() const noexcept { return file_ && file_->is_open(); }
    [[nodiscard]] const File& file() const noexcept { return *file_; }

    /// Marks the file as being written by a job. No `flock` of a local file system conflicts.
    /// \pre It is open for writing.
    [[nodiscard]] LockResult mark() const;
    void unmark() const;

    /// Takes a shared `flock`, as libhdf5 does to read a file. It takes an exclusive one to write.
    [[nodiscard]] LockResult share() const;

private:
    struct Release {
        void operator()(File* file) const noexcept;
    };
    std::unique_ptr<File, Release> file_;
};

/// What `LockHolder::mark` would return, through another descriptor than that which has the mark.
[[nodiscard]] LockResult probe_mark(const File& file);

}  // namespace cistern::sys
