/// \file
/// The clock: its arithmetic on made-up times, its settings, and signals on real ranks.

#include "write/clock/timetable.hpp"
#include "write/collector/checkpoints.hpp"

#include <csignal>
#include <thread>

using namespace cistern;
using namespace std::chrono_literals;
using namespace test;

namespace {

constexpr Due go_on{false, false};
constexpr Due stop{true, true};

/// A job on made-up time, in seconds.
struct Job {
    Job(const ClockOptions& options, double start, double step, double checkpoint) : end(start) {
        clock::Timetable timetable(options);
        for (Due due; !due.stop && end < 1e5;) {
            end += step;
            due = timetable.poll(clock::Seconds(end));
            if (due.write) {
                timetable.expect_checkpoint();
                writes.push_back(end);
                end += checkpoint;
            }
        }
    }

    double end;
    std::vector<double> writes;
};

ClockOptions parsed(const std::string& keys) { return Options::parse("[clock]\n" + keys).clock; }

/// Sets a variable for a scope.
class Variable {
public:
    Variable(const char* name, const std::string& value) : name_(name) {
        if (const char* const old = std::getenv(name)) {
            old_ = old;
        }
        setenv(name, value.c_str(), 1);
    }
    Variable(const Variable&) = delete;
    Variable& operator=(const Variable&) = delete;
    ~Variable() { old_ ? setenv(name_, old_->c_str(), 1) : unsetenv(name_); }

private:
    const char* name_;
    std::optional<std::string> old_;
};

volatile std::sig_atomic_t handled = 0;

}  // namespace

BOOST_FIXTURE_TEST_SUITE(checkpoint_clock, Run)

BOOST_AUTO_TEST_CASE(every_counts_from_the_end_of_a_checkpoint) {
    BOOST_CHECK(Job({}, 0, 100, 0).writes.empty());
    const Job job({.every = 10s}, 0, 1, 25);
    BOOST_CHECK_EQUAL(job.writes.at(0), 10);
    BOOST_CHECK_EQUAL(job.writes.at(1), 45);
    BOOST_CHECK_EQUAL(job.writes.at(2), 80);
}

BOOST_AUTO_TEST_CASE(checkpoints_keep_to_their_share) {
    for (const ClockOptions& options : {ClockOptions{.share = 0.1}, {.every = 5s, .share = 0.1}}) {
        const Job job(options, 0, 1, 20);
        BOOST_CHECK_CLOSE(static_cast<double>(job.writes.size()) * 20 / job.end, 0.1, 1);
    }
    BOOST_CHECK_EQUAL(Job({.every = 1000s, .share = 0.1}, 0, 1, 20).writes.at(1), 2020);
}

BOOST_AUTO_TEST_CASE(the_last_checkpoint_ends_shortly_before_the_wall_time) {
    for (const double step : {0.5, 7.0, 90.0}) {
        for (const double checkpoint : {0.0, 3.0, 400.0}) {
            for (const double start : {0.0, 600.0}) {
                const Job job({.every = 300s, .wall_time = 1h, .margin = 10s}, start, step,
                              checkpoint);
                BOOST_CHECK_LE(job.end, 3590);
                BOOST_CHECK_GE(job.end, 3590 - 2 * step - checkpoint);
            }
        }
    }
    BOOST_CHECK(Job({.wall_time = 1000s}, 0, 1, 0).writes == std::vector{949.0});
    BOOST_CHECK(Job({.wall_time = 12h}, 0, 1, 0).writes == std::vector{12 * 3600 - 301.0});
}

BOOST_AUTO_TEST_CASE(rank_0_keeps_the_time_for_all) {
    CheckpointClock clock(MPI_COMM_WORLD, rank == 0 ? ClockOptions{.every = 20ms} : ClockOptions{});
    std::this_thread::sleep_for(25ms);
    BOOST_CHECK(clock.poll() == (Due{true, false}));
}

BOOST_AUTO_TEST_CASE(a_signal_on_one_rank_stops_all_and_reaches_the_earlier_handler) {
    const auto before = std::signal(SIGUSR1, [](int) { handled = handled + 1; });
    {
        std::optional<CheckpointClock> first(std::in_place, MPI_COMM_WORLD,
                                             ClockOptions{.signals = {SIGUSR1}});
        CheckpointClock clock(MPI_COMM_WORLD, {.signals = {SIGTERM, SIGUSR1, SIGUSR1}});
        first.reset();
        BOOST_CHECK(clock.poll() == go_on);
        if (is_last) {
            std::raise(SIGUSR1);
            std::raise(SIGTERM);
        }
        BOOST_CHECK(clock.poll() == stop);
        BOOST_CHECK(clock.poll() == stop);
        BOOST_CHECK(CheckpointClock(MPI_COMM_WORLD, {.signals = {SIGUSR1}}).poll() == go_on);
    }
    BOOST_CHECK_EQUAL(handled, is_last ? 1 : 0);
    BOOST_CHECK(std::signal(SIGTERM, SIG_DFL) == SIG_DFL);
    std::raise(SIGUSR1);
    BOOST_CHECK_EQUAL(handled, is_last ? 2 : 1);
    std::signal(SIGUSR1, before);
}

BOOST_AUTO_TEST_CASE(a_named_file_stops_all) {
    CheckpointClock clock(MPI_COMM_WORLD, {.stop_file = directory / "STOP"});
    BOOST_CHECK(clock.poll() == go_on);
    on_first_rank([&] { std::ofstream(directory / "STOP").close(); });
    while (!clock.poll().stop) {
        std::this_thread::sleep_for(1ms);
    }
    BOOST_CHECK(files() == Names{"STOP"});
}

BOOST_AUTO_TEST_CASE(the_environment_fills_in_what_the_program_leaves_unset) {
    const auto first_poll = [](const ClockOptions& options) {
        return CheckpointClock(MPI_COMM_WORLD, options).poll();
    };
    for (const int left : {-5, 3600}) {
        const Variable end("SLURM_JOB_END_TIME", std::to_string(std::time(nullptr) + left));
        BOOST_CHECK(first_poll({}) == (left < 0 ? stop : go_on));
        BOOST_CHECK(first_poll({.wall_time = 12h}) == (left < 0 ? stop : go_on));
        BOOST_CHECK(first_poll({.wall_time = 0s}) == stop);
    }
    const Variable end("SLURM_JOB_END_TIME", "UNLIMITED");
    const Variable options("CISTERN_OPTIONS", "clock.every = 0");
    BOOST_CHECK(first_poll({}) == (Due{true, false}));
    BOOST_CHECK(first_poll({.every = 1h}) == go_on);
}

BOOST_AUTO_TEST_CASE(a_rank_that_leaves_is_an_error_and_not_a_hang, *needs_peers()) {
    std::optional<CheckpointClock> clock(std::in_place, MPI_COMM_WORLD);
    if (is_last) {
        clock.reset();
    }
    barrier();
    for (int poll = 0; poll < 2 && clock; ++poll) {
        // The rank that has left keeps MPI going in the barrier below.
        check_throws<PeerError>([&] { (void)clock->poll(); },
                                {"rank " + std::to_string(ranks - 1), "CheckpointClock"});
    }
    barrier();
}

BOOST_AUTO_TEST_CASE(bad_settings_fail_on_all_ranks) {
    const auto check = [](const ClockOptions& options, std::string_view key) {
        check_fails_together<UsageError>([&] { CheckpointClock(MPI_COMM_WORLD, options); }, {key});
    };
    check({.every = -1s}, "every");
    check({.wall_time = clock::Seconds(NAN)}, "wall_time");
    check({.share = 5}, "share");
    check({.stop_file = ""}, "stop_file");
    for (const int signal : {0, -1, SIGKILL, SIGSEGV, 1000}) {
        check({.signals = {SIGUSR1, signal}}, "signals");
    }
}

BOOST_AUTO_TEST_CASE(settings_are_read_as_people_write_them) {
    for (const char* time : {"5400", "5.4e3", "'5400'", "'90min'", "'1.5 Hours'", "'1h 30m'",
                             "'01:30:00'", "'0-1:30:00'", "01:30:00"}) {
        BOOST_CHECK_MESSAGE(parsed(std::string("every = ") + time).every == 90min, time);
    }
    BOOST_CHECK(parsed("wall_time = '2-00:00:01'").wall_time == 48h + 1s);
    BOOST_CHECK(
        parsed("share = '5 %'\nsignals = ['SIGUSR1', 'term', 2]\nstop_file = 'a b'") ==
        (ClockOptions{.signals = {SIGUSR1, SIGTERM, SIGINT}, .share = 0.05, .stop_file = "a b"}));
    BOOST_CHECK(parsed("signals = 'USR2'").signals == std::vector{SIGUSR2});
    for (const std::string bad :
         {"every = -1", "every = '30:00'", "every = '1,5h'", "every = ''", "every = '3 weeks'",
          "every = '1h30'", "every = nan", "every = []", "every = '1:2-3:4'", "share = 1",
          "share = '0%'", "signals = ['KILL']", "signals = 9", "stop_file = 1"}) {
        check_throws<UsageError>([&] { parsed(bad); }, {"clock." + bad.substr(0, bad.find(' '))});
    }
}

BOOST_AUTO_TEST_SUITE_END()
