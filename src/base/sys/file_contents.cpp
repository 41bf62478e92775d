/// \file
/// The members of `File` that read, write and allocate.
#include "base/failure.hpp"
#include "base/limits.hpp"
#include "base/message.hpp"
#include "base/sys/file.hpp"
#include "base/sys/uninterrupted.hpp"

#include <cistern/error.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <vector>

namespace cistern::sys {
namespace {

/// How many of the leading pieces one call may take.
std::size_t batch_size(std::span<const iovec> pieces) {
    std::size_t count = 0;
    std::size_t bytes = 0;
    while (count < std::min<std::size_t>(pieces.size(), IOV_MAX) &&
           pieces[count].iov_len <= limits::transfer_bytes - bytes) {
        bytes += pieces[count++].iov_len;
    }
    return count;
}

/// Writes a batch of pieces, and returns how many bytes went.
std::size_t write_once(const File& file, std::uint64_t offset, std::span<const iovec> pieces) {
    const std::size_t count = batch_size(pieces);
    const auto at = static_cast<off_t>(offset);
    const ssize_t written = uninterrupted([&] {
        return count > 1 ? pwritev(file.descriptor(), pieces.data(), static_cast<int>(count), at)
                         : pwrite(file.descriptor(), pieces[0].iov_base,
                                  std::min(pieces[0].iov_len, limits::transfer_bytes), at);
    });
    if (written <= 0) {
        errno = written == 0 ? EIO : errno;
        throw_errno("write", file.path());
    }
    return static_cast<std::size_t>(written);
}

/// What is left of `pieces` after `bytes`. It does not start with an empty piece.
std::span<iovec> skip(std::span<iovec> pieces, std::size_t bytes) {
    while (!pieces.empty() && pieces[0].iov_len <= bytes) {
        bytes -= pieces[0].iov_len;
        pieces = pieces.subspan(1);
    }
    if (!pieces.empty()) {
        pieces[0] = {static_cast<std::byte*>(pieces[0].iov_base) + bytes,
                     pieces[0].iov_len - bytes};
    }
    return pieces;
}

}  // namespace

std::size_t File::read_stored(std::uint64_t offset, std::span<std::byte> bytes) const {
    std::size_t done = 0;
    while (done < bytes.size()) {
        const ssize_t count = uninterrupted([&] {
            return pread(descriptor_, bytes.data() + done,
                         std::min(bytes.size() - done, limits::transfer_bytes),
                         static_cast<off_t>(offset + done));
        });
        if (count < 0) {
            throw_errno("read", path_);
        }
        if (count == 0) {
            break;
        }
        done += static_cast<std::size_t>(count);
    }
    return done;
}

std::size_t File::read_some(std::uint64_t offset, std::span<std::byte> bytes) const {
    const std::size_t count = read_stored(offset, bytes);
    for (auto next = redirections_.upper_bound(offset); next != redirections_.end(); ++next) {
        const auto& [end, source] = *next;
        const std::uint64_t first = std::max(offset, end - source.size);
        if (first >= offset + count) {
            break;
        }
        const auto part = bytes.subspan(first - offset, std::min(end, offset + count) - first);
        if (read_stored(source.end() - (end - first), part) < part.size()) {
            return first - offset;
        }
    }
    return count;
}

std::vector<FileRange> File::written_parts(FileRange range) const {
    std::vector<FileRange> parts;
    for (std::uint64_t next = range.address; next < range.end(); next = parts.back().end()) {
        const off_t data = lseek(descriptor_, static_cast<off_t>(next), SEEK_DATA);
        if (data < 0 ? errno == ENXIO : static_cast<std::uint64_t>(data) >= range.end()) {
            break;
        }
        const off_t hole = data < 0 ? -1 : lseek(descriptor_, data, SEEK_HOLE);
        parts.push_back(
            overlap_of(range, hole <= data ? range_from(next)
                                           : FileRange{static_cast<std::uint64_t>(data),
                                                       static_cast<std::uint64_t>(hole - data)}));
    }
    return parts;
}

void File::redirect(FileRange range, std::uint64_t source) {
    redirections_.emplace(range.end(), FileRange{source, range.size});
}

void File::read(std::uint64_t offset, std::span<std::byte> bytes) const {
    const std::size_t count = read_some(offset, bytes);
    if (count < bytes.size()) {
        throw FormatError(concat(quote(path_.native()), " is truncated: expected ", bytes.size(),
                                 " bytes at ", offset, ", found ", count));
    }
}

void File::read(std::uint64_t offset, std::span<iovec> pieces) const {
    for (pieces = skip(pieces, 0); !pieces.empty();) {
        const int count = redirections_.empty() ? static_cast<int>(batch_size(pieces)) : 1;
        const ssize_t got =
            count > 1 ? preadv(descriptor_, pieces.data(), count, static_cast<off_t>(offset)) : 0;
        const std::size_t done = got > 0 ? static_cast<std::size_t>(got) : pieces[0].iov_len;
        if (got <= 0) {  // A single piece, or a failure that this call retries or names.
            read(offset, {static_cast<std::byte*>(pieces[0].iov_base), done});
        }
        offset += done;
        pieces = skip(pieces, done);
    }
}

void File::write(std::uint64_t offset, std::span<const std::byte> bytes) const {
    iovec piece{const_cast<std::byte*>(bytes.data()), bytes.size()};
    write(offset, std::span(&piece, 1));
}

void File::write(std::uint64_t offset, std::span<iovec> pieces) const {
    for (pieces = skip(pieces, 0); !pieces.empty();) {
        const std::size_t written = write_once(*this, offset, pieces);
        offset += written;
        pieces = skip(pieces, written);
    }
}

void File::write_zeros(FileRange range) const {
    const std::vector<std::byte> zeros(std::min<std::uint64_t>(range.size, 1 * MiB));
    check_size_limit(path_, range.end());
    for (std::uint64_t done = 0; done < range.size; done += zeros.size()) {
        write(range.address + done,
              std::span(zeros).first(std::min(zeros.size(), range.size - done)));
    }
}

bool File::allocate(std::uint64_t offset, std::uint64_t size) const {
    if (size == 0) {
        return true;
    }
    check_size_limit(path_, offset + size);
    // Not posix_fallocate: where it is emulated, its writes race with those of other ranks.
    const int result = uninterrupted([&] {
        return fallocate(descriptor_, 0, static_cast<off_t>(offset), static_cast<off_t>(size));
    });
    // File systems that lack the call refuse it with all kinds of codes.
    if (result != 0 && (errno == ENOSPC || errno == EDQUOT || errno == EFBIG)) {
        throw_errno("allocate space for", path_);
    }
    return result == 0;
}

void File::reserve_past_end(std::uint64_t size) const noexcept {
    Outcome ignored;
    attempt(ignored, [&] {
        const std::uint64_t end = identity().size;
        check_size_limit(path_, end + size);
        fallocate(descriptor_, FALLOC_FL_KEEP_SIZE, static_cast<off_t>(end),
                  static_cast<off_t>(size));
    });
}

void File::deallocate(FileRange range) const noexcept {
    fallocate(descriptor_, FALLOC_FL_KEEP_SIZE | FALLOC_FL_PUNCH_HOLE,
              static_cast<off_t>(range.address), static_cast<off_t>(range.size));
}

void File::resize(std::uint64_t size) const {
    check_size_limit(path_, size);
    if (uninterrupted([&] { return ftruncate(descriptor_, static_cast<off_t>(size)); }) != 0) {
        throw_errno("resize", path_);
    }
}

void File::copy_from(const File& source) const {
    const std::uint64_t size = source.identity().size;
    check_size_limit(path_, size);

    // The kernel shares blocks, or copies on the server, where it can. The rest goes through
    // memory, where a real failure recurs and is reported.
    off_t from = 0;
    off_t to = 0;
    while (copy_file_range(source.descriptor_, &from, descriptor_, &to, limits::transfer_bytes, 0) >
           0) {
    }
    std::vector<std::byte> buffer;
    for (auto done = static_cast<std::uint64_t>(to); done < size; done += buffer.size()) {
        buffer.resize(std::min<std::uint64_t>(size - done, 4 * MiB));
        source.read(done, buffer);
        write(done, buffer);
    }
}

}  // namespace cistern::sys
