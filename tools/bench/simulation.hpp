/// \file
/// One iteration on a machine far larger than this one, through the library's own planning code.
#pragma once

#include "machine.hpp"

#include <string>
#include <vector>

namespace bench {

/// Each `write` call is a round with one dataset of `float`s. Fields in equal tiles and particles
/// in uneven numbers alternate.
struct SimulatedJob {
    std::uint64_t ranks = 100'000;
    std::uint64_t nodes = 1000;
    double terabytes = 10;
    std::uint64_t writes = 1000;
    std::uint64_t objects = 0;  ///< Of the file on Lustre; 0 for any other file system.
};

/// For the ranks of one role, the most that any of them has.
struct RoleCost {
    std::string role;
    std::uint64_t ranks = 0;
    Cost planning;  ///< Without communication and I/O, and without the buffers for those.
    std::uint64_t messages_sent = 0;  ///< With data, from rank to rank.
    std::uint64_t messages_received = 0;
    std::uint64_t opens = 0;
};

struct SimulationResult {
    std::vector<RoleCost> roles;
    std::uint64_t data_bytes = 0;
    std::uint64_t padding_bytes =
        0;  ///< Gaps between extents, and what chunks have beyond the data.
    std::uint64_t metadata_bytes = 0;
    std::uint64_t chunks = 0;
};

[[nodiscard]] SimulationResult simulate(const SimulatedJob& job);

}  // namespace bench
