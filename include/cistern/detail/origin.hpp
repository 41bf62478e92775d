/// \file
/// What the bindings need to open a `Reader` again in another process. This is not part of the
/// public interface, and may change in any release.
#pragma once

#include <cistern/reader.hpp>

namespace cistern::detail {

struct Origin {
    std::filesystem::path file;  ///< Absolute.
    std::optional<std::uint64_t> iteration;
    std::size_t threads = 0;  ///< As they were asked for.
    /// These two tell the file's version. Its inode may differ from node to node.
    std::uint64_t file_bytes = 0;
    std::int64_t modified_ns = 0;
};

[[nodiscard]] Origin origin_of(const Reader& reader);

/// \throws ChangedError for another version of the file, or as opening it does.
[[nodiscard]] Reader reopen(const Origin& origin);

}  // namespace cistern::detail
