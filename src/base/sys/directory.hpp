/// \file
/// Directories and the names in them. Every failure is an `IoError` that names the path.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace cistern::sys {

/// The directory that holds `path`; `.` for a bare name.
[[nodiscard]] std::filesystem::path parent_of(const std::filesystem::path& path);

/// What `path` leads to; `not_found` if to nothing.
[[nodiscard]] std::filesystem::file_type type_at(const std::filesystem::path& path);
[[nodiscard]] inline bool is_present(const std::filesystem::path& path) {
    return type_at(path) != std::filesystem::file_type::not_found;
}

/// The regular file, present or missing, that a symbolic link leads to; otherwise `path` itself.
[[nodiscard]] std::filesystem::path file_behind(const std::filesystem::path& path);

/// The names of all that is not a directory, in one pass; none if the directory is missing.
[[nodiscard]] std::vector<std::string> file_names(const std::filesystem::path& directory);

/// Creates a directory and its parents, and returns those that were missing.
std::vector<std::filesystem::path> make_directories(const std::filesystem::path& directory);

/// Makes the names in a directory survive a loss of power, where the file system can.
void sync_directory(const std::filesystem::path& directory);

/// Syncs all files and names of the file system that holds `directory`.
void sync_file_system(const std::filesystem::path& directory);

/// Returns whether the file was there.
bool remove_file(const std::filesystem::path& path);

}  // namespace cistern::sys
