#include "base/threads.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <condition_variable>
#include <csignal>
#include <exception>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace cistern {
namespace {

using IndexedWork = std::function<void(std::size_t, std::size_t)>;

/// One call of `parallel_for`. It lives on its caller's stack.
class Loop {
public:
    Loop(std::size_t count, const IndexedWork& work) : count_(count), work_(work) {
        std::fegetenv(&environment_);
    }

    /// Takes indices until none is left. They are dealt in order, so all below a failed one run.
    void run(std::size_t slot) noexcept {
        for (std::size_t index = next_++; index < count_; index = next_++) {
            try {
                work_(index, slot);
            } catch (...) {
                next_ = count_;
                const std::lock_guard lock(error_mutex_);
                if (!error_ || index < failed_index_) {
                    error_ = std::current_exception();
                    failed_index_ = index;
                }
            }
        }
    }

    /// The caller's part.
    void lead(const std::function<void()>& own_work) noexcept {
        try {
            own_work();
        } catch (...) {
            next_ = count_;
            own_error_ = std::current_exception();
        }
        run(0);
    }

    void help(std::size_t slot) noexcept {
        std::fesetenv(&environment_);
        run(slot);
    }

    void throw_if_failed() const {
        if (own_error_ || error_) {
            std::rethrow_exception(own_error_ ? own_error_ : error_);
        }
    }

    // Guarded by the pool's mutex.
    std::size_t free_slots = 0;  ///< Slots 1 to this one. The caller has slot 0.
    std::size_t helpers = 0;
    std::condition_variable helpers_left;

private:
    std::size_t count_;
    const IndexedWork& work_;
    std::fenv_t environment_{};
    std::atomic<std::size_t> next_ = 0;
    std::exception_ptr own_error_;
    std::mutex error_mutex_;
    std::exception_ptr error_;
    std::size_t failed_index_ = 0;
};

/// Blocks this thread's signals for a scope, but for those that its own faults raise. Threads that
/// it starts meanwhile keep them blocked.
class BlockedSignals {
public:
    BlockedSignals() noexcept {
        sigset_t blocked;
        sigfillset(&blocked);
        for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) {
            sigdelset(&blocked, fault);
        }
        pthread_sigmask(SIG_BLOCK, &blocked, &before_);
    }
    BlockedSignals(const BlockedSignals&) = delete;
    BlockedSignals& operator=(const BlockedSignals&) = delete;
    ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

private:
    sigset_t before_{};
};

class ThreadPool {
public:
    /// The pool is never destroyed, since its threads sleep in it until the process ends. A forked
    /// child has none of them, and may find the mutex locked, so it makes a new pool.
    static ThreadPool& of_this_process() {
        static std::atomic<ThreadPool*> current = nullptr;
        static std::atomic<bool> watches_forks = false;
        ThreadPool* pool = current;
        if (pool == nullptr) {
            if (!watches_forks) {
                pthread_atfork(nullptr, nullptr, [] { current = nullptr; });
                watches_forks = true;
            }
            auto made = std::make_unique<ThreadPool>();
            if (current.compare_exchange_strong(pool, made.get())) {
                pool = made.release();
            }
        }
        return *pool;
    }

    void offer(Loop& loop, std::size_t helpers) {
        std::unique_lock lock(mutex_);
        start_workers(helpers);
        loop.free_slots = helpers;
        wanting_help_.push_back(&loop);
        lock.unlock();
        for (std::size_t woken = 0; woken < helpers; ++woken) {
            help_wanted_.notify_one();
        }
    }

    /// Returns when the last helper has left.
    void withdraw(Loop& loop) {
        std::unique_lock lock(mutex_);
        std::erase(wanting_help_, &loop);
        loop.helpers_left.wait(lock, [&] { return loop.helpers == 0; });
    }

private:
    void start_workers(std::size_t wanted) {
        if (workers_ >= wanted) {
            return;
        }
        const BlockedSignals blocked;
        try {
            for (; workers_ < wanted; ++workers_) {
                std::thread([this] { serve(); }).detach();
            }
        } catch (const std::system_error&) {  // NOLINT(*-empty-catch): fewer threads do the work.
        }
    }

    [[noreturn]] void serve() {
        std::unique_lock lock(mutex_);
        for (;;) {
            help_wanted_.wait(lock, [&] { return !wanting_help_.empty(); });
            Loop& loop = *wanting_help_.back();
            const std::size_t slot = loop.free_slots--;
            if (loop.free_slots == 0) {
                wanting_help_.pop_back();
            }
            ++loop.helpers;
            lock.unlock();
            loop.help(slot);
            lock.lock();
            if (--loop.helpers == 0) {
                loop.helpers_left.notify_one();
            }
        }
    }

    std::mutex mutex_;
    std::condition_variable help_wanted_;
    std::vector<Loop*> wanting_help_;
    std::size_t workers_ = 0;
};

}  // namespace

void parallel_for(std::size_t count, std::size_t threads, const IndexedWork& work) {
    parallel_for(count, threads, work, [] {});
}

void parallel_for(std::size_t count, std::size_t threads, const IndexedWork& work,
                  const std::function<void()>& own_work) {
    const std::size_t slots = std::min(count, threads);
    if (slots <= 1) {
        own_work();
        for (std::size_t index = 0; index < count; ++index) {
            work(index, 0);
        }
        return;
    }
    Loop loop(count, work);
    ThreadPool* pool = nullptr;
    try {
        pool = &ThreadPool::of_this_process();
        pool->offer(loop, slots - 1);
    } catch (const std::bad_alloc&) {  // NOLINT(*-empty-catch): the caller does all the work.
    }
    loop.lead(own_work);
    if (pool != nullptr) {
        pool->withdraw(loop);
    }
    loop.throw_if_failed();
}

}  // namespace cistern
