#include "base/sys/file.hpp"

#include "base/message.hpp"
#include "base/sys/hazards.hpp"
#include "base/sys/lookup.hpp"
#include "base/sys/uninterrupted.hpp"

#include <cistern/error.hpp>

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <ctime>
#include <system_error>
#include <thread>
#include <utility>

namespace cistern::sys {
namespace {

constexpr std::int64_t second_ns = 1'000'000'000;

int open_flags(File::Mode mode) {
    // Without O_NONBLOCK, opening a FIFO would wait for its other end.
    constexpr int always = O_CLOEXEC | O_NONBLOCK | O_NOCTTY;
    if (mode == File::Mode::read) {
        return always | O_RDONLY;
    }
    if (mode == File::Mode::write_through) {
        return always | O_RDWR | O_DSYNC;
    }
    return always | O_RDWR | (mode != File::Mode::update ? O_CREAT : 0) |
           (mode == File::Mode::create_new ? O_EXCL : 0);
}

/// Returns the descriptor, or -1.
int open_with_status(const std::filesystem::path& path, File::Mode mode, struct stat& status) {
    const int flags = open_flags(mode);
    int descriptor = uninterrupted([&] { return open(path.c_str(), flags, 0666); });
    if (descriptor < 0 && errno == EWOULDBLOCK) {  // A file server's lease must first be broken.
        descriptor = uninterrupted([&] { return open(path.c_str(), flags & ~O_NONBLOCK, 0666); });
    }
    if (descriptor >= 0 && fstat(descriptor, &status) != 0) {
        const int code = errno;
        close(std::exchange(descriptor, -1));
        errno = code;
    }
    return descriptor;
}

/// The same, for the file that has the name now, whatever an NFS client remembers.
int open_present_file(const std::filesystem::path& path, File::Mode mode, struct stat& status) {
    for (int tries_left = 10;; --tries_left) {
        const int descriptor = open_with_status(path, mode, status);
        const bool is_in_doubt =
            descriptor >= 0 ? is_on_nfs(path, status) : errno == ENOENT || errno == ESTALE;
        if (!is_in_doubt || mode == File::Mode::create_new || tries_left == 0) {
            return descriptor;
        }
        struct stat named {};
        const bool has_name = look_up(path, named);
        if (descriptor < 0 ? !has_name : has_name && named.st_ino == status.st_ino) {
            return descriptor;
        }
        if (descriptor >= 0) {
            close(descriptor);
        }
    }
}

struct stat status_of(const File& file) {
    struct stat status {};
    if (fstat(file.descriptor(), &status) != 0) {
        throw_errno("inspect", file.path());
    }
    return status;
}

Identity identity_of(const struct stat& status) {
    return {status.st_dev, status.st_ino, static_cast<std::uint64_t>(status.st_size),
            status.st_mtim.tv_sec * second_ns + status.st_mtim.tv_nsec};
}

}  // namespace

File::File(std::filesystem::path path, Mode mode) : File() {
    path_ = std::move(path);
    if (path_.native().find('\0') != std::string::npos) {
        throw UsageError(concat("the name ", quote(path_.native()), " has a zero byte"));
    }
    struct stat status {};
    descriptor_ = open_present_file(path_, mode, status);
    if (descriptor_ < 0) {
        throw_errno(mode == Mode::create_new ? "create" : "open", path_);
    }
    const mode_t kind = status.st_mode;
    if (!S_ISREG(kind)) {
        throw IoError(concat("cannot open ", quote(path_.native()), ": it is ",
                             S_ISDIR(kind) ? "a directory" : "not a regular file"));
    }
    // Under O_NONBLOCK, Lustre fails a transfer that would have to wait for a group lock.
    if (fcntl(descriptor_, F_SETFL, 0) != 0) {
        throw_errno("open", path_);
    }
}

File::File(File&& other) noexcept
    : path_(std::move(other.path_)),
      descriptor_(std::exchange(other.descriptor_, -1)),
      redirections_(std::move(other.redirections_)) {}

File& File::operator=(File&& other) noexcept {
    File old(std::move(other));
    std::swap(path_, old.path_);
    std::swap(descriptor_, old.descriptor_);
    std::swap(redirections_, old.redirections_);
    return *this;
}

File::~File() {
    if (is_open()) {
        ::close(descriptor_);
    }
}

File File::duplicate() const {
    File twin;
    twin.path_ = path_;
    twin.redirections_ = redirections_;
    twin.descriptor_ = fcntl(descriptor_, F_DUPFD_CLOEXEC, 0);
    if (!twin.is_open()) {
        throw_errno("keep open", path_);
    }
    return twin;
}

Identity File::identity() const { return identity_of(status_of(*this)); }

bool File::has_its_name() const {
    const std::optional<Identity> named = identity_if_any(path_);
    return named && named->inode == identity().inode;
}

void File::rename(std::filesystem::path path) {
    if (::rename(path_.c_str(), path.c_str()) != 0) {
        throw_errno("rename a file to", path);
    }
    path_ = std::move(path);
}

bool File::rename_unless_taken(std::filesystem::path path) {
    if (renameat2(AT_FDCWD, path_.c_str(), AT_FDCWD, path.c_str(), RENAME_NOREPLACE) == 0) {
        path_ = std::move(path);
        return true;
    }
    if (errno != EEXIST && errno != EINVAL && errno != ENOSYS && errno != EOPNOTSUPP) {
        throw_errno("rename a file to", path);
    }
    // NFS and Lustre lack the flag, but have hard links. Without those, a short race remains.
    if (errno != EEXIST && link(path_.c_str(), path.c_str()) == 0) {
        unlink(std::exchange(path_, std::move(path)).c_str());  // Or it stays, as a leftover.
        return true;
    }
    if (errno == EEXIST || access(path.c_str(), F_OK) == 0) {
        return false;
    }
    rename(std::move(path));
    return true;
}

void File::stamp(const Identity& before) const noexcept {
    std::array<timespec, 2> times{timespec{0, UTIME_OMIT}, timespec{}};
    clock_gettime(CLOCK_REALTIME, &times[1]);
    // Where times are whole seconds, quick commits run ahead of the clock, by at most an hour.
    const std::int64_t lead = before.modified_ns / second_ns - times[1].tv_sec;
    if (before.modified_ns % second_ns == 0 && lead >= 0 && lead < 3600) {
        times[1].tv_sec += lead + 1;
    }
    if (futimens(descriptor_, times.data()) == 0) {
        return;
    }
    // Only the owner may choose a time. Others may set the present one, until that has moved on.
    using namespace std::chrono_literals;
    struct stat status {};
    for (std::chrono::milliseconds pause = 1ms; pause < 3s; pause *= 2) {
        const bool is_set = futimens(descriptor_, nullptr) == 0;
        if (fstat(descriptor_, &status) == 0 &&
            identity_of(status).modified_ns != before.modified_ns) {
            return;
        }
        std::this_thread::sleep_for(is_set ? pause : 0ms);
    }
}

void File::start_writeback(FileRange range) const noexcept {
    sync_file_range(descriptor_, static_cast<off_t>(range.address), static_cast<off_t>(range.size),
                    SYNC_FILE_RANGE_WRITE);
}

void File::sync() const {
    if (uninterrupted([&] { return fsync(descriptor_); }) != 0) {
        throw_errno("sync", path_);
    }
}

void File::close() {
    if (is_open() && may_lose_closed_data(*this)) {
        sync();
    }
    // The descriptor is gone even if this fails, so it is never tried again.
    if (is_open() && ::close(std::exchange(descriptor_, -1)) != 0) {
        throw_errno("close", path_);
    }
}

Identity identity_at(const std::filesystem::path& path) {
    const std::optional<Identity> identity = identity_if_any(path);
    if (!identity) {
        throw_errno("inspect", path);
    }
    return *identity;
}

std::optional<Identity> identity_if_any(const std::filesystem::path& path) {
    struct stat status {};
    if (look_up(path, status)) {
        return identity_of(status);
    }
    if (errno != ENOENT && errno != ENOTDIR) {
        throw_errno("inspect", path);
    }
    return std::nullopt;
}

void throw_errno(std::string_view action, const std::filesystem::path& path) {
    const int code = errno;
    const std::string message = concat("cannot ", action, ' ', quote(path.native()), ": ",
                                       std::generic_category().message(code));
    if (code == ENOENT) {
        throw NotFoundError(message);
    }
    if (code == ESTALE) {
        throw ChangedError(concat("cannot ", action, ' ', quote(path.native()),
                                  ": another job has removed or replaced it (stale NFS handle)"));
    }
    if (code == EEXIST) {
        throw ExistsError(message);
    }
    if (code == ENOSPC || code == EDQUOT) {
        throw NoSpaceError(message);
    }
    throw IoError(message);
}

void check_size_limit(const std::filesystem::path& path, std::uint64_t size) {
    rlimit limit{};
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY &&
        size > limit.rlim_cur) {
        throw IoError(concat("cannot write ", quote(path.native()), ": File too large: it needs ",
                             size, " bytes, and the file size limit is ", limit.rlim_cur));
    }
}

}  // namespace cistern::sys
