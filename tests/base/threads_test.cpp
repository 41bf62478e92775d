#include "base/threads.hpp"

#include <boost/test/unit_test.hpp>

#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cfenv>
#include <csignal>
#include <latch>
#include <numeric>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

using cistern::CoreLimits;
using cistern::parallel_for;

namespace {

/// Adds up the indices, in one unguarded sum for each slot.
std::size_t sum_of_indices(std::size_t count, std::size_t threads) {
    std::vector<std::size_t> sums(std::min(count, std::max<std::size_t>(threads, 1)));
    parallel_for(count, threads,
                 [&](std::size_t index, std::size_t slot) { sums.at(slot) += index; });
    return std::accumulate(sums.begin(), sums.end(), std::size_t{0});
}

/// Returns only if three threads run `work` at the same time.
template <class Work>
void on_three_threads(const Work& work) {
    std::latch all_here(3);
    parallel_for(3, 3, [&](std::size_t, std::size_t slot) {
        all_here.arrive_and_wait();
        work(slot);
    });
}

}  // namespace

BOOST_AUTO_TEST_CASE(each_index_runs_once_on_any_number_of_threads) {
    for (const std::size_t count : {0U, 1U, 2U, 7U, 10'000U}) {
        for (const std::size_t threads : {0U, 1U, 2U, 9U}) {
            BOOST_TEST(sum_of_indices(count, threads) == count * (count - 1) / 2);
        }
    }
}

BOOST_AUTO_TEST_CASE(the_lowest_failure_is_thrown_even_if_it_comes_last) {
    std::latch higher_fails(1);
    const auto work = [&](std::size_t index, std::size_t) {
        if (index == 5) {
            higher_fails.wait();
        } else if (index == 50) {
            higher_fails.count_down();
        } else {
            return;
        }
        throw std::runtime_error(std::to_string(index));
    };
    BOOST_CHECK_EXCEPTION(parallel_for(100, 4, work), std::runtime_error,
                          [](const auto& error) { return error.what() == std::string("5"); });
}

BOOST_AUTO_TEST_CASE(loops_nest_and_run_side_by_side) {
    std::atomic<std::size_t> total = 0;
    {
        std::array<std::jthread, 4> callers;
        for (std::jthread& caller : callers) {
            caller = std::jthread([&] {
                parallel_for(50, 3,
                             [&](std::size_t, std::size_t) { total += sum_of_indices(20, 3); });
            });
        }
    }
    BOOST_TEST(total == 4U * 50U * 190U);
}

BOOST_AUTO_TEST_CASE(helpers_block_signals_and_round_as_the_caller_does) {
    on_three_threads([](std::size_t) {});
    std::array<int, 3> blocks{};
    std::array<int, 3> rounds_up{};
    std::fesetround(FE_UPWARD);
    on_three_threads([&](std::size_t slot) {
        sigset_t blocked;
        pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
        blocks.at(slot) = sigismember(&blocked, SIGTERM);
        rounds_up.at(slot) = std::fegetround() == FE_UPWARD ? 1 : 0;
    });
    std::fesetround(FE_TONEAREST);
    BOOST_TEST((blocks == std::array{0, 1, 1}));
    BOOST_TEST((rounds_up == std::array{1, 1, 1}));
}

BOOST_AUTO_TEST_CASE(a_forked_child_gets_helpers_of_its_own) {
    on_three_threads([](std::size_t) {});
    const pid_t child = fork();
    if (child == 0) {
        on_three_threads([](std::size_t) {});
        _exit(sum_of_indices(100, 3) == 4950 ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    BOOST_TEST(status == 0);
}

BOOST_AUTO_TEST_CASE(ranks_share_the_cores_of_their_node) {
    const auto share = [](const CoreLimits& limits) { return limits.share(); };
    BOOST_TEST(share({.own_cores = 64, .job_cores = 64}) == 64U);
    BOOST_TEST(share({.own_cores = 64, .job_cores = 64, .ranks_on_node = 8}) == 8U);
    BOOST_TEST(share({.own_cores = 1, .job_cores = 64, .ranks_on_node = 8}) == 1U);
    BOOST_TEST(share({.own_cores = 8, .job_cores = 64, .ranks_on_node = 8}) == 8U);
    BOOST_TEST(share({.own_cores = 32, .job_cores = 64, .ranks_on_node = 64}) == 1U);
    BOOST_TEST(share({.own_cores = 2, .job_cores = 2, .ranks_on_node = 5}) == 1U);
    BOOST_TEST(share({.own_cores = 64, .job_cores = 0, .quota_cores = 6, .ranks_on_node = 2}) ==
               3U);
    BOOST_TEST(share({.own_cores = 64, .job_cores = 64, .omp_threads = 4}) == 4U);
    BOOST_TEST(share({.own_cores = 2, .job_cores = 2, .omp_threads = 4}) == 2U);
}

BOOST_AUTO_TEST_CASE(a_thread_that_is_bound_to_one_core_wants_no_helper) {
    std::size_t threads = 0;
    std::jthread([&] {
        cpu_set_t one_core{};
        CPU_SET(static_cast<std::size_t>(sched_getcpu()), &one_core);
        sched_setaffinity(0, sizeof(one_core), &one_core);
        threads = cistern::default_threads();
    }).join();
    BOOST_TEST(threads == 1U);
}

BOOST_AUTO_TEST_CASE(the_caller_does_its_own_work_while_the_helpers_begin) {
    const std::thread::id caller = std::this_thread::get_id();
    std::latch all_done(4);
    bool is_on_caller = false;
    parallel_for(
        4, 2, [&](std::size_t, std::size_t) { all_done.count_down(); },
        [&] {
            all_done.wait();
            is_on_caller = std::this_thread::get_id() == caller;
        });
    BOOST_TEST(is_on_caller);
}

BOOST_AUTO_TEST_CASE(own_work_runs_once_and_its_failure_comes_first) {
    for (const std::size_t count : {0U, 1U, 100U}) {
        int calls = 0;
        const auto work = [](std::size_t, std::size_t) { throw std::range_error("work"); };
        const auto own_work = [&] {
            ++calls;
            throw std::length_error("own work");
        };
        BOOST_CHECK_THROW(parallel_for(count, 3, work, own_work), std::length_error);
        BOOST_TEST(calls == 1);
    }
}
