/// \file
/// A POSIX file. Every failure is an `IoError` (a missing file: `NotFoundError`) that names it.
#pragma once

#include "base/file_ranges.hpp"

#include <cistern/error.hpp>

#include <sys/uio.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string_view>

namespace cistern::sys {

/// The disk is full, or the quota is used up.
class NoSpaceError : public IoError {
public:
    using IoError::IoError;
};

/// A file that was to be new is there already.
class ExistsError : public IoError {
public:
    using IoError::IoError;
};

/// Tells a file from one that has replaced it, or from its own earlier state.
struct Identity {
    std::uint64_t device = 0;
    std::uint64_t inode = 0;
    std::uint64_t size = 0;
    std::int64_t modified_ns = 0;

    friend auto operator<=>(const Identity&, const Identity&) = default;
};

class File {
public:
    /// With `write_through`, each write updates just its own bytes on the disk or the server. An
    /// NFS client may otherwise send the whole page, and undo what another node has put there.
    enum class Mode : std::uint8_t { read, update, write_through, update_or_create, create_new };

    File() = default;
    File(std::filesystem::path path, Mode mode);
    File(const File&) = delete;
    File& operator=(const File&) = delete;
    File(File&& other) noexcept;
    File& operator=(File&& other) noexcept;
    /// Closes without a check; a file that was written needs `close`.
    ~File();

    [[nodiscard]] bool is_open() const noexcept { return descriptor_ >= 0; }
    [[nodiscard]] int descriptor() const noexcept { return descriptor_; }
    [[nodiscard]] const std::filesystem::path& path() const noexcept { return path_; }
    [[nodiscard]] Identity identity() const;
    /// Whether `path()` still leads to this file.
    [[nodiscard]] bool has_its_name() const;
    /// A second descriptor of the same open file, which shares its lock.
    [[nodiscard]] File duplicate() const;

    /// Reads until `bytes` is full or the file ends, and returns how many there were.
    [[nodiscard]] std::size_t read_some(std::uint64_t offset, std::span<std::byte> bytes) const;
    /// \throws FormatError if the file ends too soon.
    void read(std::uint64_t offset, std::span<std::byte> bytes) const;
    /// The same for several pieces that follow each other in the file; uses `pieces` up.
    void read(std::uint64_t offset, std::span<iovec> pieces) const;

    /// The parts of `range` that are not holes, as far as the file system tells.
    [[nodiscard]] std::vector<FileRange> written_parts(FileRange range) const;

    /// From now on this object reads `range` from the bytes at `source`. Ranges do not overlap.
    void redirect(FileRange range, std::uint64_t source);

    /// Writes all of it, in calls below 1 GiB, and goes on after a short write.
    void write(std::uint64_t offset, std::span<const std::byte> bytes) const;
    /// The same for several pieces that follow each other in the file; uses `pieces` up.
    void write(std::uint64_t offset, std::span<iovec> pieces) const;
    void write_zeros(FileRange range) const;

    /// Reserves space, so that a full disk shows before any write. Returns false if the file
    /// system cannot do that.
    bool allocate(std::uint64_t offset, std::uint64_t size) const;
    /// Takes space past the end without making the file longer, if it is to be had. Cutting the
    /// file gives it back.
    void reserve_past_end(std::uint64_t size) const noexcept;
    /// Gives the space under `range` back, if the file system can. Its bytes are then undefined.
    void deallocate(FileRange range) const noexcept;
    void resize(std::uint64_t size) const;
    /// Makes this empty file a copy of `source`.
    void copy_from(const File& source) const;
    /// Replaces whatever has that name, atomically.
    void rename(std::filesystem::path path);
    /// Returns false, and does nothing, if something has that name.
    [[nodiscard]] bool rename_unless_taken(std::filesystem::path path);
    void sync() const;
    /// Starts what `sync` will wait for, and returns at once.
    void start_writeback(FileRange range) const noexcept;
    /// Gives the file a time of modification other than that of `before`.
    /// Writes alone might not: Lustre keeps whole seconds, and Linux before 6.13 a coarse clock.
    void stamp(const Identity& before) const noexcept;
    /// Reports delayed write errors. On CephFS only a sync does that, so there it syncs.
    void close();

private:
    [[nodiscard]] std::size_t read_stored(std::uint64_t offset, std::span<std::byte> bytes) const;

    std::filesystem::path path_;
    int descriptor_ = -1;
    /// By the end of each redirected range, its source.
    std::map<std::uint64_t, FileRange> redirections_;
};

[[nodiscard]] Identity identity_at(const std::filesystem::path& path);
/// Nothing if there is no such file.
[[nodiscard]] std::optional<Identity> identity_if_any(const std::filesystem::path& path);

/// Throws the error for `errno`, as in `cannot rename "a": No space left on device`.
[[noreturn]] void throw_errno(std::string_view action, const std::filesystem::path& path);

/// \throws IoError if this process may not have a file of `size`: the kernel would kill it.
void check_size_limit(const std::filesystem::path& path, std::uint64_t size);

}  // namespace cistern::sys
