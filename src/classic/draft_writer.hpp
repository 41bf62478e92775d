/// \file
/// Where the bytes go that HDF5 writes while a classic collector has a file open.
///
/// Those past the committed end harm nothing, and go to the disk at once. Those that would
/// overwrite committed bytes are held in the file's `Image`, normally until the commit, and reach
/// the disk only after the journal has saved what they replace.
///
/// Rank 0 has the draft. The other ranks write where it has made room, and hold the rest until the
/// next `exchange`.
#pragma once

#include "base/sys/uncached_file.hpp"
#include "format/seal/recorder.hpp"
#include "hdf5/image.hpp"
#include "write/comm/communicator.hpp"
#include "write/series/draft.hpp"

namespace cistern::classic {

class DraftWriter {
public:
    /// `file` is the draft's, opened by this rank. Only rank 0 gives the `draft`.
    DraftWriter(const comm::Communicator& comm, sys::File file, const series::Draft* draft,
                std::shared_ptr<h5::Image> image, std::uint64_t committed_bytes);

    /// Local. Only a lack of memory makes it throw, since HDF5 does not recover from a failed
    /// write. What the disk refuses is held, and `check` reports it.
    void write(std::uint64_t address, std::span<const std::byte> bytes);

    /// Local. The same for zeros that all ranks are given. Only rank 0 writes them, and only where
    /// something else has been.
    void write_shared_zeros(std::uint64_t address, std::span<const std::byte> zeros);

    /// Local. Throws what `write` has met since the last call.
    void check();

    /// Collective, though most calls need not communicate. Makes sure that the file can grow to
    /// `end`. \throws IoError on all ranks, after which nothing has changed.
    void reserve(std::uint64_t end);

    /// Collective. Stores what any rank holds, and lets each one write up to `end`.
    /// \throws IoError on all ranks; MismatchError unless they give the same numbers.
    void exchange(std::uint64_t end, std::uint64_t free_bytes = 0);

    /// Collective. Makes each rank's reads show what the others have written.
    void show_writes();

    /// Local. Reports late errors. With `durable`, waits for the disk.
    void close(bool durable);

    /// Collective, after `close`. On rank 0, what all ranks have stored.
    [[nodiscard]] seal::Extents gather_records();

    /// Rank 0 only. Stores the rest of the image and the seal. Then the draft can be published.
    void save(seal::Extents records);

    [[nodiscard]] bool has_written() const noexcept { return has_written_; }

private:
    [[nodiscard]] journal::Journal* journal() const noexcept;
    void make_room(std::uint64_t end);
    /// Lets the seal check, and any journal save, what `ranges` hold.
    void announce(const std::vector<FileRange>& ranges);
    void store(std::uint64_t address, std::span<const std::byte> bytes);
    void store_held();

    const comm::Communicator& comm_;
    sys::File file_;
    std::optional<sys::UncachedFile> reading_;  ///< Set once the ranks have read the draft.
    const series::Draft* draft_;
    std::shared_ptr<h5::Image> image_;
    std::uint64_t committed_end_;
    std::uint64_t room_end_;      ///< From `committed_end_` to here, this rank may write at once.
    std::uint64_t reserved_end_;  ///< The part of that which all ranks know of.
    std::uint64_t used_end_;      ///< Past this, the file reads as zeros.
    seal::Recorder recorder_;
    FileRanges stored_early_;  ///< By rank 0, which has had too much to hold until `exchange`.
    FileRanges held_;
    std::uint64_t held_bytes_ = 0;  ///< Counts those twice that were written twice.
    bool has_written_ = false;
    bool has_unshown_writes_ = false;
    bool has_stored_zeros_ = false;  ///< Since the last `exchange`.
    Outcome unreported_;
    Outcome journal_failure_;  ///< After one, the draft can only be discarded.
};

}  // namespace cistern::classic
