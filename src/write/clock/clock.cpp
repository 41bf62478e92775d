#include <cistern/clock.hpp>

#include "write/clock/signals.hpp"
#include "write/clock/timetable.hpp"
#include "write/clock/vote.hpp"
#include "write/config/clock.hpp"

#include <filesystem>
#include <list>

namespace cistern {
namespace {

using clock::Seconds;
using Clock = std::chrono::steady_clock;

/// Looks for a file, but seldom enough for a slow file system not to slow the program down.
class FileWatch {
public:
    explicit FileWatch(const std::string& path) : path_(std::filesystem::absolute(path)) {}

    [[nodiscard]] bool has_appeared() {
        const Clock::time_point start = Clock::now();
        if (start < next_look_) {
            return false;
        }
        std::error_code ignored;  // What cannot be seen has not appeared.
        const bool is_there = std::filesystem::exists(path_, ignored);
        const Clock::time_point end = Clock::now();
        next_look_ = end + std::min<Clock::duration>(100 * (end - start), std::chrono::seconds(5));
        return is_there;
    }

private:
    std::filesystem::path path_;
    Clock::time_point next_look_;
};

}  // namespace

/// Every rank watches for signals. Only rank 0 keeps the time and looks for the stop file.
struct CheckpointClock::State {
    State(MPI_Comm parent, const ClockOptions& given) : vote(parent) {
        const std::string numbers = vote.comm().from_root([&] {
            const ClockOptions options = config::with_environment(given);
            timetable.emplace(options);
            if (options.stop_file) {
                stop_file.emplace(*options.stop_file);
            }
            Packer out;
            for (const int signal : options.signals) {
                out.choice(signal);
            }
            return out.take();
        });
        vote.comm().together([&] {
            for (Unpacker in(numbers); !in.at_end();) {
                signals.emplace_back(in.choice<int>());
            }
        });
    }

    [[nodiscard]] Due poll() {
        Due due = timetable ? timetable->poll(Clock::now() - start) : Due();
        due.stop = due.stop || has_stopped || (stop_file && stop_file->has_appeared()) ||
                   std::ranges::any_of(signals, &clock::SignalWatch::has_arrived);
        due = vote.cast(due);
        has_stopped = due.stop;
        if (timetable && due.write) {
            timetable->expect_checkpoint();
        }
        return due;
    }

    Clock::time_point start = Clock::now();
    std::list<clock::SignalWatch> signals;
    clock::Vote vote;
    std::optional<clock::Timetable> timetable;
    std::optional<FileWatch> stop_file;
    bool has_stopped = false;
};

CheckpointClock::CheckpointClock(MPI_Comm comm, const ClockOptions& options)
    : state_(std::make_unique<State>(comm, options)) {}

CheckpointClock::CheckpointClock(CheckpointClock&& other) noexcept = default;
CheckpointClock& CheckpointClock::operator=(CheckpointClock&& other) noexcept = default;
CheckpointClock::~CheckpointClock() = default;

Due CheckpointClock::poll() {
    if (!state_) {
        throw UsageError("the clock has been moved from");
    }
    if (!comm::mpi_is_running()) {
        throw UsageError("cannot poll the clock: MPI has been finalised");
    }
    return state_->poll();
}

}  // namespace cistern
