#include "classic/draft_writer.hpp"

#include "base/limits.hpp"
#include "base/sys/uninterrupted.hpp"
#include "hdf5/ending.hpp"
#include "write/comm/ask_root.hpp"

#include <fcntl.h>

#include <algorithm>
#include <array>

namespace cistern::classic {
namespace {

/// Room is made this far ahead, for metadata and to spare system calls.
constexpr std::uint64_t margin_bytes = 64 * KiB;
/// Beyond this, rank 0 does not let held bytes wait for the commit.
constexpr std::uint64_t most_held_bytes = 32 * MiB;

/// As `File::allocate`, but keeps the file's size, by which its journal is found.
void allocate_ahead(const sys::File& file, FileRange range) {
    const int result = sys::uninterrupted([&] {
        return fallocate(file.descriptor(), FALLOC_FL_KEEP_SIZE, static_cast<off_t>(range.address),
                         static_cast<off_t>(range.size));
    });
    if (const int cause = errno;
        result != 0 && (cause == ENOSPC || cause == EDQUOT || cause == EFBIG)) {
        file.resize(file.identity().size);  // Frees the part that has been allocated.
        errno = cause;
        sys::throw_errno("allocate space for", file.path());
    }
}

std::vector<FileRange> ranges_of_all(const comm::Communicator& comm, const FileRanges& mine) {
    const RankBuffers all = comm.all_gather(pack_ranges(mine.list()));
    return unpack_ranges({all.data(), all.starts().back()});
}

}  // namespace

DraftWriter::DraftWriter(const comm::Communicator& comm, sys::File file, const series::Draft* draft,
                         std::shared_ptr<h5::Image> image, std::uint64_t committed_bytes)
    : comm_(comm),
      file_(std::move(file)),
      draft_(draft),
      image_(std::move(image)),
      committed_end_(committed_bytes),
      room_end_(committed_bytes),
      reserved_end_(committed_bytes),
      used_end_(committed_bytes) {}

void DraftWriter::write(std::uint64_t address, std::span<const std::byte> bytes) {
    const std::uint64_t end = address + bytes.size();
    has_written_ = true;
    has_unshown_writes_ = true;
    used_end_ = std::max(used_end_, end);
    if (address >= committed_end_ && (end <= room_end_ || comm_.is_root())) {
        attempt(unreported_, [&] {
            if (end > room_end_) {
                make_room(end + margin_bytes);
            }
            store(address, bytes);
        });
        if (!unreported_) {
            return;
        }
    }
    image_->write(address, bytes);
    held_.add({address, bytes.size()});
    held_bytes_ += bytes.size();
    if (held_bytes_ > most_held_bytes && comm_.is_root()) {
        attempt(unreported_, [&] {
            const std::vector<FileRange> ranges = held_.list();
            announce(ranges);
            for (const FileRange& range : ranges) {
                stored_early_.add(range);
            }
            store_held();
        });
    }
}

void DraftWriter::write_shared_zeros(std::uint64_t address, std::span<const std::byte> zeros) {
    if (comm_.is_root() && address < used_end_) {
        write(address, zeros.first(std::min<std::uint64_t>(zeros.size(), used_end_ - address)));
        has_stored_zeros_ = true;
    }
}

void DraftWriter::check() {
    if (const Outcome failure = std::exchange(unreported_, {})) {
        failure->raise();
    }
}

void DraftWriter::reserve(std::uint64_t end) {
    if (end + margin_bytes / 2 <= reserved_end_) {
        return;
    }
    end += margin_bytes;
    // All ranks check their limits before rank 0 allocates.
    comm_.together([&] { sys::check_size_limit(file_.path(), end); });
    comm_.together([&] {
        if (comm_.is_root() && end > room_end_) {
            make_room(end);
        }
    });
    reserved_end_ = end;
    room_end_ = std::max(room_end_, end);
}

void DraftWriter::exchange(std::uint64_t end, std::uint64_t free_bytes) {
    const bool has_work = held_bytes_ > 0 || has_stored_zeros_ || !stored_early_.empty();
    std::array<std::uint64_t, 5> highest{has_work ? 1U : 0U, end, ~end, free_bytes, ~free_bytes};
    comm_.maximise(highest);
    if (highest[1] != ~highest[2] || highest[3] != ~highest[4]) {
        throw MismatchError("HDF5 has laid the file out differently on different ranks");
    }
    used_end_ = std::max(used_end_, end);
    if (end > reserved_end_) {
        reserve(end);
    }
    if (highest[0] == 0) {
        return;
    }
    // What lies past the end belonged to a dataset that has been dropped.
    held_.remove({end, used_end_ - end});
    const std::vector<FileRange> early = ranges_of_all(comm_, std::exchange(stored_early_, {}));
    const std::vector<FileRange> ranges = ranges_of_all(comm_, held_);
    comm_.together([&] {
        for (const FileRange& range : comm_.is_root() ? std::vector<FileRange>() : early) {
            image_->change().stop_checking(range);
        }
        announce(ranges);
    });
    comm_.together([&] {
        store_held();
        file_.duplicate().close();  // Before another node writes the same bytes.
        has_stored_zeros_ = false;
    });
}

void DraftWriter::show_writes() {
    std::uint64_t any_has_written = std::exchange(has_unshown_writes_, false) ? 1 : 0;
    comm_.maximise({&any_has_written, 1});
    if (any_has_written != 0) {
        // Network file systems promise only that an open sees what came before a close.
        comm_.together([&] { file_.duplicate().close(); });
        comm_.together([&] { reading_.emplace(sys::File(file_.path(), sys::File::Mode::read)); });
    }
}

void DraftWriter::close(bool durable) {
    sys::File file = std::move(file_);
    if (durable && has_written_) {
        file.sync();
    }
    file.close();
    reading_.reset();
}

seal::Extents DraftWriter::gather_records() {
    seal::Extents mine;
    Outcome outcome;
    attempt(outcome, [&] { mine = recorder_.take(); });
    return comm::gather_lists<seal::Extent>(comm_, mine, outcome).items;
}

void DraftWriter::save(seal::Extents records) {
    if (journal_failure_) {
        journal_failure_->raise();
    }
    if (comm_.size() > 1) {  // It reads back what other nodes may have written.
        const sys::UncachedFile fresh(sys::File(draft_->path(), sys::File::Mode::read));
        image_->rebase(fresh.get().duplicate());
    }
    h5::end_image(*image_, {.records = std::move(records), .keeps_structures_apart = false});
    if (journal() != nullptr) {
        image_->save(draft_->file(), *journal());
    } else {
        image_->save(draft_->file());
    }
}

journal::Journal* DraftWriter::journal() const noexcept {
    return draft_ != nullptr ? draft_->journal() : nullptr;
}

void DraftWriter::make_room(std::uint64_t end) {
    const FileRange range{room_end_, end - room_end_};
    // The journal keeps ahead of the data, and must not be the one to meet the limit.
    const std::uint64_t lead = journal() != nullptr ? (end - committed_end_) / 8 + margin_bytes : 0;
    sys::check_size_limit(file_.path(), end + lead);
    if (room_end_ == committed_end_) {
        announce({});  // Until the journal is on disk, it takes any change for another program's.
    }
    allocate_ahead(draft_->file(), range);
    if (journal() != nullptr) {
        announce({range});
    } else {
        draft_->file().resize(end);
    }
    room_end_ = end;
}

void DraftWriter::announce(const std::vector<FileRange>& ranges) {
    for (const FileRange& range : ranges) {
        image_->change().replace(range);
    }
    if (journal() == nullptr) {
        return;
    }
    attempt(journal_failure_, [&] {
        for (const FileRange& range : ranges) {
            journal()->announce(range);
        }
        journal()->flush();
    });
    if (journal_failure_) {
        journal_failure_->raise();
    }
}

void DraftWriter::store(std::uint64_t address, std::span<const std::byte> bytes) {
    file_.write(address, bytes);
    recorder_.add(address, bytes);
    image_->forget(address, bytes.size());
    held_.remove({address, bytes.size()});
}

void DraftWriter::store_held() {
    std::vector<std::byte> bytes;
    for (const FileRange& range : held_.list()) {
        sys::check_size_limit(file_.path(), range.end());
        for (std::uint64_t address = range.address; address < range.end();
             address += bytes.size()) {
            bytes.resize(std::min<std::uint64_t>(range.end() - address, 4 * MiB));
            image_->read(address, bytes);
            store(address, bytes);
        }
    }
    held_bytes_ = 0;
}

}  // namespace cistern::classic
