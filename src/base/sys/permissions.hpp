/// \file
/// Who may use a file, and passing that on to the file that replaces it.
#pragma once

#include "base/sys/file.hpp"

#include <sys/types.h>

#include <map>
#include <string>

namespace cistern::sys {

/// A file's owner, group, mode and access control list, and the extended attributes of its users.
class Permissions {
public:
    /// \throws IoError, NotFoundError
    explicit Permissions(const std::filesystem::path& path);

    /// Whether the mode lets nobody write.
    [[nodiscard]] bool is_read_only() const noexcept;

    /// Gives them to a file of this process. Only root can keep another's ownership, and only a
    /// member the group. A group that takes its place gets no more rights than everybody has.
    /// \throws IoError, unless the file system has no such permissions.
    void apply_to(const File& file) const;

private:
    uid_t owner_;
    gid_t group_;
    mode_t mode_;
    std::map<std::string, std::string> attributes_;  ///< Access control lists are among them.
};

}  // namespace cistern::sys
