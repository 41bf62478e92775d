/// \file
/// What a name leads to at this moment, also on NFS.
///
/// An NFS client remembers for up to a minute which file has a name, or that none has. Whatever
/// another host has created, replaced or removed meanwhile, it would not see, and so it would lock
/// a file that is gone, or restart from an old one.
#pragma once

#include <sys/stat.h>

#include <filesystem>

namespace cistern::sys {

/// `status` is that of the file at `path`. This is quick enough for every lookup.
[[nodiscard]] bool is_on_nfs(const std::filesystem::path& path, const struct stat& status);

/// As `stat`, but on NFS it asks the server, and so corrects what the client remembers. Returns
/// false, and sets `errno`, if it fails.
[[nodiscard]] bool look_up(const std::filesystem::path& path, struct stat& status);

}  // namespace cistern::sys
