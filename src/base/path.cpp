#include "base/path.hpp"

#include "base/limits.hpp"
#include "base/message.hpp"

#include <cistern/error.hpp>

#include <algorithm>

namespace cistern {
namespace {

/// What a path from a file's root may have beyond the limits.
constexpr std::size_t added_levels = 3;
constexpr std::size_t added_bytes = 64;

void validate_bytes(const char* what, std::string_view name, std::size_t most) {
    if (name.size() > most) {
        throw UsageError(concat(what, ' ', quote(name), ": expected at most ", most,
                                " bytes, received ", name.size()));
    }
    if (name.find('\0') != std::string_view::npos) {
        throw UsageError(concat(what, ' ', quote(name), " has a zero byte"));
    }
}

}  // namespace

std::size_t most_levels(PathStart start) noexcept {
    return limits::path_depth + (start == PathStart::file ? added_levels : 0);
}

std::string normal_path(std::string_view path, PathStart from) {
    validate_bytes("the path", path,
                   limits::name_bytes + (from == PathStart::file ? added_bytes : 0));
    std::string normal;
    normal.reserve(path.size());
    std::size_t depth = 0;
    for (std::size_t start = 0; start < path.size();) {
        const std::size_t end = std::min(path.find('/', start), path.size());
        const std::string_view part = path.substr(start, end - start);
        start = end + 1;
        if (part == "..") {
            throw UsageError(concat("the path ", quote(path), " has a \"..\""));
        }
        if (!part.empty() && part != ".") {
            normal += depth++ > 0 ? "/" : "";
            normal += part;
        }
    }
    if (depth > most_levels(from)) {
        throw UsageError(concat("the path ", quote(path), ": expected at most ", most_levels(from),
                                " levels, received ", depth));
    }
    return normal;
}

void validate_attribute_name(std::string_view name) {
    if (name.empty()) {
        throw UsageError("an attribute's name is empty");
    }
    validate_bytes("the attribute name", name, limits::name_bytes);
}

bool is_within(std::string_view path, std::string_view ancestor) {
    return ancestor.empty() || (path.starts_with(ancestor) &&
                                (path.size() == ancestor.size() || path[ancestor.size()] == '/'));
}

}  // namespace cistern
