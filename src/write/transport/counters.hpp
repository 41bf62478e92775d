/// \file
/// Where one rank's bytes and time go.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>

namespace cistern::transport {

enum class Phase : std::uint8_t { wait, plan, compress, metadata, write, publish };
inline constexpr std::size_t phases = 6;

/// The background worker adds to these while the program may read them.
struct Counters {
    std::uint64_t bytes_in = 0;
    std::atomic<std::uint64_t> bytes_stored = 0;
    std::array<std::atomic<std::uint64_t>, phases> nanoseconds{};
};

/// Adds its lifetime to a phase.
class Stopwatch {
public:
    Stopwatch(Counters& counters, Phase phase) noexcept
        : total_(counters.nanoseconds[static_cast<std::size_t>(phase)]) {}
    Stopwatch(const Stopwatch&) = delete;
    Stopwatch& operator=(const Stopwatch&) = delete;
    ~Stopwatch() {
        total_ +=
            static_cast<std::uint64_t>(std::chrono::nanoseconds(Clock::now() - start_).count());
    }

private:
    using Clock = std::chrono::steady_clock;

    std::atomic<std::uint64_t>& total_;
    Clock::time_point start_ = Clock::now();
};

}  // namespace cistern::transport
