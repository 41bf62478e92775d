/// \file
/// What a job remembers of its series, so that a change need not look at every file again.
#pragma once

#include "base/failure.hpp"
#include "read/reuse_list.hpp"
#include "write/series/series_lock.hpp"

#include <set>

namespace cistern::series {

class Catalog;
using IdSet = std::set<std::uint64_t>;

/// Answers are as of the last `refresh` or `take_turn`. Those keep what is known only if no other
/// job has changed the series meanwhile. The one file shows that by its size and time, and a large
/// directory by `SeriesLock`'s note. A small directory is simply listed again.
class Ledger {
public:
    explicit Ledger(const Catalog& catalog);

    void refresh();

    /// With a file per iteration. Refreshes, and keeps other jobs from changing the series.
    [[nodiscard]] SeriesLock::Turn take_turn();
    /// After all changes of the turn have been noted. After an error, drop the turn instead.
    void end_turn(SeriesLock::Turn turn);
    /// Leaves no lock file behind.
    void close() noexcept { lock_.withdraw(); }

    void note_commit(std::uint64_t id, bool is_synced);
    void note_removal(std::uint64_t id);
    /// The one file is like this after the changes that have been noted.
    void note_file(const sys::Identity& identity) { one_file_ = identity; }

    /// A file that another program has added or deleted may not show.
    [[nodiscard]] const IdSet& iterations();
    [[nodiscard]] std::optional<std::uint64_t> highest();

    /// \name Reuse
    /// Only the later iteration records it, so all those above `original` are read.
    /// \{
    /// One that reuses something of `original`, and is not among `leaving`.
    [[nodiscard]] std::optional<std::uint64_t> user_of(std::uint64_t original,
                                                       const IdSet& leaving = {});
    /// After `user_of`. Why one of them could not be read, so that it may be a user too. A damaged
    /// one among `leaving` does not count.
    [[nodiscard]] Outcome doubt_about(std::uint64_t original, const IdSet& leaving = {}) const;
    /// The paths in `original` that are reused, each with an iteration that does so.
    [[nodiscard]] std::map<std::string, std::uint64_t> reused_paths(std::uint64_t original);
    /// \}

    /// \name What has passed its seal: the object at `path` in iteration `id`, and all below it
    /// \{
    using Files = std::vector<std::pair<std::filesystem::path, sys::Identity>>;
    void note_sound(std::uint64_t id, const std::string& path, Files files);
    /// Whether that still holds: nothing else has changed those files since.
    [[nodiscard]] bool is_known_sound(std::uint64_t id, const std::string& path) const;
    /// \}

    /// With a file per iteration. Waits until all iterations but `leaving` are on disk.
    void sync(const IdSet& leaving = {});

private:
    struct Known {
        std::optional<sys::Identity> file;
        reader::ReuseList record;
    };

    void distrust();
    void list();
    void read(std::uint64_t id);
    void forget_record(std::uint64_t id);

    const Catalog& catalog_;
    SeriesLock lock_;
    std::optional<sys::Identity> one_file_;
    /// Kept apart, so that a job that only adds iterations needs no memory for each.
    std::optional<std::optional<std::uint64_t>> highest_;

    bool is_listed_ = false;  ///< If not, the next three are empty.
    IdSet ids_;
    IdSet unread_;  ///< Those of `ids_` for which `known_` may be out of date.
    IdSet unsynced_;
    IdSet synced_;
    std::map<std::uint64_t, std::map<std::string, Files>> sound_;
    std::map<std::uint64_t, Known> known_;
    std::map<std::uint64_t, Failure> failures_;               ///< Of the last try to read each.
    std::set<std::pair<std::uint64_t, std::uint64_t>> uses_;  ///< The original, and its user.
};

}  // namespace cistern::series
