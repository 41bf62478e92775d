#include "write/clock/signals.hpp"

#include "base/message.hpp"
#include "write/clock/runtimes.hpp"

#include <cistern/error.hpp>

#include <array>
#include <atomic>
#include <csignal>
#include <mutex>

namespace cistern::clock {
namespace {

/// Signal handlers belong to the process, so this state is global.
struct Slot {
    std::atomic<unsigned> arrivals = 0;
    std::atomic<bool> is_chaining = false;
    int watchers = 0;
    struct sigaction earlier = {};
    std::atomic<bool> calls_earlier = false;
};
static_assert(std::atomic<unsigned>::is_always_lock_free, "a signal handler may not take a lock");

std::array<Slot, NSIG> slots;
std::mutex slots_mutex;  ///< For `watchers` and `earlier`.

Slot& slot_of(int signal) { return slots[static_cast<std::size_t>(signal)]; }

void on_signal(int signal, siginfo_t* info, void* context) {
    Slot& slot = slot_of(signal);
    ++slot.arrivals;
    const struct sigaction& earlier = slot.earlier;
    // The earlier handler may itself pass the signal on to this one.
    if (!slot.calls_earlier || slot.is_chaining.exchange(true)) {
        return;
    }
    if ((earlier.sa_flags & SA_SIGINFO) != 0) {
        earlier.sa_sigaction(signal, info, context);
    } else {
        earlier.sa_handler(signal);
    }
    slot.is_chaining = false;
}

bool is_programs_own(const struct sigaction& action) {
    return action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN &&
           !is_in_runtime(reinterpret_cast<std::uintptr_t>(action.sa_handler));
}

bool is_handled_here(int signal) {
    struct sigaction current = {};
    return sigaction(signal, nullptr, &current) == 0 && current.sa_sigaction == on_signal;
}

}  // namespace

SignalWatch::SignalWatch(int signal) : signal_(signal) {
    const std::scoped_lock lock(slots_mutex);
    Slot& slot = slot_of(signal);
    earlier_arrivals_ = slot.arrivals;
    if (!is_handled_here(signal)) {
        struct sigaction action = {};
        action.sa_sigaction = on_signal;
        action.sa_flags = SA_SIGINFO | SA_RESTART;
        sigemptyset(&action.sa_mask);
        slot.calls_earlier =
            sigaction(signal, nullptr, &slot.earlier) == 0 && is_programs_own(slot.earlier);
        if (sigaction(signal, &action, nullptr) != 0) {
            throw UsageError(concat("signals: the signal ", signal, " cannot be handled"));
        }
    }
    ++slot.watchers;
}

SignalWatch::~SignalWatch() {
    const std::scoped_lock lock(slots_mutex);
    Slot& slot = slot_of(signal_);
    // A handler that the program has set in the meantime stays.
    if (--slot.watchers == 0 && is_handled_here(signal_)) {
        sigaction(signal_, &slot.earlier, nullptr);
    }
}

bool SignalWatch::has_arrived() const noexcept {
    return slot_of(signal_).arrivals != earlier_arrivals_;
}

}  // namespace cistern::clock
