/// \file
/// Sealing a file that is finished, whichever program has written it.
#pragma once

#include <filesystem>

namespace cistern::series {

/// Seals the file in place, under a journal, once it has passed every check that it has. Returns
/// false if it had a seal already, and has passed that.
///
/// With `force`, the bytes count as they are, whatever an earlier seal says. Only what fails HDF5's
/// own checks then stays an error, with a warning.
/// \throws FormatError for damage; otherwise as a `Draft` in place does.
bool seal_file(const std::filesystem::path& path, bool force);

}  // namespace cistern::series
