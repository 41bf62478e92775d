/// \file
/// What a repack must mind in a file whose iterations reuse earlier ones.
#pragma once

#include "read/source.hpp"

#include <filesystem>
#include <set>
#include <string>

namespace cistern::repacking {

/// The datasets that are reused within this same file. The iterations that reuse them keep a digest
/// of their values, so those must not change.
[[nodiscard]] std::set<std::string> reused_originals(const reader::Source& file);

/// Compares with its digest each reused dataset that a self-contained copy takes in, since the
/// copy no longer can. \throws FormatError
void verify_reused(const reader::Source& file);

}  // namespace cistern::repacking
