#include "names.hpp"

#include "terminal.hpp"

#include <cistern/error.hpp>

#include <numeric>

namespace cistern::program {
namespace {

/// The Levenshtein distance, in bytes.
std::size_t distance(std::string_view left, std::string_view right) {
    std::vector<std::size_t> row(right.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : left) {
        std::size_t diagonal = row[0]++;
        for (std::size_t i = 1; i < row.size(); ++i) {
            const std::size_t replaced = diagonal + (letter == right[i - 1] ? 0 : 1);
            diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
        }
    }
    return row.back();
}

/// A name that lacks only its groups is as near as can be.
std::string nearest(const std::string& name, std::span<const std::string> known) {
    constexpr std::size_t compared_bytes = 256;
    const std::string start = name.substr(0, compared_bytes);
    return std::ranges::min(known, {}, [&](const std::string& other) {
        return other.ends_with('/' + name) ? 0 : distance(start, other.substr(0, compared_bytes));
    });
}

}  // namespace

std::string parent_of(const std::string& path) {
    const auto slash = path.rfind('/');
    return slash == std::string::npos ? "" : path.substr(0, slash);
}

std::string leaf_of(const std::string& path) { return path.substr(path.rfind('/') + 1); }

std::string relative_to(const std::string& group, const std::string& path) {
    return group.empty() ? path : path.substr(std::min(group.size() + 1, path.size()));
}

std::string normal_name(std::string_view name) {
    std::string normal;
    for (const std::filesystem::path& part : std::filesystem::path(name).relative_path()) {
        normal = joined_path(normal, part == "." ? "" : part.string());
    }
    return normal;
}

std::span<const std::string> below(std::span<const std::string> sorted, const std::string& group) {
    if (group.empty()) {
        return sorted;
    }
    constexpr char after_slash = '/' + 1;
    return {std::ranges::lower_bound(sorted, group + '/'),
            std::ranges::lower_bound(sorted, group + after_slash)};
}

void fail_unknown(std::string_view kind, const std::string& name, const std::filesystem::path& file,
                  std::span<const std::string> known) {
    throw NotFoundError(
        in_quotes(file.string()) + " has no " + std::string(kind) + ' ' + in_quotes(name) +
        (known.empty() ? "" : "; did you mean " + in_quotes(nearest(name, known)) + '?'));
}

Object find_object(const Snapshot& snapshot, const std::string& name) {
    const std::string normal = normal_name(name);
    const Reader reader = snapshot.open();
    if (normal.empty() || reader.contains(normal)) {
        return {snapshot, reader, normal};
    }
    const Snapshot whole{snapshot.file};
    if (const Reader root = whole.open(); root.contains(normal)) {
        return {whole, root, normal};
    }
    std::vector<std::string> known = reader.datasets();
    std::ranges::move(reader.groups(), std::back_inserter(known));
    fail_unknown("dataset or group", normal, snapshot.file, known);
}

bool has_attribute(const Reader& reader, const std::string& path, std::string_view name) {
    return std::ranges::binary_search(reader.attributes(path), name);
}

}  // namespace cistern::program
