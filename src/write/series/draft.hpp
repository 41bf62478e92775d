/// \file
/// A file in the making, or a change to one, which readers see only when it is whole.
#pragma once

#include "base/sys/permissions.hpp"
#include "format/journal/journal.hpp"
#include "write/series/lock.hpp"

#include <functional>
#include <memory>
#include <vector>

namespace cistern::series {

/// Holds the writer's lock on its file until it is published or discarded. A target that exists
/// keeps its permissions. If it is a symbolic link, it stays one, and the file behind it is meant.
/// In a forked child a draft does nothing.
class Draft {
public:
    enum class Start {
        empty,     ///< A hidden temporary file, which replaces the target unless that is read-only.
        repacked,  ///< The same, even if it is read-only. The target must not change meanwhile.
        first,     ///< A temporary file that must not replace a target that appears meanwhile.
        copy,      ///< One with the target's contents. The target must not change meanwhile.
        in_place,  ///< The target itself, after any interrupted change has been rolled back.
    };

    /// Makes a new, empty file in some special way, and opens it for writing.
    using Creator = std::function<sys::File(const std::filesystem::path&)>;

    /// Creates missing directories. `durable` says whether to sync. Unset, it does wherever
    /// something could be lost: unless this makes a new file on a local disk.
    /// \throws IoError, also for a target that is a directory or may not be written; BusyError;
    /// NotFoundError if the target is needed and missing.
    Draft(const std::filesystem::path& target, Start start, std::optional<bool> durable = {},
          const Creator& create = {});

    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;
    Draft(Draft&& other) noexcept = default;
    Draft& operator=(Draft&&) = delete;
    ~Draft() { discard(); }

    /// Where the bytes go.
    [[nodiscard]] const std::filesystem::path& path() const noexcept { return file_.path(); }
    [[nodiscard]] const sys::File& file() const noexcept { return file_; }
    [[nodiscard]] bool in_place() const noexcept { return start_ == Start::in_place; }
    /// If so, other processes that write the file must sync it before it is published.
    [[nodiscard]] bool is_durable() const noexcept { return is_durable_; }
    /// Of the target as the draft found it, before any rolling back; nothing if there was none.
    [[nodiscard]] const std::optional<sys::Identity>& found() const noexcept { return found_; }

    /// Null unless `in_place`. Only what is announced to it can be undone.
    [[nodiscard]] journal::Journal* journal() const noexcept { return journal_.get(); }

    /// The file gets these as it is published, and until then only its owner may open it.
    void set_permissions(sys::Permissions permissions);

    [[nodiscard]] bool has_permissions() const noexcept { return permissions_.has_value(); }

    /// Up to `count` subfiles will be made for this file. They get its permissions, and are removed
    /// if it is discarded. Returns the stem of their names, for `subfile_name`.
    [[nodiscard]] std::filesystem::path expect_subfiles(std::size_t count);

    /// The target's present subfiles are to be removed once it has been replaced. `Start::empty`
    /// implies this.
    void supersede_subfiles() noexcept { supersedes_subfiles_ = true; }

    /// Once a change in place is committed, the disk space under these ranges is given back.
    void give_back(std::vector<FileRange> unused) noexcept { unused_ = std::move(unused); }

    /// Must precede MPI-IO's opening the file, if any rank reaches it through NFS.
    void move_lock_aside() { lock_.move_to_lock_file(); }

    /// The slow part of `publish`, for a caller who takes a lock before that: it syncs the file.
    void finish();

    /// Gives the file the target's name, or commits the journal, and syncs that. Only if that sync
    /// fails is the target changed despite an error. Returns the identity that it now has.
    /// It calls libhdf5 only if it replaces a file.
    sys::Identity publish();

    /// Unless it is published: removes the temporary file, or rolls the change in place back.
    /// \pre No process is still writing in place, or `leave_unrecovered` has been called.
    void discard() noexcept;

    /// Leaves rolling back to the next job, because other processes may still be writing.
    void leave_unrecovered() noexcept { journal_.reset(); }

private:
    void create_temporary(const Creator& create);
    void inspect_target();
    void pass_permissions_to_subfiles() const;
    [[nodiscard]] sys::Identity commit_in_place();
    /// Returns the subfiles that nothing needs any more.
    [[nodiscard]] std::vector<std::filesystem::path> take_name();
    void replace_target();
    [[noreturn]] void refuse(std::string_view reason) const;

    std::filesystem::path target_;
    Start start_;
    std::optional<bool> wanted_durable_;
    bool is_durable_ = false;
    bool is_finished_ = false;
    bool supersedes_subfiles_;
    sys::File file_;  ///< Open for as long as there is something to publish or discard.
    Lock lock_;       ///< On `file_`.
    Lock original_;   ///< On a target that is to be replaced, from when that must not change.
    std::unique_ptr<journal::Journal> journal_;
    std::optional<sys::Identity> found_;
    std::optional<sys::Permissions> permissions_;
    std::vector<std::filesystem::path> new_subfiles_;
    std::vector<FileRange> unused_;
};

/// Rolls back an interrupted change to a file, and returns whether there was one. With `insist`,
/// also where locks cannot tell whether that change is still under way.
/// \throws IoError, BusyError, NotFoundError
bool recover(const std::filesystem::path& path, bool insist = false);

}  // namespace cistern::series
