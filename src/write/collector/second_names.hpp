/// \file
/// Other programs may give a reused original further names, by hard or soft links. A change under
/// one of those would reach the original too.
#pragma once

#include "write/series/catalog.hpp"

#include <map>
#include <string>

namespace cistern::collector {

/// Paths of iteration `id` that are reused, each with an iteration that does so.
using ReusedPaths = std::map<std::string, std::uint64_t>;

/// Adds every other path within that iteration that leads to one of `originals`.
[[nodiscard]] ReusedPaths with_second_names(const series::Catalog& catalog, std::uint64_t id,
                                            const ReusedPaths& originals);

}  // namespace cistern::collector
