/// \file
/// The lock under which a series with a file per iteration changes.
#pragma once

#include "read/series/lock_file.hpp"
#include "read/series/pattern.hpp"

namespace cistern::series {

/// A job holds it from its last check until it has renamed or removed a file, so what the check has
/// found still holds then. That takes a moment, so others wait for it.
///
/// It also tells a job whether any other has had a turn since its own last one, which the time of a
/// directory cannot. For that the lock file stays between turns, with a note that the next taker
/// wipes out.
class SeriesLock {
public:
    explicit SeriesLock(const Pattern& pattern);
    SeriesLock(const SeriesLock&) = delete;
    SeriesLock& operator=(const SeriesLock&) = delete;
    ~SeriesLock() { withdraw(); }

    [[nodiscard]] const std::filesystem::path& path() const noexcept { return path_; }

    struct Turn {
        LockFile lock;
        bool follows_own = false;  ///< Nobody has had a turn since this object left its note.
    };
    /// \throws BusyError after a minute; NoSpaceError; NotFoundError if there is no directory.
    [[nodiscard]] Turn take();

    /// Ends a turn, and leaves a note. Dropping the turn ends it without.
    void leave_note(Turn turn);
    [[nodiscard]] bool has_note() const;
    /// Removes the lock file that a note was left in, unless another job is having its turn.
    void withdraw() noexcept;

private:
    std::filesystem::path path_;
    std::optional<std::string> note_;
};

}  // namespace cistern::series
