/// \file
/// The one walk of a tree, and the listings that are made of it.
#pragma once

#include "read/tree.hpp"

namespace cistern::reader {

/// As `Reader::links`.
[[nodiscard]] std::vector<LinkInfo> links_below(const Tree& tree, std::string_view start);

/// The paths of all datasets, or of all groups, sorted. An object is listed under each link to it,
/// but a group is entered only once, and only through a hard link. What an iteration reuses is
/// listed in full.
[[nodiscard]] std::vector<std::string> paths_below(const Tree& tree, LinkInfo::Target kind);

/// The last part of the first path to each object that hard links lead to.
[[nodiscard]] std::unordered_map<std::uint64_t, std::string> names_by_address(const Tree& tree);

}  // namespace cistern::reader
