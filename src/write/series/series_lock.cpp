#include "write/series/series_lock.hpp"

#include "base/failure.hpp"
#include "base/message.hpp"
#include "base/sys/process.hpp"
#include "read/series/temporary.hpp"
#include "write/series/lock.hpp"

#include <chrono>
#include <random>
#include <thread>

namespace cistern::series {

SeriesLock::SeriesLock(const Pattern& pattern) : path_(lock_name(pattern.unpadded())) {}

SeriesLock::Turn SeriesLock::take() {
    using namespace std::chrono_literals;
    const auto start = std::chrono::steady_clock::now();
    Turn turn;
    for (std::chrono::microseconds pause = 200us;; pause = std::min(2 * pause, 20'000us)) {
        const auto waited = std::chrono::steady_clock::now() - start;
        // Where locks cannot tell, an owner who takes that long has been killed.
        if (turn.lock.try_take(path_, waited > 30s)) {
            turn.follows_own = note_ && turn.lock.found() == note_;
            note_.reset();
            return turn;
        }
        if (waited > 60s) {
            throw BusyError(concat("cannot change the series: another job has held its lock ",
                                   quote(path_.native()), " for a minute"));
        }
        std::this_thread::sleep_for(pause);
    }
}

void SeriesLock::leave_note(Turn turn) {
    if (turn.lock.is_held() && turn.lock.is_reliable()) {
        const std::string note =
            turn.follows_own ? *turn.lock.found()
                             : concat(sys::describe_this_process(), ' ', std::random_device()());
        turn.lock.leave(note);
        note_ = note;
    }
}

bool SeriesLock::has_note() const {
    bool is_there = false;
    Outcome ignored;  // A file that does not open may be another user's.
    attempt(ignored, [&] { is_there = note_ && LockFile::note_in(path_) == note_; });
    return is_there;
}

void SeriesLock::withdraw() noexcept {
    Outcome ignored;
    attempt(ignored, [&] {
        if (note_) {
            static_cast<void>(LockFile().try_take(path_));
        }
    });
    note_.reset();
}

}  // namespace cistern::series
