/// \file
/// Paths beside and above a path that `normal_path` has spelt.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cistern {

[[nodiscard]] inline std::string_view last_part(std::string_view path) {
    return path.substr(path.rfind('/') + 1);
}

/// The group that holds `path`; empty at the top.
[[nodiscard]] inline std::string_view parent_path(std::string_view path) {
    const std::size_t slash = path.rfind('/');
    return path.substr(0, slash == std::string_view::npos ? 0 : slash);
}

/// `name` in the group that holds `path`, and then in each group above that.
[[nodiscard]] inline std::vector<std::string> paths_near(std::string_view path,
                                                         const std::string& name) {
    std::vector<std::string> paths;
    for (path = parent_path(path); !path.empty(); path = parent_path(path)) {
        paths.push_back(std::string(path) + '/' + name);
    }
    paths.push_back(name);
    return paths;
}

/// The entry of a map whose key is `path` or the nearest group above it; else its `end()`.
template <class Map>
[[nodiscard]] auto find_nearest(Map& map, std::string_view path) {
    for (; !path.empty() && !map.empty(); path = parent_path(path)) {
        if (const auto found = map.find(path); found != map.end()) {
            return found;
        }
    }
    return map.end();
}

}  // namespace cistern
