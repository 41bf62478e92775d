/// \file
/// Following a path through groups and links.
#pragma once

#include "format/decode/link.hpp"
#include "format/decode/object.hpp"

namespace cistern::format::decode {

/// Where an object is. Behind an external link, that is another file.
struct Place {
    const File* file;
    std::uint64_t address;

    bool operator==(const Place&) const = default;
};

[[nodiscard]] inline Place root_of(const File& file) noexcept {
    return {&file, file.superblock().root};
}

/// Opens the file that an external link in `parent` names, and keeps it alive. Null if it is
/// missing.
using OpenExternal = std::function<const File*(const File& parent, std::string_view name)>;

/// Where `path` leads from the group `start`, or from its file's root if it begins with `/`.
/// Nothing if a name is missing, or a link leads nowhere: to a missing file, to any file if there
/// is no `open`, or, as in libhdf5, through more than 16 soft and external links.
[[nodiscard]] std::optional<Place> resolve(Place start, std::string_view path,
                                           const OpenExternal& open = {});

}  // namespace cistern::format::decode
