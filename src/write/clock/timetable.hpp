/// \file
/// When checkpoints are due, by the time alone. Pure: the caller says what time it is.
#pragma once

#include <cistern/clock.hpp>

namespace cistern::clock {

using Seconds = ClockOptions::Seconds;

/// All times count from when the clock was made.
class Timetable {
public:
    /// Uses `every`, `share`, `wall_time` and `margin`.
    explicit Timetable(const ClockOptions& options);

    /// Takes in the time since the last poll, and returns what is due `now`.
    [[nodiscard]] Due poll(Seconds now);

    /// The program has been told to write a checkpoint before it polls again.
    void expect_checkpoint() noexcept { is_writing_ = true; }

private:
    void measure(Seconds now);
    [[nodiscard]] bool is_checkpoint_due(Seconds now) const;

    std::optional<Seconds> every_;
    std::optional<double> share_;
    std::optional<Seconds> deadline_;  ///< By when the last checkpoint should be written.

    bool is_writing_ = false;
    std::uint64_t steps_timed_ = 0;
    Seconds last_poll_{0};
    Seconds last_step_{0};
    Seconds longest_step_{0};
    Seconds last_checkpoint_{0};
    Seconds last_checkpoint_end_{0};
    Seconds longest_checkpoint_{0};
    Seconds longest_checkpoint_and_step_{0};
};

}  // namespace cistern::clock
