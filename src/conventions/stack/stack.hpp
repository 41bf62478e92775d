/// \file
/// From the description of a run to its stack.
#pragma once

#include <cistern/detail/stack.hpp>

namespace cistern::stack {

/// \pre The run has an iteration, and the request's paths are as `normal_path` spells them.
[[nodiscard]] Stack stack_of(const description::Run& run, const Request& request, bool is_one_file);

}  // namespace cistern::stack
