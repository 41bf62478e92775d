#include "read/named_file.hpp"

#include "base/sys/directory.hpp"

#include <cstdlib>
#include <sstream>
#include <vector>

namespace cistern::reader {
namespace {

namespace fs = std::filesystem;
using Variables = std::initializer_list<const char*>;

/// In the variables, `${ORIGIN}` stands for the directory of the file that names another.
std::vector<fs::path> prefixes(Variables variables, const fs::path& origin) {
    constexpr std::string_view mark = "${ORIGIN}";
    std::vector<fs::path> directories;
    for (const char* const variable : variables) {
        const char* const setting = std::getenv(variable);
        std::istringstream list(setting != nullptr ? setting : "");
        for (std::string entry; std::getline(list, entry, ':');) {
            if (entry.starts_with(mark)) {
                directories.emplace_back(origin.native() + '/' + entry.substr(mark.size()));
            } else if (!entry.empty()) {
                directories.emplace_back(entry);
            }
        }
    }
    return directories;
}

bool is_there(const fs::path& path) {
    const fs::file_type type = sys::type_at(path);
    return type != fs::file_type::not_found && type != fs::file_type::directory;
}

std::optional<fs::path> search(Variables variables, const fs::path& name, const fs::path& parent) {
    if (name.is_absolute() && is_there(name)) {
        return name;
    }
    const fs::path relative = name.is_absolute() ? name.filename() : name;
    std::vector<fs::path> directories = prefixes(variables, sys::parent_of(parent));
    directories.push_back(sys::parent_of(sys::file_behind(parent)));
    directories.push_back(sys::parent_of(parent));
    for (const fs::path& directory : directories) {
        if (is_there(directory / relative)) {
            return directory / relative;
        }
    }
    return std::nullopt;
}

}  // namespace

std::optional<fs::path> find_named_file(const fs::path& name, const fs::path& parent) {
    return search({"HDF5_VDS_PREFIX", "HDF5_EXT_PREFIX"}, name, parent);
}

std::optional<fs::path> find_raw_file(const fs::path& name, const fs::path& parent) {
    const std::optional<fs::path> found = search({"HDF5_EXTFILE_PREFIX"}, name, parent);
    return found || !is_there(name) ? found : name;
}

}  // namespace cistern::reader
