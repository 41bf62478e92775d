#include "base/sys/hazards.hpp"

#include "base/sys/file_system.hpp"
#include "base/sys/mount.hpp"

#include <fcntl.h>
#include <sys/xattr.h>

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

void drop_cached_pages(const File& file) {
    if (file_system_of(file) != FileSystem::overwrites_in_place) {
        posix_fadvise(file.descriptor(), 0, 0, POSIX_FADV_DONTNEED);
    }
}

}  // namespace cistern::sys
