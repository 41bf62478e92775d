/// \file
/// The one exception of the classic interface.
#pragma once

#include <stdexcept>
#include <string>

namespace splash {

/// A collective call throws it on all ranks, with the same text.
class DCException : public std::runtime_error {
public:
    // NOLINTBEGIN(*-explicit-*, performance-unnecessary-value-param)
    DCException(const char* message) : std::runtime_error(message) {}
    DCException(std::string message) : std::runtime_error(message) {}
    // NOLINTEND(*-explicit-*, performance-unnecessary-value-param)
};

}  // namespace splash
