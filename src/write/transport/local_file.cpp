#include "write/transport/local_file.hpp"

#include "base/limits.hpp"
#include "base/message.hpp"
#include "base/sys/mapped_write.hpp"
#include "base/sys/pieces.hpp"

#include <cistern/error.hpp>

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>
#include <vector>

namespace cistern::transport {
namespace {

constexpr std::size_t least_mapped_bytes = 128 * KiB;
constexpr std::uint64_t writeback_bytes = 16 * MiB;
constexpr std::uint64_t hashed_slice_bytes = 512 * KiB;

}  // namespace

sys::File open_shared(const std::filesystem::path& path, sys::File::Mode mode) {
    using namespace std::chrono_literals;
    constexpr std::chrono::seconds patience = 10s;
    const auto deadline = std::chrono::steady_clock::now() + patience;
    for (std::chrono::milliseconds pause = 1ms;; pause = std::min(2 * pause, 250ms)) {
        try {
            return {path, mode};
        } catch (const NotFoundError&) {
            if (std::chrono::steady_clock::now() > deadline) {
                throw IoError(
                    concat("the directory ", quote(path.parent_path().native()),
                           " is not shared by all nodes: a file that another node made there "
                           "has not appeared on this node within ",
                           patience.count(), " s"));
            }
        }
        std::this_thread::sleep_for(pause);
    }
}

const sys::File& LocalFile::get() {
    if (!file_.is_open()) {
        file_ = is_on_other_node_ ? open_shared(path_) : sys::File(path_, sys::File::Mode::update);
    }
    return file_;
}

// Bytes are hashed while the copy to the file has them in the processor's cache.
void LocalFile::write(ByteSpan run, std::span<const iovec> pieces, seal::Recorder& recorder) {
    const bool is_mappable = run.end - run.start >= least_mapped_bytes &&
                             run.start >= mappable_.start && run.end <= mappable_.end;
    const auto record = [&](std::uint64_t address, std::span<const std::byte> bytes) {
        if (will_be_sealed_) {
            recorder.add(address, bytes);
        }
    };
    const std::uint64_t step =
        will_be_sealed_ && !is_mappable ? hashed_slice_bytes : writeback_bytes;
    sys::PieceCursor cursor(pieces);
    for (ByteSpan part{run.start, run.start}; part.end < run.end; part.start = part.end) {
        // Slices end at round addresses, so that the kernel can use large pages, but none is tiny.
        part.end = part.start - part.start % step + step;
        part.end =
            part.end + step / 2 > run.end || run.end - part.start <= step ? run.end : part.end;
        const std::span<iovec> slice = cursor.take(part.end - part.start);
        if (!is_mappable || !sys::write_mapped(get(), part.start, slice, record)) {
            std::uint64_t address = part.start;
            for (const iovec& piece : slice) {
                record(std::exchange(address, address + piece.iov_len), sys::bytes_in(piece));
            }
            get().write(part.start, slice);
        }
        if (will_be_synced_) {
            note_dirty(part);
        }
    }
}

void LocalFile::write_forwarded(ByteSpan run, std::span<const iovec> pieces) {
    write(run, pieces, forwarded_);
    forwarded_.end_run();
}

seal::Extents LocalFile::take_records() {
    seal::Extents records = recorder_.take();
    std::ranges::copy(forwarded_.take(), std::back_inserter(records));
    return records;
}

void LocalFile::note_dirty(ByteSpan run) {
    dirty_ = dirty_bytes_ == 0
                 ? run
                 : ByteSpan{std::min(dirty_.start, run.start), std::max(dirty_.end, run.end)};
    dirty_bytes_ += run.end - run.start;
    if (dirty_bytes_ >= writeback_bytes) {
        file_.start_writeback({dirty_.start, dirty_.end - dirty_.start});
        dirty_bytes_ = 0;
    }
}

void LocalFile::read(std::uint64_t address, std::span<std::byte> bytes) {
    if (!reading_) {
        reading_.emplace(get().duplicate());
    }
    reading_->get().read(address, bytes);
}

void LocalFile::close(bool sync) {
    if (file_.is_open()) {
        if (sync) {
            file_.sync();
        }
        file_.close();
    }
    reading_.reset();
}

}  // namespace cistern::transport
