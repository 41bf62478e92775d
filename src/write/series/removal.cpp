#include "write/series/removal.hpp"

#include "base/message.hpp"
#include "base/sys/directory.hpp"
#include "hdf5/damaged.hpp"
#include "hdf5/driver.hpp"
#include "hdf5/ending.hpp"
#include "hdf5/file.hpp"
#include "hdf5/free_list.hpp"
#include "hdf5/header.hpp"
#include "hdf5/naming.hpp"
#include "hdf5/stale_lists.hpp"
#include "read/open.hpp"
#include "read/series/contents.hpp"
#include "read/series/subfiles.hpp"
#include "read/series/temporary.hpp"
#include "write/series/draft.hpp"

#include <algorithm>

namespace cistern::series {
namespace {

namespace fs = std::filesystem;
using Ids = std::vector<std::uint64_t>;

bool has_name(const fs::path& path) {
    std::error_code ignored;
    return sys::is_present(path) || fs::is_symlink(path, ignored);
}

void check_version(std::uint64_t id, const std::optional<sys::Identity>& examined,
                   const std::optional<sys::Identity>& present) {
    if (present != examined) {
        throw ChangedError(
            concat("another job has changed or removed iteration ", id, " meanwhile"));
    }
}

/// Runs `work`. Returns false if it throws an error that the removal passes over.
template <class Work>
bool unless_refused(const Removal& removal, std::uint64_t id, Work work) {
    try {
        work();
        return true;
    } catch (const Error& error) {
        if (!removal.on_refusal) {
            throw;
        }
        removal.on_refusal(id, error);
        return false;
    }
}

/// The one file, locked and open, while iterations are taken out of it.
class OneFileEdit {
public:
    /// A lost node must not take earlier commits with it, so this always syncs.
    OneFileEdit(const Catalog& catalog, const Versions& examined)
        : ledger_(catalog.ledger()), draft_(catalog.target(0), Draft::Start::in_place, true) {
        for (const auto& [id, version] : examined) {
            check_version(id, version, draft_.found());
        }
        ledger_.refresh();
        reader::check_format(draft_.path());
        file_ = h5::open_for_editing(draft_.path());
        h5::refuse_linked_series(file_);
        h5::load_free_list(file_, draft_.journal());
    }

    [[nodiscard]] hid_t file() const noexcept { return file_; }

    void commit(const Ids& gone, bool frees_space) {
        h5::reset_max_id(file_);
        const auto image = h5::image_of(file_);
        // A first seal would need room, which a removal may be there to make.
        std::vector<FileRange> unused =
            h5::end_image(*image, {.seals = image->change().old_seal().table != nullptr,
                                   .records = seal::Extents(),
                                   .free = h5::close_edit(std::move(file_))});
        if (frees_space) {
            std::erase_if(unused, [](const FileRange& range) { return range.size < 8 * KiB; });
            draft_.give_back(std::move(unused));
        }
        image->save(draft_.file(), *draft_.journal());
        ledger_.note_file(draft_.publish());
        for (const std::uint64_t id : gone) {
            ledger_.note_removal(id);
        }
    }

private:
    h5::Quiet quiet_;
    Ledger& ledger_;
    Draft draft_;
    h5::File file_;
};

Ids remove_within(const Catalog& catalog, const Removal& removal) {
    OneFileEdit edit(catalog, removal.kept);
    IdSet leaving(removal.ids.begin(), removal.ids.end());
    std::erase_if(leaving, [&](std::uint64_t id) { return !h5::find_iteration(edit.file(), id); });
    // The newest first: one that stays keeps its own originals too.
    for (const std::uint64_t id : Ids(leaving.rbegin(), leaving.rend())) {
        if (!unless_refused(removal, id,
                            [&] { refuse_if_reused(catalog, "remove", id, leaving); })) {
            leaving.erase(id);
        }
    }
    Ids gone(leaving.begin(), leaving.end());
    for (const std::uint64_t id : gone) {
        const std::string path = h5::find_iteration(edit.file(), id).value();
        if (!h5::unlink_if_damaged(edit.file(), path)) {
            h5::remove_with_lists(edit.file(), path);
        }
    }
    if (!gone.empty()) {
        edit.commit(gone, removal.frees_space);
    }
    return gone;
}

/// Making room must work on a full disk. No other job can make the lock file then either.
SeriesLock::Turn take_turn_to_remove(Ledger& ledger) {
    try {
        return ledger.take_turn();
    } catch (const sys::NoSpaceError&) {
        ledger.refresh();
        return {};
    }
}

/// A symbolic link goes without the file behind it, which therefore needs no lock.
Lock lock_to_move(const fs::path& path) {
    std::error_code ignored;
    return fs::is_regular_file(fs::symlink_status(path, ignored)) ? lock_idle(path) : Lock();
}

/// Removes one iteration after another, each in a turn of its own, so that no other job waits long.
class FileRemover {
public:
    FileRemover(const Catalog& catalog, const Removal& removal)
        : catalog_(catalog),
          ledger_(catalog.ledger()),
          removal_(removal),
          leaving_(removal.ids.begin(), removal.ids.end()) {}

    Ids run() {
        ledger_.refresh();
        for (const std::uint64_t id : removal_.on_refusal ? Ids() : removal_.ids) {
            refuse_if_reused(catalog_, "remove", id, leaving_);
        }
        if (removal_.syncs) {
            ledger_.sync(leaving_);
        }
        Ids gone;
        for (const std::uint64_t id : removal_.ids) {
            if (remove(id)) {
                gone.push_back(id);
            }
        }
        if (removal_.syncs && !gone.empty()) {
            sys::sync_directory(catalog_.pattern().directory());
        }
        return gone;
    }

private:
    bool remove(std::uint64_t id) {
        std::vector<fs::path> paths = catalog_.candidates(id);
        std::ranges::for_each(paths, restore_name);
        std::erase_if(paths, [](const fs::path& path) { return !has_name(path); });
        if (paths.empty()) {
            ledger_.note_removal(id);  // Another program has deleted it.
            return false;
        }
        // A large file takes long to go. It does so as its lock is closed, after the turn.
        std::vector<Lock> locks;
        std::vector<fs::path> subfiles;
        SeriesLock::Turn turn = take_turn_to_remove(ledger_);
        if (!turn.follows_own || !std::exchange(has_checked_kept_, true)) {
            for (const auto& [kept, version] : removal_.kept) {
                check_version(kept, version, sys::identity_if_any(catalog_.file(kept)));
            }
        }
        bool was_there = false;
        const bool is_gone = unless_refused(removal_, id, [&] {
            refuse_user(id);
            for (const fs::path& path : paths) {
                locks.push_back(lock_to_move(path));
                refuse_foreign("remove", path, id);
                std::ranges::move(own_subfiles(path), std::back_inserter(subfiles));
            }
            for (const fs::path& path : paths) {
                remove_backup(path);
                was_there = sys::remove_file(path) || was_there;
            }
            ledger_.note_removal(id);
        });
        leaving_.erase(id);
        ledger_.end_turn(std::move(turn));
        if (is_gone) {  // The subfiles go last, so that a kill leaves no iteration without its
                        // data.
            std::ranges::for_each(subfiles, sys::remove_file);
        }
        return is_gone && was_there;
    }

    /// Its users have gone before it, unless they had to stay.
    void refuse_user(std::uint64_t id) {
        refuse_if_reused(catalog_, "remove", id, ledger_.user_of(id) ? no_ids_ : leaving_);
    }

    const Catalog& catalog_;
    Ledger& ledger_;
    const Removal& removal_;
    IdSet leaving_;
    IdSet no_ids_;
    bool has_checked_kept_ = false;
};

}  // namespace

std::string rename_damaged(const fs::path& path) {
    const Lock lock = lock_to_move(path);
    std::string name = path.native() + ".damaged";
    for (int number = 2; has_name(name); ++number) {
        name = concat(path.native(), ".damaged-", number);
    }
    remove_backup(path);
    fs::rename(path, name);
    return name;
}

Ids remove(const Catalog& catalog, const Removal& removal) {
    if (removal.ids.empty()) {
        return {};
    }
    if (!catalog.pattern().is_one_file()) {
        return FileRemover(catalog, removal).run();
    }
    return has_name(catalog.file(0)) ? remove_within(catalog, removal) : Ids();
}

void remove_one(const Catalog& catalog, std::uint64_t id, bool syncs) {
    if (remove(catalog, {.ids = {id}, .syncs = syncs}).empty()) {
        const Pattern& pattern = catalog.pattern();
        throw NotFoundError(concat("there is no iteration ", id, " in ",
                                   quote((pattern.directory() / pattern.text()).native())));
    }
}

void remove_after(const Catalog& catalog, std::uint64_t id, bool syncs) {
    Ids ids = catalog.iterations();
    std::erase_if(ids, [&](std::uint64_t other) {
        return other <= id || (!catalog.pattern().is_one_file() &&
                               contents_of(catalog.file(other), other) != Contents::iteration);
    });
    std::ranges::reverse(ids);  // The highest first, so that a kill leaves no gap.
    remove(catalog, {.ids = std::move(ids), .syncs = syncs});
}

Ids removable(const Catalog& catalog, const Ids& ids) {
    Ledger& ledger = catalog.ledger();
    ledger.refresh();
    IdSet leaving(ids.begin(), ids.end());
    Ids others;
    Ids originals;
    // The newest first: one that is spared keeps its own originals too.
    for (const std::uint64_t id : Ids(leaving.rbegin(), leaving.rend())) {
        if (ledger.user_of(id, leaving) || ledger.doubt_about(id, leaving)) {
            leaving.erase(id);
        } else {
            (ledger.user_of(id) ? originals : others).push_back(id);
        }
    }
    std::ranges::reverse(others);
    others.insert(others.end(), originals.begin(), originals.end());
    return others;
}

void refuse_if_reused(const Catalog& catalog, std::string_view verb, std::uint64_t id,
                      const IdSet& leaving) {
    const std::string task = concat("cannot ", verb, " iteration ", id);
    if (const auto user = catalog.ledger().user_of(id, leaving)) {
        throw UsageError(
            concat(task, ": iteration ", *user, " reuses a part of it; remove that one first"));
    }
    if (const Outcome doubt = catalog.ledger().doubt_about(id, leaving)) {
        doubt->in(task).raise();
    }
}

std::map<std::uint64_t, std::string> set_aside(const Catalog& catalog, const Versions& damaged) {
    std::map<std::uint64_t, std::string> names;
    if (catalog.pattern().is_one_file()) {
        OneFileEdit edit(catalog, damaged);
        Ids gone;
        for (const auto& entry : damaged) {
            names[entry.first] = h5::set_iteration_aside(edit.file(), entry.first);
            gone.push_back(entry.first);
        }
        edit.commit(gone, false);
        return names;
    }
    const SeriesLock::Turn turn = take_turn_to_remove(catalog.ledger());
    for (const auto& [id, version] : damaged) {
        check_version(id, version, sys::identity_if_any(catalog.file(id)));
    }
    for (const auto& entry : damaged) {
        names[entry.first] = rename_damaged(catalog.target(entry.first));
    }
    return names;
}

}  // namespace cistern::series
