/// \file
/// The locks that keep other jobs and programs from writing a file.
#pragma once

#include "read/series/lock_file.hpp"

namespace cistern::series {

/// Another job or program is writing a file.
class BusyError : public IoError {
public:
    using IoError::IoError;
};

/// A job's lock is normally a mark on the file itself. On NFS that would be in the way: Open MPI
/// locks the whole file around each write and would wait for ever, and a viewer's `flock` would be
/// refused. Where locks stay on their node, it would tell others nothing. In both cases a lock file
/// takes its place. Nodes may differ in this, so a job that has taken one kind looks for the other.
///
/// No member waits. Those that refuse throw a `BusyError`.
class Lock {
public:
    Lock() = default;
    /// Opens the file, and locks nothing yet.
    Lock(const std::filesystem::path& path, std::filesystem::path lock_path);

    /// Opens a committed file, and refuses it if a program such as h5py holds libhdf5's lock for
    /// writing. From then on those are refused, while programs that only read are not.
    [[nodiscard]] static Lock against_programs(const std::filesystem::path& path);

    /// False in a forked child too.
    [[nodiscard]] bool is_open() const noexcept { return holder_.is_open(); }
    [[nodiscard]] const sys::File& file() const noexcept { return holder_.file(); }

    /// Keeps other jobs out while this one writes the file. `insist` is as for `LockFile`.
    void take(bool insist = false);
    /// The same for the moment in which it is renamed or removed. This needs no right to write it,
    /// and makes no lock file that a kill could leave.
    void take_briefly() const;

    /// The same for the moment in which it is replaced. On NFS only a lock file keeps others out,
    /// so this takes one there, if the kernel frees that after a kill.
    void take_to_replace();
    /// Closes the file, and keeps only a lock file.
    void close_file() noexcept { holder_ = {}; }

    /// After `take`. Whether all nodes can tell from the kernel's locks that it is held.
    [[nodiscard]] bool is_reliable() const noexcept { return lock_file_.is_reliable(); }
    /// After `take`. Whether whoever wrote the file last is known to have stopped.
    [[nodiscard]] bool knows_last_writer_gone() const noexcept {
        return is_reliable() || lock_file_.found().has_value();
    }
    /// Lets go in a way that makes that true for the next job.
    void leave() noexcept;

    /// Moves a lock that has been taken to the lock file, because other nodes use NFS.
    void move_to_lock_file();

private:
    [[nodiscard]] bool can_carry_mark() const;
    [[noreturn]] void refuse() const;

    std::filesystem::path lock_path_;
    bool is_writable_ = false;
    sys::LockHolder holder_;
    LockFile lock_file_;
};

/// Refuses a file whose superblock says that libhdf5 has it open for writing. That shows where
/// HDF5's locks are turned off, and also after such a program was killed.
void refuse_if_open_for_writing(const sys::File& file);

/// Refuses a file that any job or program is writing. Returns a lock that keeps it so for a moment.
[[nodiscard]] Lock lock_idle(const std::filesystem::path& path);

/// Whether a job is writing this file in place.
[[nodiscard]] bool is_being_written(const sys::File& file);

}  // namespace cistern::series
