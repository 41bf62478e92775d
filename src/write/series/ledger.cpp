#include "write/series/ledger.hpp"

#include "base/message.hpp"
#include "base/sys/directory.hpp"
#include "read/series/contents.hpp"
#include "read/series/subfiles.hpp"
#include "write/series/catalog.hpp"

#include <algorithm>

namespace cistern::series {
namespace {

/// Up to this many files, listing a directory costs no more than keeping a note does.
constexpr std::size_t small_directory_files = 128;
/// For more, one sync of the whole file system is quicker.
constexpr std::size_t most_single_syncs = 16;

/// Returns false if one of them does not open.
bool sync_with_subfiles(const std::filesystem::path& file) {
    auto paths = subfiles_if_known(file).value_or(std::vector<std::filesystem::path>());
    paths.push_back(file);
    return std::ranges::all_of(paths, [](const std::filesystem::path& path) {
        sys::File opened;
        Outcome refusal;
        attempt(refusal, [&] { opened = sys::File(path, sys::File::Mode::read); });
        if (!refusal) {
            opened.sync();
        }
        return !refusal;
    });
}

}  // namespace

Ledger::Ledger(const Catalog& catalog) : catalog_(catalog), lock_(catalog.pattern()) {}

void Ledger::refresh() {
    if (!catalog_.pattern().is_one_file()) {
        if (!lock_.has_note()) {
            distrust();
        }
    } else if (const auto now = sys::identity_if_any(catalog_.file(0)); now != one_file_) {
        distrust();
        sound_.clear();
        one_file_ = now;
    }
}

SeriesLock::Turn Ledger::take_turn() {
    SeriesLock::Turn turn = lock_.take();
    if (!turn.follows_own) {
        distrust();
    }
    return turn;
}

void Ledger::end_turn(SeriesLock::Turn turn) {
    if (catalog_.files_listed() > small_directory_files) {
        lock_.leave_note(std::move(turn));
    }
}

void Ledger::distrust() {
    highest_.reset();
    is_listed_ = false;
    ids_ = unread_ = unsynced_ = {};
}

void Ledger::list() {
    if (is_listed_) {
        return;
    }
    const std::vector<std::uint64_t> ids = catalog_.iterations();
    ids_ = unread_ = {ids.begin(), ids.end()};
    const auto is_gone = [&](std::uint64_t id) { return !ids_.contains(id); };
    for (auto next = known_.begin(); next != known_.end();) {
        if (const std::uint64_t id = next++->first; is_gone(id)) {
            forget_record(id);
        }
    }
    failures_.clear();
    std::erase_if(sound_, [&](const auto& entry) { return is_gone(entry.first); });
    std::erase_if(synced_, is_gone);
    std::ranges::set_difference(ids_, synced_, std::inserter(unsynced_, unsynced_.end()));
    is_listed_ = true;
}

void Ledger::note_commit(std::uint64_t id, bool is_synced) {
    sound_.erase(id);
    forget_record(id);
    if (highest_) {
        highest_ = std::max(highest_->value_or(id), id);
    }
    if (is_listed_) {
        ids_.insert(id);
        unread_.insert(id);
        (is_synced ? synced_ : unsynced_).insert(id);
    }
    (is_synced ? unsynced_ : synced_).erase(id);
}

void Ledger::note_removal(std::uint64_t id) {
    sound_.erase(id);
    forget_record(id);
    for (IdSet* const set : {&ids_, &unread_, &unsynced_, &synced_}) {
        set->erase(id);
    }
    highest_.reset();
}

const IdSet& Ledger::iterations() {
    list();
    return ids_;
}

std::optional<std::uint64_t> Ledger::highest() {
    const auto last_of = [](const auto& ids) {
        return ids.empty() ? std::nullopt : std::optional(*ids.rbegin());
    };
    if (!highest_) {
        highest_ = is_listed_ ? last_of(ids_) : last_of(catalog_.iterations());
    }
    return *highest_;
}

void Ledger::read(std::uint64_t id) {
    Outcome outcome;
    attempt(outcome, [&] {
        const std::filesystem::path file = catalog_.file(id);
        Known now{sys::identity_if_any(file), {}};
        if (const auto known = known_.find(id);
            known == known_.end() || known->second.file != now.file) {
            // A file that was away for a moment is read again when it is back.
            const std::optional<reader::ReuseList> record = reuse_list_of(file, id);
            now = record ? Known{now.file, *record} : Known();
            forget_record(id);
            for (const auto& entry : now.record) {
                uses_.emplace(entry.second.iteration, id);
            }
            known_.emplace(id, std::move(now));
        }
    });
    if (outcome) {  // What was known still holds, and it is tried again.
        failures_.insert_or_assign(id, *outcome);
    } else {
        failures_.erase(id);
        unread_.erase(id);
    }
}

void Ledger::forget_record(std::uint64_t id) {
    failures_.erase(id);
    if (const auto known = known_.extract(id)) {
        for (const auto& entry : known.mapped().record) {
            uses_.erase({entry.second.iteration, id});
        }
    }
}

std::optional<std::uint64_t> Ledger::user_of(std::uint64_t original, const IdSet& leaving) {
    list();
    for (auto next = unread_.upper_bound(original); next != unread_.end();) {
        read(*next++);
    }
    for (auto use = uses_.upper_bound({original, original});
         use != uses_.end() && use->first == original;) {
        const std::pair found = *use;
        if (!leaving.contains(found.second)) {
            read(found.second);  // Nothing is refused on the strength of memory alone.
            if (uses_.contains(found)) {
                return found.second;
            }
        }
        use = uses_.upper_bound(found);
    }
    return std::nullopt;
}

Outcome Ledger::doubt_about(std::uint64_t original, const IdSet& leaving) const {
    for (auto next = failures_.upper_bound(original); next != failures_.end(); ++next) {
        const auto& [id, failure] = *next;
        if (failure.cause != ErrorCode::format || !leaving.contains(id)) {
            return failure.in(concat("what iteration ", id, " reuses is unknown"));
        }
    }
    return std::nullopt;
}

std::map<std::string, std::uint64_t> Ledger::reused_paths(std::uint64_t original) {
    std::map<std::string, std::uint64_t> paths;
    if (!user_of(original)) {
        return paths;
    }
    for (auto use = uses_.upper_bound({original, original});
         use != uses_.end() && use->first == original; ++use) {
        for (const auto& [path, origin] : known_.at(use->second).record) {
            if (origin.iteration == original) {
                paths.try_emplace(path, use->second);
            }
        }
    }
    return paths;
}

void Ledger::note_sound(std::uint64_t id, const std::string& path, Files files) {
    // `refresh` tells this job's changes to the one file from others.
    sound_[id][path] = catalog_.pattern().is_one_file() ? Files() : std::move(files);
}

bool Ledger::is_known_sound(std::uint64_t id, const std::string& path) const {
    const auto parts = sound_.find(id);
    return parts != sound_.end() && parts->second.contains(path) &&
           std::ranges::all_of(parts->second.at(path), [](const auto& file) {
               return sys::identity_if_any(file.first) == file.second;
           });
}

void Ledger::sync(const IdSet& leaving) {
    list();
    std::vector<std::uint64_t> staying;
    std::ranges::set_difference(unsynced_, leaving, std::back_inserter(staying));
    if (staying.empty()) {
        return;
    }
    const std::filesystem::path& directory = catalog_.pattern().directory();
    const auto sync_one = [&](std::uint64_t id) { return sync_with_subfiles(catalog_.file(id)); };
    if (staying.size() <= most_single_syncs && std::ranges::all_of(staying, sync_one)) {
        sys::sync_directory(directory);
    } else {
        sys::sync_file_system(directory);
    }
    for (const std::uint64_t id : staying) {
        unsynced_.erase(id);
        synced_.insert(id);
    }
}

}  // namespace cistern::series
