#include "base/sys/mount.hpp"

#include "base/limits.hpp"

#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <sys/xattr.h>

#include <algorithm>
#include <fstream>
#include <sstream>

namespace cistern::sys {

std::uint32_t magic_of(const File& file) {
    struct statfs facts {};
    return fstatfs(file.descriptor(), &facts) == 0 ? static_cast<std::uint32_t>(facts.f_type) : 0;
}

std::uint32_t magic_of(const std::filesystem::path& path) {
    struct statfs facts {};
    return statfs(path.c_str(), &facts) == 0 ? static_cast<std::uint32_t>(facts.f_type) : 0;
}

Mount mount_of(const File& file) {
    const dev_t device = file.identity().device;
    const std::string wanted = std::to_string(major(device)) + ':' + std::to_string(minor(device));
    std::ifstream mounts("/proc/self/mountinfo");
    for (std::string line; std::getline(mounts, line);) {
        std::string field;  // The third is the device. The last two are the source and the options.
        std::istringstream words(line);
        words >> field >> field >> field;
        if (field == wanted) {
            std::string source;
            for (std::string next; words >> next; field = next) {
                source = field;
            }
            return {source, ',' + field + ','};
        }
    }
    return {};
}

std::string attribute_of(const std::filesystem::path& path, const char* name) {
    std::string value(64 * KiB, '\0');  // Linux allows no more.
    const ssize_t size = getxattr(path.c_str(), name, value.data(), value.size());
    value.resize(static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
    return value;
}

}  // namespace cistern::sys
