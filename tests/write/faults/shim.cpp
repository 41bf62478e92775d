#undef _FORTIFY_SOURCE  // It would define some of these functions inline.

#include "write/faults/shim.hpp"

#include "write/faults/lustre_layouts.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <numeric>
#include <string_view>

namespace faults {
namespace {

enum class State : std::uint8_t { healthy, one_call, disk_full, observed };

// Set while `state` is healthy; a background thread may look at them afterwards.
std::array<char, PATH_MAX> watched_directory;
Call watched_call;
const std::vector<std::string>* sheltering_functions;
std::uint64_t disk_bytes;
std::function<void(Call)>* observing_function;

std::atomic<std::function<std::string(const std::string&)>*> layout_function;
std::atomic<Tracer*> tracing_function;

std::atomic<State> state;
std::atomic<FileSystem> imitated;
std::atomic<int> calls_to_spare;
std::atomic<bool> has_struck;
std::atomic<bool> is_stranger;
std::atomic<const void*> watched_mapping;

void start(State fault, const std::string& directory) {
    std::snprintf(watched_directory.data(), watched_directory.size(), "%s", directory.c_str());
    has_struck = false;
    watched_mapping = nullptr;
    state = fault;
}

bool is_watched(const char* path) {
    return std::string_view(path).starts_with(watched_directory.data());
}

bool is_watched(int descriptor) {
    std::array<char, PATH_MAX> path{};
    const std::string link = "/proc/self/fd/" + std::to_string(descriptor);
    return readlink(link.c_str(), path.data(), path.size() - 1) > 0 && is_watched(path.data());
}

bool is_watched(const void* address) { return address == watched_mapping; }

bool is_sheltered() {
    if (sheltering_functions->empty()) {
        return false;
    }
    std::array<void*, 128> frames{};
    const int count = backtrace(frames.data(), frames.size());
    return std::any_of(frames.begin(), frames.begin() + count, [](void* frame) {
        Dl_info found{};
        return dladdr(frame, &found) != 0 && found.dli_sname != nullptr &&
               std::ranges::count(*sheltering_functions, found.dli_sname) > 0;
    });
}

bool strike(int code) {
    has_struck = true;
    errno = code;
    return true;
}

/// Whether this call, on a path, a descriptor or a mapping, is the one to fail.
bool fails(Call call, auto file) {
    const bool changes =
        call == Call::allocate || call == Call::resize || call == Call::write || call == Call::sync;
    if (state == State::observed && changes && is_watched(file)) {
        (*observing_function)(call);
    }
    return state == State::one_call && call == watched_call && is_watched(file) &&
           !is_sheltered() && calls_to_spare-- == 0 && strike(EIO);
}

/// The same for a call that needs space.
bool fails(Call call, int file, off_t offset, std::size_t size) {
    if (const Tracer* const tracer = tracing_function; tracer != nullptr && is_watched(file)) {
        (*tracer)(file, static_cast<std::uint64_t>(offset), size);
    }
    return fails(call, file) ||
           (state == State::disk_full && static_cast<std::uint64_t>(offset) + size > disk_bytes &&
            is_watched(file) && strike(ENOSPC));
}

int disguise(int result, auto file, struct statfs* facts) {
    if (result == 0 && imitated != FileSystem::real && is_watched(file)) {
        facts->f_type = static_cast<std::uint32_t>(imitated.load());
        has_struck = has_struck || state == State::healthy;
    }
    return result;
}

int disguise(int result, auto file, struct stat* facts) {
    if (result == 0 && imitated == FileSystem::lustre && is_watched(file)) {
        facts->st_mtim.tv_nsec = 0;
    }
    return result;
}

/// Whether to write only the first half of so many bytes.
bool is_cut_short(int file, std::size_t size) {
    return fails(Call::short_write, file) ||
           (state == State::observed && size > 32768 && is_watched(file));
}

/// The function that this library hides.
template <class Function>
Function* real(Function& /*ours*/, const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

void fail_call(const std::string& directory, Call call, int spared,
               const std::vector<std::string>& shelters) {
    sheltering_functions = &shelters;
    watched_call = call;
    calls_to_spare = spared;
    start(State::one_call, directory);
}

void fill_disk(const std::string& directory, std::uint64_t limit_bytes) {
    disk_bytes = limit_bytes;
    start(State::disk_full, directory);
}

void observe(const std::string& directory, std::function<void(Call)> observer) {
    static std::function<void(Call)> kept;
    kept = std::move(observer);
    observing_function = &kept;
    start(State::observed, directory);
}

void imitate(const std::string& directory, FileSystem file_system) {
    start(State::healthy, directory);
    imitated = file_system;
}

void give_layouts(std::function<std::string(const std::string&)> layout_of) {
    static std::function<std::string(const std::string&)> kept;
    kept = std::move(layout_of);
    layout_function = &kept;
}

void trace(Tracer tracer) {
    static Tracer kept;
    kept = std::move(tracer);
    tracing_function = &kept;
}

[[gnu::constructor]] static void imitate_lustre_if_asked() {
    if (const char* const wanted = std::getenv("FAULTS_LUSTRE")) {
        char* comma = nullptr;
        const auto stripe_bytes = static_cast<std::uint32_t>(std::strtoul(wanted, &comma, 10));
        const auto count = static_cast<std::uint16_t>(std::strtoul(comma + 1, nullptr, 10));
        imitate("/", FileSystem::lustre);
        give_layouts([layout = lustre::plain(stripe_bytes, count)](const std::string& path) {
            return std::filesystem::is_regular_file(path) ? layout : "";
        });
    }
}

void disown() { is_stranger = true; }

bool heal() {
    is_stranger = false;
    layout_function = nullptr;
    tracing_function = nullptr;
    state = State::healthy;
    imitated = FileSystem::real;
    return has_struck.exchange(false);
}

}  // namespace faults

using faults::Call;
using faults::fails;
using faults::real;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

// For Python's ctypes. A failure on one rank within HDF5's collective calls can leave the others
// waiting, so a test may spare those.
void faults_fail_call(const char* directory, int call, int spared, int spares_hdf5) {
    static const std::vector<std::string> none;
    static const std::vector<std::string> collective{"H5Fcreate", "H5Fopen", "H5Fclose"};
    faults::fail_call(directory, static_cast<Call>(call), spared,
                      spares_hdf5 != 0 ? collective : none);
}

void faults_imitate(const char* directory, std::uint32_t file_system) {
    faults::imitate(directory, static_cast<faults::FileSystem>(file_system));
}

int faults_heal() { return faults::heal() ? 1 : 0; }

int mkdir(const char* path, mode_t mode) noexcept {
    return fails(Call::make_directory, path) ? -1 : real(mkdir, "mkdir")(path, mode);
}

int open(const char* path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    const bool creates = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
    const mode_t mode = creates ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return fails(Call::open, path) ? -1 : real(open, "open")(path, flags, mode);
}

ssize_t pread(int file, void* bytes, std::size_t size, off_t offset) {
    return fails(Call::read, file) ? -1 : real(pread, "pread")(file, bytes, size, offset);
}

ssize_t copy_file_range(int from, off64_t* from_offset, int to, off64_t* to_offset,
                        std::size_t size, unsigned flags) {
    return fails(Call::copy, to) ? -1
                                 : real(copy_file_range, "copy_file_range")(from, from_offset, to,
                                                                            to_offset, size, flags);
}

int fallocate(int file, int mode, off_t offset, off_t size) {
    return fails(Call::allocate, file, offset, static_cast<std::size_t>(size))
               ? -1
               : real(fallocate, "fallocate")(file, mode, offset, size);
}

int ftruncate(int file, off_t size) noexcept {
    return fails(Call::resize, file) ? -1 : real(ftruncate, "ftruncate")(file, size);
}

ssize_t pwrite(int file, const void* bytes, std::size_t size, off_t offset) {
    if (fails(Call::write, file, offset, size)) {
        return -1;
    }
    size = faults::is_cut_short(file, size) ? (size + 1) / 2 : size;
    return real(pwrite, "pwrite")(file, bytes, size, offset);
}

ssize_t pwritev(int file, const iovec* pieces, int count, off_t offset) {
    const std::size_t size =
        std::accumulate(pieces, pieces + count, std::size_t{0},
                        [](std::size_t sum, const iovec& piece) { return sum + piece.iov_len; });
    if (fails(Call::write, file, offset, size)) {
        return -1;
    }
    if (count > 0 && faults::is_cut_short(file, size)) {
        return real(pwrite, "pwrite")(file, pieces->iov_base, (pieces->iov_len + 1) / 2, offset);
    }
    return real(pwritev, "pwritev")(file, pieces, count, offset);
}

// Memory allocators call the next two, and `dlsym` may allocate.
void* mmap(void* hint, std::size_t size, int access, int flags, int file, off_t offset) noexcept {
    if (file >= 0 && fails(Call::map, file)) {
        return MAP_FAILED;
    }
    const long address = syscall(SYS_mmap, hint, size, access, flags, file, offset);
    auto* const mapping = reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
    if (file >= 0 && faults::state == faults::State::one_call && faults::is_watched(file)) {
        faults::watched_mapping = mapping;
    }
    return mapping;
}

int madvise(void* address, std::size_t size, int advice) noexcept {
    return fails(Call::populate, address)
               ? -1
               : static_cast<int>(syscall(SYS_madvise, address, size, advice));
}

int statfs(const char* path, struct statfs* facts) noexcept {
    return faults::disguise(real(statfs, "statfs")(path, facts), path, facts);
}

int fstatfs(int file, struct statfs* facts) noexcept {
    return faults::disguise(real(fstatfs, "fstatfs")(file, facts), file, facts);
}

ssize_t getxattr(const char* path, const char* name, void* value, std::size_t size) noexcept {
    const auto* const layout_of = faults::layout_function.load();
    if (layout_of == nullptr || name != std::string_view("lustre.lov") ||
        !faults::is_watched(path)) {
        return syscall(SYS_getxattr, path, name, value, size);
    }
    const std::size_t copied = (*layout_of)(path).copy(static_cast<char*>(value), size);
    errno = ENODATA;
    return copied == 0 ? -1 : static_cast<ssize_t>(copied);
}

int fstat(int file, struct stat* facts) noexcept {
    return faults::disguise(static_cast<int>(syscall(SYS_fstat, file, facts)), file, facts);
}

int stat(const char* path, struct stat* facts) noexcept {
    return faults::disguise(fstatat(AT_FDCWD, path, facts, 0), path, facts);
}

/// Only a loss of power could tell this from a real sync, and it is far quicker.
int fsync(int file) { return fails(Call::sync, file) ? -1 : 0; }

int futimens(int file, const timespec* times) noexcept {
    if (faults::is_stranger && times != nullptr && faults::is_watched(file)) {
        errno = EPERM;
        return -1;
    }
    return real(futimens, "futimens")(file, times);
}

/// As on Linux, the descriptor is gone even if the call fails.
int close(int file) {
    const bool failed = fails(Call::close, file);
    const int result = real(close, "close")(file);
    return failed && faults::strike(EIO) ? -1 : result;
}

int rename(const char* from, const char* to) noexcept {
    return fails(Call::rename, from) ? -1 : real(rename, "rename")(from, to);
}

int renameat2(int from_directory, const char* from, int to_directory, const char* to,
              unsigned flags) noexcept {
    if (faults::imitated == faults::FileSystem::nfs && flags != 0) {
        errno = EINVAL;
        return -1;
    }
    return fails(Call::rename, from)
               ? -1
               : real(renameat2, "renameat2")(from_directory, from, to_directory, to, flags);
}

int unlink(const char* path) noexcept {
    return fails(Call::unlink, path) ? -1 : real(unlink, "unlink")(path);
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
