#include "format/journal/journal.hpp"

#include "base/failure.hpp"
#include "base/message.hpp"
#include "base/sys/random.hpp"
#include "format/journal/recovery.hpp"

#include <algorithm>

namespace cistern::journal {
namespace {

constexpr std::uint64_t page_bytes = 4 * KiB;
/// The space that is left before the journal, so that a commit's metadata rarely has to move it.
constexpr std::uint64_t least_gap_bytes = 16 * KiB;

std::uint64_t next_page(std::uint64_t address) {
    return (address + page_bytes - 1) / page_bytes * page_bytes;
}

void copy_within(const sys::File& file, FileRange from, std::uint64_t to) {
    std::vector<std::byte> buffer;
    for (std::uint64_t done = 0; done < from.size; done += buffer.size()) {
        buffer.resize(std::min(from.size - done, most_record_bytes));
        file.read(from.address + done, buffer);
        file.write(to + done, buffer);
    }
}

}  // namespace

Journal::Journal(sys::File file, bool durable)
    : file_(std::move(file)),
      durable_(durable),
      committed_(file_.identity()),
      superblock_(find_superblock(file_)),
      final_size_(committed_.size),
      data_end_(committed_.size) {}

std::uint64_t Journal::bar_address() const {
    if (!superblock_) {
        throw FormatError(quote(file_.path().native()) + " is not an HDF5 file");
    }
    return superblock_->version_address;
}

void Journal::announce(FileRange range) {
    data_end_ = std::max(data_end_, range.end());
    if (range.address < committed_.size) {
        range.size = std::min(range.size, committed_.size - range.address);
        for (const FileRange& part : saved_.missing(range)) {
            pending_.add(part);
        }
        saved_.add(range);
    }
}

void Journal::set_final_size(std::uint64_t size) {
    final_size_ = size;
    data_end_ = std::max(data_end_, size);
}

void Journal::flush() {
    std::vector<FileRange> ranges;
    if (record_bytes_ == 0 && !pending_.list().empty()) {
        // That byte has the first record to itself, so that no other saves it while it is barred.
        const FileRange bar{bar_address(), 1};
        ranges.push_back(bar);
        pending_.remove(bar);
        saved_.add(bar);
    }
    for (const FileRange& range : std::exchange(pending_, {}).list()) {
        for (std::uint64_t at = range.address; at < range.end(); at += most_record_bytes) {
            ranges.push_back({at, std::min(range.end() - at, most_record_bytes)});
        }
    }
    std::uint64_t bytes = 0;
    for (const FileRange& range : ranges) {
        bytes += range.size + record_overhead_bytes;
    }
    check_intact();
    make_room(bytes);
    if (ranges.empty()) {
        return;
    }
    write_records(ranges);
    sync_if_needed();
    if (!superblock_->is_barred) {
        check_intact();
        set_barred(file_, *superblock_, true);
        superblock_->is_barred = true;
    }
    // A reader that has opened the file does not know the new records. The file's size tells it
    // so, before their ranges are overwritten; the time of modification might not.
    const FileRange old{trailer_->address, Trailer::bytes};
    Trailer next = *trailer_;
    next.address += Trailer::alignment;
    next.needed_bytes = record_bytes_;
    set_trailer(next);
    file_.write_zeros(old);
}

// At every moment the file ends in a trailer that leads to all records. The gap before the journal
// and the room in it grow with the records, so moving them costs a constant factor in all.
void Journal::make_room(std::uint64_t bytes) {
    const std::uint64_t needed = record_bytes_ + bytes;
    const Trailer old = trailer_ ? *trailer_ : Trailer{0, sys::random_token(), committed_.size, 0};
    const bool must_move = !trailer_ || data_end_ > old.records;
    if (!must_move && old.records + needed <= old.address) {
        return;
    }
    Trailer next = old;
    if (must_move) {
        const std::uint64_t gap =
            std::max({least_gap_bytes, needed, (data_end_ - committed_.size) / 8});
        next.records = next_page(std::max(data_end_ + gap, old.address + Trailer::bytes));
    }
    next.address = next_page(next.records + needed + record_bytes_ + page_bytes);
    if (must_move && record_bytes_ > 0) {
        set_trailer({next.address, old.token, old.committed_size, old.records, old.needed_bytes});
        copy_within(file_, {old.records, record_bytes_}, next.records);
        sync_if_needed();
    }
    set_trailer(next);
    if (must_move) {
        file_.write_zeros({old.records, record_bytes_});
    }
    if (old.address > 0) {
        file_.write_zeros({old.address, Trailer::bytes});
    }
}

void Journal::set_trailer(const Trailer& trailer) {
    write_trailer(file_, trailer);
    trailer_ = trailer;
    sync_if_needed();
}

void Journal::write_records(const std::vector<FileRange>& ranges) {
    std::vector<std::byte> records;
    for (const FileRange& range : ranges) {
        append_record(records, file_, range, trailer_->token);
        if (records.size() >= most_record_bytes || &range == &ranges.back()) {
            file_.write(trailer_->records + record_bytes_, records);
            record_bytes_ += records.size();
            records.clear();
        }
    }
}

/// As long as there is no record, nothing of value is overwritten.
void Journal::sync_if_needed() const {
    if (durable_ && record_bytes_ > 0) {
        file_.sync();
    }
}

bool Journal::is_intact() const {
    const std::optional<Superblock> now = find_superblock(file_);
    if (now && superblock_ &&
        (now->is_open_for_writing || now->is_barred != superblock_->is_barred)) {
        return false;
    }
    return trailer_ ? read_trailer(file_, trailer_->address + Trailer::bytes) == trailer_
                    : file_.identity() == committed_;
}

/// Many sites turn HDF5's locks off.
void Journal::check_intact() const {
    if (!is_intact()) {
        throw IoError(concat("cannot write ", quote(file_.path().native()),
                             ": another job or program has opened it for writing or changed it "
                             "meanwhile"));
    }
}

void Journal::commit() {
    if (!trailer_) {
        return;
    }
    check_intact();
    if (superblock_ && superblock_->is_barred) {
        set_barred(file_, *superblock_, false);
    }
    trailer_.reset();
    sync_if_needed();
    Outcome ignored;  // The journal no longer counts, and the next job cuts it off.
    attempt(ignored, [&] { cut_off(file_, final_size_); });
}

void Journal::abandon() noexcept {
    Outcome ignored;
    attempt(ignored, [&] {
        if (trailer_ && is_intact()) {
            roll_back(file_);
        }
    });
    trailer_.reset();
}

}  // namespace cistern::journal
