#include "base/sys/hazards.hpp"

#include "base/sys/mount.hpp"

#include <fcntl.h>
#include <sys/xattr.h>

#include <cerrno>

namespace cistern::sys {

bool has_local_locks(const File& file) {
    const std::uint32_t type = magic_of(file);
    if (type != magic::lustre && type != magic::nfs) {
        return type == magic::beegfs;  // Its setting is not among the mount's options.
    }
    const std::string options = mount_of(file).options;
    for (const char* option :
         {",localflock,", ",nolock,", ",local_lock=all,", ",local_lock=posix,"}) {
        if (options.find(option) != std::string::npos) {
            return true;
        }
    }
    return false;
}

bool may_lose_closed_data(const File& file) {
    if ((fcntl(file.descriptor(), F_GETFL) & O_ACCMODE) == O_RDONLY) {
        return false;
    }
    const std::uint32_t type = magic_of(file);
    return type == magic::cephfs ||
           (type == magic::fuse &&
            fgetxattr(file.descriptor(), "ceph.file.layout", nullptr, 0) > 0);
}

void write_back_first_page(const File& file) {
    constexpr unsigned flags =
        SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE | SYNC_FILE_RANGE_WAIT_AFTER;
    // This takes the report of a failed write, which a later sync would otherwise get.
    if (sync_file_range(file.descriptor(), 0, 1, flags) != 0 &&
        (errno == EIO || errno == ENOSPC || errno == EDQUOT)) {
        throw_errno("write", file.path());
    }
}

}  // namespace cistern::sys
