/// \file
/// The names of temporary files, `.<target>.<token><suffix>`, and which of them nobody uses.
#pragma once

#include "read/series/pattern.hpp"

#include <vector>

namespace cistern::series {

namespace suffix {
/// Until the writer holds its lock; for good where there are none, or other nodes do not see them.
inline constexpr std::string_view unlocked = ".new";
/// From then on. Such a file whose lock is free has certainly lost its writer.
inline constexpr std::string_view locked = ".tmp";
/// An empty file that carries the lock in place of the one with the data.
inline constexpr std::string_view lock = ".lck";
/// A second name of a file while it is being replaced on NFS.
inline constexpr std::string_view backup = ".replaced";
}  // namespace suffix

/// A name beside `target` that no other file has, with the suffix `unlocked`.
[[nodiscard]] std::filesystem::path temporary_name(const std::filesystem::path& target);

/// Whether `text` could be the token in such a name.
[[nodiscard]] bool is_token(std::string_view text);
[[nodiscard]] std::string token_of(const std::filesystem::path& temporary);

/// Whether a file's name is that of a temporary file or a lock file, of whichever target.
[[nodiscard]] bool is_temporary(std::string_view name);

/// Whether `target` has a temporary file with this token that a running job may hold.
[[nodiscard]] bool is_in_progress(const std::filesystem::path& target, std::string_view token);

/// The lock file of `target` itself.
[[nodiscard]] std::filesystem::path lock_name(const std::filesystem::path& target);

/// If any process on an NFS client has a file open, a rename over it takes two steps there, and a
/// kill between them leaves no file of that name. So the old one has this name too meanwhile.
[[nodiscard]] std::filesystem::path backup_name(const std::filesystem::path& target);
/// The name of the target, if `name` is that of a backup.
[[nodiscard]] std::optional<std::string_view> backed_up_name(std::string_view name);
/// The file that a name in a directory stands for, which for a backup is another.
[[nodiscard]] inline std::string_view proper_name(std::string_view name) {
    return backed_up_name(name).value_or(name);
}
/// Whether `target` is missing and has a backup.
[[nodiscard]] bool is_only_backed_up(const std::filesystem::path& target);
/// Where the contents of `target` are to be read.
[[nodiscard]] std::filesystem::path file_or_backup(const std::filesystem::path& target);
/// Must precede removing or renaming `target`, or it would come back.
void remove_backup(const std::filesystem::path& target);
/// If `target` is missing and has a backup, gives that the target's name again.
void restore_name(const std::filesystem::path& target);

[[nodiscard]] std::filesystem::path with_suffix(std::filesystem::path path,
                                                std::string_view suffix);

/// The hidden files of a series that no running job needs, sorted. Where locks cannot tell, the
/// temporary files that have not been written for a day.
[[nodiscard]] std::vector<std::filesystem::path> abandoned_files(const Pattern& pattern);

/// Returns false if it has gone, or a job has come to use it, since it was listed.
bool remove_leftover(const std::filesystem::path& path);

}  // namespace cistern::series
