/// \file
/// What the bindings need to turn an error's code back into its class. This is not part of the
/// public interface, and may change in any release.
#pragma once

#include <cistern/error.hpp>

#include <string>

namespace cistern::detail {

/// Throws the class that has this code, or else a plain `Error`.
[[noreturn]] void throw_error(ErrorCode code, const std::string& message);

}  // namespace cistern::detail
