#include "base/sys/permissions.hpp"

#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <sstream>

namespace cistern::sys {
namespace {

constexpr const char* posix_acl = "system.posix_acl_access";
constexpr const char* nfs4_acl = "system.nfs4_acl";

/// What `query(buffer, capacity)` gives, as `getxattr` does; nothing if it fails.
template <class Query>
std::optional<std::string> text_from(Query query) {
    ssize_t size = query(nullptr, 0);
    std::string text(size > 0 ? static_cast<std::size_t>(size) : 0, '\0');
    if (size > 0) {
        size = query(text.data(), text.size());
    }
    return size < 0 ? std::nullopt : std::optional(text.substr(0, static_cast<std::size_t>(size)));
}

std::map<std::string, std::string> attributes_of(const char* path) {
    std::map<std::string, std::string> attributes;
    std::istringstream names(text_from([&](char* buffer, std::size_t capacity) {
                                 return listxattr(path, buffer, capacity);
                             }).value_or(""));
    for (std::string name; std::getline(names, name, '\0');) {
        if (name != posix_acl && name != nfs4_acl && !name.starts_with("user.")) {
            continue;  // The others belong to the system, or describe where the data lies.
        }
        if (auto value = text_from([&](char* buffer, std::size_t capacity) {
                return getxattr(path, name.c_str(), buffer, capacity);
            })) {
            attributes.emplace(name, std::move(*value));
        }
    }
    return attributes;
}

/// File systems without permissions, such as FAT or some mounts of SMB, refuse in these ways.
void check_set(int result, const File& file) {
    if (result != 0 && errno != EOPNOTSUPP && errno != ENOSYS && errno != EPERM) {
        throw_errno("set the permissions of", file.path());
    }
}

}  // namespace

Permissions::Permissions(const std::filesystem::path& path) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0) {
        throw_errno("inspect", path);
    }
    owner_ = status.st_uid;
    group_ = status.st_gid;
    mode_ = status.st_mode & ACCESSPERMS;
    attributes_ = attributes_of(path.c_str());
}

bool Permissions::is_read_only() const noexcept {
    return (mode_ & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0;
}

void Permissions::apply_to(const File& file) const {
    const int descriptor = file.descriptor();
    const bool has_group = fchown(descriptor, static_cast<uid_t>(-1), group_) == 0;
    if (!attributes_.contains(posix_acl)) {
        fremovexattr(descriptor, posix_acl);  // The directory may have passed one on.
    }
    // In reverse, since an access control list may take away the right to set the users' ones.
    std::for_each(attributes_.rbegin(), attributes_.rend(), [&](const auto& attribute) {
        const auto& [name, value] = attribute;
        check_set(fsetxattr(descriptor, name.c_str(), value.data(), value.size(), 0), file);
    });
    const mode_t denied = has_group ? 0 : S_IRWXG & ~((mode_ & S_IRWXO) << 3U);
    if (!attributes_.contains(nfs4_acl) || denied != 0) {  // That list holds the mode itself.
        check_set(fchmod(descriptor, mode_ & ~denied), file);
    }
    [[maybe_unused]] const int refused = fchown(descriptor, owner_, static_cast<gid_t>(-1));
}

}  // namespace cistern::sys
