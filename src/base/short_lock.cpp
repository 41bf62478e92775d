#include "base/short_lock.hpp"

#include <pthread.h>

#include <array>
#include <cstdint>

namespace cistern {
namespace {

/// Each has a cache line of its own.
struct alignas(64) Stripe {
    std::mutex mutex;
};

/// The thread sanitizer follows at most 64 locks of one thread, and `fork` takes all of them.
constexpr unsigned stripe_bits = 5;
constinit std::array<Stripe, 1U << stripe_bits> stripes;

void lock_stripes() {
    for (Stripe& stripe : stripes) {
        stripe.mutex.lock();
    }
}

void unlock_stripes() {
    for (Stripe& stripe : stripes) {
        stripe.mutex.unlock();
    }
}

[[maybe_unused]] const int stripes_follow_forks =
    pthread_atfork(lock_stripes, unlock_stripes, unlock_stripes);

std::mutex& stripe_of(const void* object) {
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    const std::uint64_t hash = reinterpret_cast<std::uintptr_t>(object) * golden_ratio;
    return stripes[hash >> (64 - stripe_bits)].mutex;
}

}  // namespace

ShortLock::ShortLock(const void* object) : lock_(stripe_of(object)) {}

}  // namespace cistern
