#include "base/sys/lock_holder.hpp"

#include "base/limits.hpp"
#include "base/sys/uninterrupted.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/file.h>

#include <cerrno>
#include <mutex>
#include <set>

namespace cistern::sys {
namespace {

/// The files of all holders, which the child of a `fork` closes.
struct Holders {
    std::mutex mutex;
    std::set<File*> files;
};

Holders& holders() {
    // Never destroyed, since a holder may be static too.
    static Holders* const all = [] {
        const auto in_child = [] {
            for (File* const file : holders().files) {
                *file = {};
            }
            holders().mutex.unlock();
        };
        pthread_atfork([] { holders().mutex.lock(); }, [] { holders().mutex.unlock(); }, in_child);
        return new Holders;
    }();
    return *all;
}

/// Early, so that `fork` takes this lock after `detail::hdf5_mutex()`, as all others do.
[[maybe_unused]] const Holders& holders_follow_forks = holders();

/// One byte far past any data, so that the range locks of MPI-IO do not meet it.
struct flock writer_mark(short type) {
    struct flock lock {};
    lock.l_type = type;
    lock.l_whence = SEEK_SET;
    lock.l_start = static_cast<off_t>(limits::dataset_bytes + limits::dataset_bytes / 2);
    lock.l_len = 1;
    return lock;
}

int set_mark(const File& file, short type) {
    struct flock lock = writer_mark(type);
    return uninterrupted([&] { return fcntl(file.descriptor(), F_OFD_SETLK, &lock); });
}

LockResult result_of(int returned) {
    if (returned == 0) {
        return LockResult::taken;
    }
    // On NFS, the other may also have removed the file.
    return errno == EAGAIN || errno == EACCES || errno == ESTALE ? LockResult::held_by_another
                                                                 : LockResult::unsupported;
}

}  // namespace

LockHolder::LockHolder(std::filesystem::path path, File::Mode mode) : file_(new File) {
    const std::scoped_lock no_fork(holders().mutex);
    holders().files.insert(file_.get());
    *file_ = File(std::move(path), mode);
}

void LockHolder::Release::operator()(File* file) const noexcept {
    const std::scoped_lock no_fork(holders().mutex);
    if (file->is_open()) {
        // Closing is not enough: a child may not have got to closing its copy yet.
        set_mark(*file, F_UNLCK);
        flock(file->descriptor(), LOCK_UN);
    }
    holders().files.erase(file);
    delete file;
}

LockResult LockHolder::mark() const { return result_of(set_mark(*file_, F_WRLCK)); }

void LockHolder::unmark() const {
    if (set_mark(*file_, F_UNLCK) != 0 && probe_mark(*file_) != LockResult::unsupported) {
        throw_errno("unlock", file_->path());
    }
}

LockResult LockHolder::share() const {
    return result_of(uninterrupted([&] { return flock(file_->descriptor(), LOCK_SH | LOCK_NB); }));
}

LockResult probe_mark(const File& file) {
    struct flock lock = writer_mark(F_RDLCK);  // On NFS, a reader's `flock` would meet any other.
    if (fcntl(file.descriptor(), F_OFD_GETLK, &lock) != 0) {
        return errno == ESTALE ? LockResult::taken : LockResult::unsupported;
    }
    return lock.l_type == F_UNLCK ? LockResult::taken : LockResult::held_by_another;
}

}  // namespace cistern::sys
