/// \file
/// The release of Cistern, and of the file format that it writes.
#pragma once

#include <string_view>

namespace cistern {

/// The release, as stored in `cisternVersion`. The build takes its version from this line.
inline constexpr std::string_view version = "1.2.0";

/// The `cisternFormat` of new files, and the newest that this release opens.
inline constexpr int format_version = 1;

}  // namespace cistern
