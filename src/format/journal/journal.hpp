/// \file
/// Changing a file in place so that a kill at any moment leaves the old state or the new.
///
/// Before committed bytes are overwritten, they are saved in a journal at the end of the same
/// file, and the file is barred to other programs; see `superblock.hpp`. Lifting the bar is the
/// commit. It takes one byte, so Cistern and all others agree on the file's state at any moment: a
/// barred file needs its journal, and any other is whole without.
///
/// As part of the file, the journal follows it through copies, renames and links, and cannot meet
/// another file.
#pragma once

#include "format/journal/records.hpp"
#include "format/journal/superblock.hpp"

namespace cistern::journal {

/// One change to one file. Any number of times: `announce` ranges, `flush`, and then let any
/// process write them. Finally `commit` or `abandon`; after an error, only `abandon`.
class Journal {
public:
    /// With `durable`, each step is on disk before the next one relies on it.
    /// \pre The caller holds the writer's lock, and the file has no journal.
    Journal(sys::File file, bool durable);

    /// The committed file has nothing of value in `range`, so it need not be saved.
    void ignore(FileRange range) { saved_.add(range); }

    /// `range` is going to be written. It may lie past the end of the file.
    void announce(FileRange range);

    /// Saves what the announced ranges hold, and moves the journal out of their way. Those past
    /// the committed end read as zeros until they are written.
    /// \throws IoError, also if another program has changed the file meanwhile.
    void flush();

    /// Sets the size that `commit` gives the file. The bytes up to it may be written after the
    /// next `flush`, as far as they are new or announced.
    void set_final_size(std::uint64_t size);

    /// The byte that bars the file. Nobody else may write it.
    [[nodiscard]] std::uint64_t bar_address() const;

    /// Makes the change final. It is so even if the last sync then fails.
    /// \pre All writes are done and, if durable, synced.
    void commit();

    /// Restores the committed state. If that fails, the journal stays for the next job.
    void abandon() noexcept;

private:
    /// Makes room for `bytes` more of records, behind all that has been announced.
    void make_room(std::uint64_t bytes);
    void set_trailer(const Trailer& trailer);
    void write_records(const std::vector<FileRange>& ranges);
    /// Whether the file is as this object has left it, and no other program has it open for
    /// writing.
    [[nodiscard]] bool is_intact() const;
    void check_intact() const;
    void sync_if_needed() const;

    sys::File file_;
    bool durable_;
    sys::Identity committed_;
    std::optional<Superblock> superblock_;  ///< `is_barred` is kept up to date.
    std::uint64_t final_size_;
    std::uint64_t data_end_;          ///< Of the committed bytes and all announced ranges.
    FileRanges saved_;                ///< With those in `pending_`, and those to be ignored.
    FileRanges pending_;              ///< To be saved by the next `flush`.
    std::optional<Trailer> trailer_;  ///< As it is on disk.
    std::uint64_t record_bytes_ = 0;  ///< Of all records on disk.
};

}  // namespace cistern::journal
