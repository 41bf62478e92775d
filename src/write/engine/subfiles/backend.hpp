/// \file
/// An iteration in several files: the `direct` engine once for the iteration's own file, on all
/// ranks, and once for each subfile, on the ranks of its group.
#pragma once

#include "write/engine/backend.hpp"
#include "write/engine/subfiles/groups.hpp"
#include "write/transport/shared_file.hpp"

namespace cistern::engine::subfiles {

/// Collective. `rules` hold for all of the files. \pre The iteration's file is new.
[[nodiscard]] std::unique_ptr<Backend> open(const Setup& setup, const transport::WriteRules& rules,
                                            Groups& groups);

}  // namespace cistern::engine::subfiles
