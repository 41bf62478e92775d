#include "write/clock/timetable.hpp"

#include <algorithm>

namespace cistern::clock {

Timetable::Timetable(const ClockOptions& options) : every_(options.every), share_(options.share) {
    if (const auto limit = options.wall_time) {
        const Seconds usual_margin = std::min<Seconds>(*limit / 20, std::chrono::minutes(5));
        deadline_ = *limit - options.margin.value_or(usual_margin);
    }
}

void Timetable::measure(Seconds now) {
    const Seconds interval = now - last_poll_;
    if (is_writing_) {
        // The interval holds a checkpoint and a step, which is taken to be as long as the last.
        last_checkpoint_ = std::max(interval - last_step_, Seconds(0));
        last_checkpoint_end_ = last_poll_ + last_checkpoint_;
        longest_checkpoint_ = std::max(longest_checkpoint_, last_checkpoint_);
        longest_checkpoint_and_step_ = std::max(longest_checkpoint_and_step_, interval);
    } else {
        // The first interval may hold the program's start too, so the second one replaces it.
        longest_step_ = ++steps_timed_ <= 2 ? interval : std::max(longest_step_, interval);
        last_step_ = interval;
    }
    is_writing_ = false;
    last_poll_ = now;
}

bool Timetable::is_checkpoint_due(Seconds now) const {
    if (!every_ && !share_) {
        return false;
    }
    const Seconds pause = share_ ? last_checkpoint_ * (1 - *share_) / *share_ : Seconds(0);
    return now - last_checkpoint_end_ >= std::max(every_.value_or(Seconds(0)), pause);
}

Due Timetable::poll(Seconds now) {
    measure(now);
    const bool write = is_checkpoint_due(now);
    // To go on means the checkpoint that is due now, one more step, and a last checkpoint.
    const Seconds needed =
        (write ? longest_checkpoint_ : Seconds(0)) +
        std::max(longest_step_ + longest_checkpoint_, longest_checkpoint_and_step_);
    const bool stop = deadline_ && now + needed >= *deadline_;
    return {write || stop, stop};
}

}  // namespace cistern::clock
