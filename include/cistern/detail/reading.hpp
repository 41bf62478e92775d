/// \file
/// What the bindings and the conventions need of a `Reader` beyond its members. This is not part of
/// the public interface, and may change in any release.
#pragma once

#include <cistern/reader.hpp>

namespace cistern::detail {

/// Enough to open a reader again in another process.
struct Origin {
    std::filesystem::path file;  ///< Absolute.
    std::optional<std::uint64_t> iteration;
    std::size_t threads = 0;  ///< As they were asked for.
    /// These two tell the file's version. Its inode may differ from node to node.
    std::uint64_t file_bytes = 0;
    std::int64_t modified_ns = 0;

    friend bool operator==(const Origin&, const Origin&) = default;
};

[[nodiscard]] Origin origin_of(const Reader& reader);

/// \throws ChangedError for another version of the file, or as opening it does.
[[nodiscard]] Reader reopen(const Origin& origin);

/// Whichever version the file has by now.
[[nodiscard]] Reader reopen_latest(const Origin& origin);

/// Whether the iteration was written by a job that had gone back, or by one that continued it. If
/// none of a series was, `Series::warn_of_two_runs` has nothing to say.
[[nodiscard]] bool has_run_mark(const Reader& reader);

/// What a dataset's header says, for one lookup and without a walk over its chunks.
struct Outline {
    Shape shape;
    Type type;
    Shape chunks = {};
    std::vector<std::string> dimensions = {};
    /// Only what Cistern's option `fill` has set. Another program's fill value may well be data.
    std::optional<Value> fill = {};
    bool is_bare_axis =
        false;  ///< It stands for a dimension without coordinates, and has no values.
};

[[nodiscard]] Outline outline_of(const Reader& reader, std::string_view dataset);

struct NamedValue {
    std::string name;
    std::optional<Value> value;  ///< Nothing if it cannot be read.
};

/// All attributes of an object or, without a path, of the file's root group, for one lookup.
[[nodiscard]] std::vector<NamedValue> attribute_values(const Reader& reader,
                                                       std::optional<std::string_view> path);

}  // namespace cistern::detail
