#include "base/sys/lookup.hpp"

#include "base/sys/directory.hpp"
#include "base/sys/mount.hpp"

#include <fcntl.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <cerrno>

namespace cistern::sys {
namespace {

/// Renews all that the client knows of a file that it believes to have this name.
void ask_server_about(const std::filesystem::path& path) {
    // No directory can be linked, but the attempt looks the new name up past the cache. A change
    // of the parent's time would not do: NFS 3 shows none for two changes within one clock tick.
    [[maybe_unused]] const int refused = link("/", path.c_str());
    struct statx ignored {};
    statx(AT_FDCWD, path.c_str(), AT_STATX_FORCE_SYNC, STATX_BASIC_STATS, &ignored);
}

}  // namespace

bool is_on_nfs(const std::filesystem::path& path, const struct stat& status) {
    if (major(status.st_dev) != 0) {
        return false;  // It is on a disk.
    }
    // On shared file systems, asking for the type takes a request to a server.
    thread_local dev_t last_device = 0;
    thread_local bool last_is_nfs = false;
    if (status.st_dev != last_device) {
        const std::uint32_t type = magic_of(path);
        last_is_nfs = type == magic::nfs || (type == 0 && errno == ESTALE);
        last_device = type != 0 ? status.st_dev : 0;
    }
    return last_is_nfs;
}

bool look_up(const std::filesystem::path& path, struct stat& status) {
    if (stat(path.c_str(), &status) == 0) {
        if (!is_on_nfs(path, status)) {
            return true;
        }
        ask_server_about(path);
    } else if (errno == ENOENT) {
        // A client forgets the missing names of a directory when it finds that changed.
        const std::filesystem::path parent = parent_of(path);
        if (parent == path || !look_up(parent, status) || !is_on_nfs(parent, status)) {
            errno = ENOENT;
            return false;
        }
    } else if (errno != ESTALE) {
        return false;
    }
    if (stat(path.c_str(), &status) == 0) {
        return true;
    }
    errno = errno == ESTALE ? ENOENT : errno;  // The file has gone while it was looked up.
    return false;
}

}  // namespace cistern::sys
