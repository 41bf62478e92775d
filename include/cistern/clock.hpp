/// \file
/// Deciding when to write a checkpoint, and when to stop.
#pragma once

#include <cistern/options.hpp>

#include <memory>

namespace cistern {

/// What a time loop should do now. `stop` never comes without `write`.
struct Due {
    bool write = false;
    bool stop = false;

    friend bool operator==(const Due&, const Due&) = default;
};

/// Tells a time loop when to write a checkpoint and when to stop, alike on all ranks:
///
///     CheckpointClock clock(comm, {.every = 30min, .wall_time = 12h, .signals = {SIGUSR1}});
///     for (;; ++step) {
///         advance();
///         const Due due = clock.poll();
///         if (due.write) save(step);
///         if (due.stop) break;
///     }
///
/// It learns how long steps and checkpoints take from the time between two polls.
class CheckpointClock {
public:
    /// Collective. Duplicates `comm`, and handles the listed signals from now on. The program's
    /// own handlers are still called, but not those of a Fortran runtime or of MPI.
    /// \throws UsageError for a bad setting.
    explicit CheckpointClock(MPI_Comm comm, const ClockOptions& options = {});

    CheckpointClock(const CheckpointClock&) = delete;
    CheckpointClock& operator=(const CheckpointClock&) = delete;
    CheckpointClock(CheckpointClock&& other) noexcept;
    CheckpointClock& operator=(CheckpointClock&& other) noexcept;

    /// Restores the earlier signal handlers. It waits for the other ranks only for a moment, and
    /// those that poll again get a `PeerError`. Harmless after `MPI_Finalize`.
    ~CheckpointClock();

    /// Collective, at the cost of one small reduction. Call it once after each step. Once it has
    /// said `stop`, it always does.
    [[nodiscard]] Due poll();

private:
    struct State;

    std::unique_ptr<State> state_;
};

}  // namespace cistern
