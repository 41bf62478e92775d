/// \file
/// What `splashtools` does to a file. Every function is local, and throws if it fails.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace splashtools {

/// The file itself for a name that ends in `.h5`; otherwise all files of that base.
[[nodiscard]] std::vector<std::string> find_files(const std::string& name, bool is_parallel);

/// Runs `h5check`.
void check(const std::string& file);

/// Removes the iterations from `first` on.
void remove_from(const std::string& file, bool is_parallel, std::int32_t first);

/// A line for each dataset of the first iteration.
[[nodiscard]] std::string list(const std::string& file, bool is_parallel);

}  // namespace splashtools
