/// \file
/// Numbers that tell one job's files and records from any other's.
#pragma once

#include <cstdint>
#include <random>

namespace cistern::sys {

[[nodiscard]] inline std::uint64_t random_token() {
    std::random_device source;
    return std::uniform_int_distribution<std::uint64_t>()(source);
}

}  // namespace cistern::sys
