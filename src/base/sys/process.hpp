/// \file
/// Naming a process, so that another can tell whether it still runs.
#pragma once

#include <string>

namespace cistern::sys {

/// Words on one line. The first two are the host and the process's number.
[[nodiscard]] std::string describe_this_process();

/// Whether the process of that description is known to have ended. Nothing is known of another
/// host's or container's, or from a text that is no description. More words may follow one.
[[nodiscard]] bool has_ended(const std::string& description);

}  // namespace cistern::sys
