#include "write/series/draft.hpp"

#include "base/failure.hpp"
#include "base/message.hpp"
#include "base/sys/directory.hpp"
#include "base/sys/file_system.hpp"
#include "format/journal/recovery.hpp"
#include "read/series/subfiles.hpp"
#include "read/series/temporary.hpp"

#include <cistern/error.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <utility>

namespace cistern::series {

namespace fs = std::filesystem;
using sys::File;

namespace {

/// What cannot be removed is one of the leftovers.
void remove_quietly(const std::vector<fs::path>& paths) noexcept {
    for (const fs::path& path : paths) {
        unlink(path.c_str());
    }
}

/// Locks a file that is to be written in place, and leaves it at its last commit. `found` gets its
/// identity before that.
Lock lock_and_roll_back(const File& file, bool insist, std::optional<sys::Identity>& found) {
    Lock lock = Lock::against_programs(file.path());
    lock.take(insist);
    found = file.identity();
    if (lock.file().identity().inode != found->inode) {
        throw BusyError(concat("cannot write ", quote(file.path().native()),
                               ": another job has just replaced it"));
    }
    refuse_if_open_for_writing(file);
    if (!journal::has_journal(file)) {
        return lock;
    }
    if (!insist && !lock.knows_last_writer_gone()) {
        throw BusyError(concat("cannot write ", quote(file.path().native()),
                               ": another job is writing it or was killed, and this file system's "
                               "locks cannot tell which. If it has ended, run "
                               "`cistern recover --force` on it"));
    }
    try {
        journal::roll_back(file);
    } catch (...) {
        lock.leave();
        throw;
    }
    file.stamp(*found);
    return lock;
}

}  // namespace

Draft::Draft(const fs::path& target, Start start, std::optional<bool> durable,
             const Creator& create)
    : target_(sys::file_behind(target)),
      start_(start),
      wanted_durable_(durable),
      supersedes_subfiles_(start == Start::empty) {
    if (sys::type_at(target_) == fs::file_type::directory) {
        refuse("it is a directory");
    }
    restore_name(target_);
    if (in_place()) {
        is_durable_ = durable.value_or(true);
        file_ = File(target_, File::Mode::update);
        lock_ = lock_and_roll_back(file_, false, found_);
        journal_ = std::make_unique<journal::Journal>(file_.duplicate(), is_durable_);
        return;
    }
    const std::vector<fs::path> made = sys::make_directories(sys::parent_of(target_));
    try {
        create_temporary(create);
        inspect_target();
        is_durable_ = durable ? *durable : found_ || sys::may_be_shared(file_);
        for (const fs::path& directory : is_durable_ ? made : std::vector<fs::path>()) {
            sys::sync_directory(sys::parent_of(directory));
        }
        if (start == Start::copy) {
            file_.copy_from(original_.file());
            journal::roll_back(file_);
        }
    } catch (...) {
        if (file_.is_open() && !lock_.is_open()) {
            unlink(path().c_str());
        }
        discard();
        throw;
    }
}

void Draft::refuse(std::string_view reason) const {
    throw IoError(concat("cannot write ", quote(target_.native()), ": ", reason));
}

void Draft::create_temporary(const Creator& create) {
    const fs::path name = temporary_name(target_);
    file_ = create ? create(name) : File(name, File::Mode::create_new);
    lock_ = Lock(name, with_suffix(name, suffix::lock));
    lock_.take();
    if (lock_.is_reliable()) {
        file_.rename(with_suffix(name, suffix::locked));
    }
}

void Draft::inspect_target() {
    if (start_ == Start::copy) {
        File(target_, File::Mode::update).close();  // Only to ask for the right to write.
    } else if (start_ == Start::first || sys::type_at(target_) != fs::file_type::regular) {
        return;
    }
    if (start_ != Start::empty) {
        original_ = Lock::against_programs(target_);
        found_ = original_.file().identity();
        refuse_if_open_for_writing(original_.file());
        set_permissions(sys::Permissions(target_));
        return;
    }
    try {
        found_ = Lock::against_programs(target_).file().identity();  // Before any work is done.
        set_permissions(sys::Permissions(target_));
    } catch (const NotFoundError&) {
        return;  // Another job's retention has just removed it.
    }
    if (permissions_->is_read_only() &&
        faccessat(AT_FDCWD, target_.c_str(), W_OK, AT_EACCESS) != 0) {
        sys::throw_errno("replace the read-only file", target_);
    }
}

void Draft::set_permissions(sys::Permissions permissions) {
    permissions_ = std::move(permissions);
    fchmod(file_.descriptor(), S_IRUSR | S_IWUSR);  // A file system without modes may refuse.
}

fs::path Draft::expect_subfiles(std::size_t count) {
    fs::path stem = concat(target_.native(), '.', token_of(path()));
    for (std::size_t number = 0; number < count; ++number) {
        new_subfiles_.push_back(subfile_name(stem, number));
    }
    return stem;
}

void Draft::pass_permissions_to_subfiles() const {
    for (const fs::path& subfile : new_subfiles_) {
        if (sys::type_at(subfile) == fs::file_type::regular) {
            permissions_->apply_to(File(subfile, File::Mode::read));
        }
    }
}

void Draft::finish() {
    if (std::exchange(is_finished_, true)) {
        return;
    }
    if (!in_place()) {
        // Also a new file: MooseFS tells other nodes the time of a write up to a second late, and
        // a reader that has opened the file meanwhile would take that for a change.
        file_.stamp(found_.value_or(sys::Identity()));
    }
    if (permissions_) {
        permissions_->apply_to(file_);
        pass_permissions_to_subfiles();
    }
    if (is_durable_) {
        file_.sync();
    }
    file_.duplicate().close();  // That reports delayed write errors, as on NFS.
}

sys::Identity Draft::publish() {
    finish();
    if (in_place()) {
        return commit_in_place();
    }
    const std::vector<fs::path> superseded = take_name();
    // From here on there is nothing to discard.
    const File published = std::exchange(file_, {});
    const Lock lock = std::exchange(lock_, {});
    discard();
    if (is_durable_) {
        sys::sync_directory(sys::parent_of(target_));
    }
    remove_quietly(superseded);
    return published.identity();
}

sys::Identity Draft::commit_in_place() {
    if (!file_.has_its_name()) {
        refuse("it has been moved, removed or replaced meanwhile");
    }
    if (journal_) {
        journal_->commit();
    }
    for (const FileRange& range : unused_) {
        file_.deallocate(range);
    }
    file_.stamp(*found_);  // Tells its readers that the file has changed.
    const sys::Identity identity = file_.identity();
    discard();
    return identity;
}

std::vector<fs::path> Draft::take_name() {
    if (!original_.is_open()) {
        restore_name(target_);
        if (file_.rename_unless_taken(target_)) {
            return {};
        }
        if (sys::type_at(target_) != fs::file_type::regular) {
            file_.rename(target_);  // Over a link that leads nowhere, or the like.
            return {};
        }
        if (start_ != Start::empty) {
            refuse("another job has created it");
        }
        original_ = Lock::against_programs(target_);
    }
    original_.take_to_replace();
    if (start_ != Start::empty &&
        (!original_.file().has_its_name() || original_.file().identity() != found_)) {
        refuse("another job or program has changed it meanwhile");
    }
    if (!is_durable_ && !wanted_durable_) {  // The target has appeared meanwhile.
        is_durable_ = true;
        sys::sync_file_system(sys::parent_of(target_));
    }
    std::vector<fs::path> superseded;
    if (supersedes_subfiles_) {
        superseded = own_subfiles(target_);
    }
    replace_target();
    return superseded;
}

void Draft::replace_target() {
    if (sys::file_system_of(file_) != sys::FileSystem::nfs) {
        file_.rename(target_);
        return;
    }
    original_.close_file();  // While it is open, the rename takes two steps.
    const fs::path backup = backup_name(target_);
    remove_backup(target_);
    if (link(target_.c_str(), backup.c_str()) != 0 && errno != EPERM && errno != EOPNOTSUPP &&
        errno != ENAMETOOLONG) {
        sys::throw_errno("make a backup of", target_);
    }
    Outcome outcome;
    attempt(outcome, [&] { file_.rename(target_); });
    restore_name(target_);
    unlink(backup.c_str());
    if (outcome) {
        outcome->raise();
    }
}

void Draft::discard() noexcept {
    if (lock_.is_open() && in_place()) {
        if (journal_) {
            journal_->abandon();
        }
        Outcome ignored;
        attempt(ignored, [&] {
            if (!lock_.is_reliable() && journal::has_journal(file_)) {
                lock_.leave();
            }
        });
    } else if (lock_.is_open()) {
        remove_quietly(new_subfiles_);
        unlink(path().c_str());  // If this fails, the file is one of the leftovers.
    }
    journal_.reset();
    file_ = {};
    lock_ = {};
    original_ = {};
}

bool recover(const fs::path& path, bool insist) {
    const bool has_journal = journal::has_journal(File(path, File::Mode::read));
    if (has_journal || insist) {
        const File file(sys::file_behind(path), File::Mode::update);
        std::optional<sys::Identity> found;
        static_cast<void>(lock_and_roll_back(file, insist, found));
    }
    return has_journal;
}

}  // namespace cistern::series
