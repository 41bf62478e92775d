#include "write/series/lock.hpp"

#include "base/message.hpp"
#include "base/sys/directory.hpp"
#include "base/sys/file_system.hpp"
#include "base/sys/hazards.hpp"
#include "format/journal/superblock.hpp"
#include "read/series/temporary.hpp"

#include <fcntl.h>
#include <unistd.h>

namespace cistern::series {
namespace {

namespace fs = std::filesystem;
using sys::File;
using sys::LockResult;

bool is_marked(const File& file) { return sys::probe_mark(file) == LockResult::held_by_another; }

[[noreturn]] void refuse_busy(const File& file, std::string_view reason) {
    throw BusyError(concat("cannot write ", quote(file.path().native()), ": ", reason));
}

}  // namespace

Lock::Lock(const fs::path& path, fs::path lock_path)
    : lock_path_(std::move(lock_path)),
      is_writable_(faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) == 0),
      holder_(path, is_writable_ ? File::Mode::update : File::Mode::read) {}

Lock Lock::against_programs(const fs::path& path) {
    Lock lock(path, lock_name(sys::file_behind(path)));
    if (lock.holder_.share() == LockResult::held_by_another) {
        refuse_busy(lock.file(), "another program has it open for writing; close it there first");
    }
    return lock;
}

bool Lock::can_carry_mark() const {
    return is_writable_ && sys::file_system_of(file()) != sys::FileSystem::nfs &&
           !sys::has_local_locks(file());
}

void Lock::take(bool insist) {
    const LockResult result = can_carry_mark() ? holder_.mark() : LockResult::unsupported;
    const bool is_ours = result == LockResult::unsupported
                             ? lock_file_.try_take(lock_path_, insist) && !is_marked(file())
                             : result == LockResult::taken && !LockFile::is_taken(lock_path_);
    if (!is_ours) {
        refuse();
    }
}

void Lock::take_briefly() const {
    const bool is_held =
        can_carry_mark() ? holder_.mark() == LockResult::held_by_another : is_marked(file());
    if (is_held || LockFile::is_taken(lock_path_)) {
        refuse();
    }
}

void Lock::take_to_replace() {
    if (sys::file_system_of(file()) == sys::FileSystem::nfs && !sys::has_local_locks(file())) {
        take();
    } else {
        take_briefly();
    }
}

void Lock::leave() noexcept {
    if (!is_reliable()) {
        lock_file_.leave("");
    }
}

void Lock::move_to_lock_file() {
    if (!lock_file_.is_held()) {
        if (!lock_file_.try_take(lock_path_)) {
            refuse();
        }
        holder_.unmark();
    }
}

void Lock::refuse() const {
    const std::string owner = LockFile::note_in(lock_path_).value_or("");
    if (is_reliable() && owner.empty()) {
        refuse_busy(file(), "another job is writing it");
    }
    refuse_busy(file(), concat("another job, on the host ", quote(owner.substr(0, owner.find(' '))),
                               ", is writing it or was killed, and this file system's locks cannot "
                               "tell which. If it has ended, run `cistern recover --force` on it"));
}

void refuse_if_open_for_writing(const File& file) {
    if (const auto found = journal::find_superblock(file); found && found->is_open_for_writing) {
        refuse_busy(file,
                    "another program has it open for writing, or was killed while it had. Close it "
                    "there or, if that program has ended, run `h5clear -s` on it");
    }
}

Lock lock_idle(const fs::path& path) {
    Lock lock = Lock::against_programs(path);
    lock.take_briefly();
    refuse_if_open_for_writing(lock.file());
    return lock;
}

bool is_being_written(const File& file) {
    // In the order in which a lock moves.
    return is_marked(file) || LockFile::is_taken(lock_name(sys::file_behind(file.path())));
}

}  // namespace cistern::series
