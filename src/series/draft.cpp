#include "series/draft.hpp"

#include "core/message.hpp"
#include "series/temporary.hpp"
#include "sys/directory.hpp"
#include "sys/file_system.hpp"

#include <cistern/error.hpp>

#include <unistd.h>

namespace cistern::series {

namespace fs = std::filesystem;
using sys::File;

Draft::Draft(fs::path target, Start start, bool durable)
    : target_(std::move(target)),
      in_place_(start == Start::in_place),
      must_be_first_(start == Start::first) {
    if (sys::type_at(target_) == fs::file_type::directory) {
        throw IoError(concat("cannot write ", quote(target_.native()), ": it is a directory"));
    }
    if (in_place_) {
        open_target();
        return;
    }
    for (const fs::path& directory : sys::make_directories(sys::parent_of(target_))) {
        if (durable) {
            sys::sync_directory(sys::parent_of(directory));
        }
    }
    try {
        create_temporary();
        if (start == Start::copy) {
            file_.copy_from(File(target_, File::Mode::read));
        }
    } catch (...) {
        discard();
        throw;
    }
}

Draft& Draft::operator=(Draft&& other) noexcept {
    if (this != &other) {
        discard();
        target_ = std::move(other.target_);
        file_ = std::move(other.file_);
        lock_file_ = std::move(other.lock_file_);
        must_be_first_ = other.must_be_first_;
        in_place_ = other.in_place_;
    }
    return *this;
}

File::Lock Draft::lock(const fs::path& lock_path) {
    // On NFS, Open MPI locks the whole file around each write, and would wait for ever for a lock
    // on any part of it. A reader's `flock` would meet that lock too.
    if (sys::file_system_of(file_) != sys::FileSystem::nfs) {
        return file_.try_lock();
    }
    lock_file_ = File(lock_path, File::Mode::update_or_create);
    return lock_file_.try_lock();
}

void Draft::open_target() {
    file_ = File(target_, File::Mode::update);
    // A lock file beside the target stays for good: removing it would race with the next job.
    if (lock(target_.parent_path() / concat('.', target_.filename().native(), suffix::lock)) ==
        File::Lock::held_by_another) {
        throw IoError(
            concat("cannot write ", quote(target_.native()), ": another job is writing it"));
    }
}

void Draft::create_temporary() {
    file_ = File(temporary_name(target_), File::Mode::create_new);
    if (lock(with_suffix(path(), suffix::lock)) == File::Lock::taken) {
        file_.rename(with_suffix(path(), suffix::locked));
    }
}

void Draft::publish(bool durable) {
    if (in_place_) {
        file_.stamp();  // Tells its readers that the file has changed.
    }
    if (durable) {
        file_.sync();
    }
    // Closing a twin reports delayed write errors, as on NFS, and keeps the lock.
    file_.duplicate().close();
    if (must_be_first_ && sys::type_at(target_) == fs::file_type::regular) {
        throw IoError(
            concat("cannot write ", quote(target_.native()), ": another job has created it"));
    }
    if (!in_place_) {
        file_.rename(target_);
    }
    file_ = {};
    discard();
    if (durable && !in_place_) {
        sys::sync_directory(sys::parent_of(target_));
    }
}

void Draft::discard() noexcept {
    for (File* const file : {&file_, &lock_file_}) {
        if (file->is_open() && !in_place_) {
            unlink(file->path().c_str());  // If this fails, the file is one of the leftovers.
        }
        *file = {};
    }
}

}  // namespace cistern::series
