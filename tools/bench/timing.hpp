/// \file
/// Timing a step on all ranks. Every call is collective over `MPI_COMM_WORLD`.
#pragma once

#include "machine.hpp"

namespace bench {

void barrier();

/// The time until the last rank is done, and the memory of the rank that takes most.
Cost time_together(const std::function<void()>& work);

void empty_directory(const std::filesystem::path& directory);

/// Lets the disk come to rest, and warms several times the memory that `bytes` of output take.
void settle(std::uint64_t bytes);

}  // namespace bench
