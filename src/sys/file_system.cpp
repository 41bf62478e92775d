#include "sys/file_system.hpp"

#include <sys/vfs.h>

namespace cistern::sys {

FileSystem file_system_of(const File& file) {
    struct statfs facts {};
    if (fstatfs(file.descriptor(), &facts) != 0) {
        return FileSystem::unknown;
    }
    switch (static_cast<std::uint32_t>(facts.f_type)) {
        case 0x0000ef53:  // ext4
        case 0x58465342:  // XFS
        case 0x01021994:  // tmpfs
            return FileSystem::overwrites_in_place;
        case 0x0bd00bd0:  // Lustre
        case 0x47504653:  // GPFS
        case 0x00c36400:  // CephFS
        case 0xaad7aaea:  // PanFS
            return FileSystem::parallel;
        case 0x00006969:
            return FileSystem::nfs;
        default:
            return FileSystem::unknown;
    }
}

}  // namespace cistern::sys
