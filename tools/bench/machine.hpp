/// \file
/// Measuring a process on Linux, and keeping one run from disturbing the next.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>

namespace bench {

struct Cost {
    double seconds = 0;
    std::uint64_t peak_bytes = 0;  ///< Resident memory beyond what the process held before.
};

/// Runs `ready`, such as a barrier, and then `work`, whose cost it returns.
[[nodiscard]] Cost cost_of(const std::function<void()>& work, const std::function<void()>& ready);

/// Touches `bytes` of fresh memory, runs `meanwhile`, and frees it.
///
/// A virtual machine hands memory that has been free for a while back to its host, and touching
/// it again makes a large write up to ten times slower, at random.
void warm_memory(std::uint64_t bytes, const std::function<void()>& meanwhile);

/// Syncs this rank's share of the files and directories under `directory`.
void sync_tree(const std::filesystem::path& directory, int rank, int ranks);

[[nodiscard]] std::uint64_t tree_bytes(const std::filesystem::path& directory);

}  // namespace bench
