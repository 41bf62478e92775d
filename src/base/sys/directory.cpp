#include "base/sys/directory.hpp"

#include "base/message.hpp"
#include "base/sys/file.hpp"
#include "base/sys/lookup.hpp"

#include <cistern/error.hpp>

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <memory>

namespace cistern::sys {
namespace {

namespace fs = std::filesystem;

struct CloseDirectory {
    void operator()(DIR* stream) const noexcept { closedir(stream); }
};
using Directory = std::unique_ptr<DIR, CloseDirectory>;

}  // namespace

fs::path parent_of(const fs::path& path) {
    return path.has_parent_path() ? path.parent_path() : ".";
}

fs::file_type type_at(const fs::path& path) {
    struct stat status {};
    if (!look_up(path, status)) {
        if (errno != ENOENT && errno != ENOTDIR) {
            throw_errno("look up", path);
        }
        return fs::file_type::not_found;
    }
    if (S_ISREG(status.st_mode)) {
        return fs::file_type::regular;
    }
    return S_ISDIR(status.st_mode) ? fs::file_type::directory : fs::file_type::unknown;
}

fs::path file_behind(const fs::path& path) {
    std::error_code not_a_link;
    const fs::path next = fs::read_symlink(path, not_a_link);
    if (not_a_link) {
        return path;
    }
    const fs::file_type type = type_at(path);  // Throws for a loop of links.
    return type == fs::file_type::regular || type == fs::file_type::not_found
               ? file_behind(path.parent_path() / next)
               : path;
}

std::vector<std::string> file_names(const fs::path& directory) {
    Directory stream(opendir(directory.c_str()));
    if (struct stat status{}; !stream && errno == ENOENT && look_up(directory, status)) {
        stream.reset(opendir(directory.c_str()));
    }
    if (!stream && (errno == ENOENT || errno == ENOTDIR)) {
        return {};
    }
    std::vector<std::string> names;
    while (stream) {
        errno = 0;
        const dirent* const entry = readdir(stream.get());
        if (entry == nullptr) {
            break;
        }
        if (entry->d_type != DT_DIR) {
            names.emplace_back(entry->d_name);
        }
    }
    if (errno != 0) {
        throw_errno("list", directory);
    }
    return names;
}

std::vector<fs::path> make_directories(const fs::path& directory) {
    const fs::file_type type = type_at(directory);
    if (type == fs::file_type::directory) {
        return {};
    }
    if (type != fs::file_type::not_found) {
        throw IoError(concat("cannot write into ", quote(directory.native()), ": Not a directory"));
    }
    const fs::path parent = parent_of(directory);
    auto created = parent == directory ? std::vector<fs::path>() : make_directories(parent);
    if (mkdir(directory.c_str(), 0777) != 0 && errno != EEXIST) {
        throw_errno("create the directory", directory);
    }
    created.push_back(directory);
    return created;
}

void sync_directory(const fs::path& directory) {
    const Directory stream(opendir(directory.c_str()));
    if (!stream || (fsync(dirfd(stream.get())) != 0 && errno != EINVAL)) {
        throw_errno("sync the directory", directory);
    }
}

void sync_file_system(const fs::path& directory) {
    const Directory stream(opendir(directory.c_str()));
    if (!stream || syncfs(dirfd(stream.get())) != 0) {
        throw_errno("sync the file system of", directory);
    }
}

bool remove_file(const fs::path& path) {
    if (unlink(path.c_str()) == 0) {
        return true;
    }
    if (errno != ENOENT && errno != ENOTDIR) {
        throw_errno("remove", path);
    }
    return false;
}

}  // namespace cistern::sys
