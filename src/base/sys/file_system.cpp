#include "base/sys/file_system.hpp"

#include "base/sys/mount.hpp"

#include <algorithm>
#include <array>

namespace cistern::sys {

FileSystem file_system_of(const File& file) {
    switch (magic_of(file)) {
        case magic::ext4:
        case magic::xfs:
        case magic::tmpfs:
            return FileSystem::overwrites_in_place;
        case magic::lustre:
        case magic::gpfs:
        case magic::cephfs:
        case magic::panfs:
            return FileSystem::parallel;
        case magic::nfs:
            return FileSystem::nfs;
        default:
            return FileSystem::unknown;
    }
}

bool may_be_shared(const File& file) {
    constexpr std::array local{magic::btrfs, magic::ext4, magic::f2fs, magic::overlayfs,
                               magic::tmpfs, magic::xfs,  magic::zfs};
    return std::ranges::find(local, magic_of(file)) == local.end();
}

}  // namespace cistern::sys
