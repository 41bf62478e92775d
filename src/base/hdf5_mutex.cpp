#include <cistern/detail/hdf5_mutex.hpp>

#include <pthread.h>

#include <memory>

namespace cistern {
namespace {

std::recursive_mutex the_hdf5_mutex;

/// `fork` waits until no other thread is in libhdf5. The child's thread has another id, so it
/// could not unlock what the parent's has locked.
void follow_forks() {
    pthread_atfork([] { the_hdf5_mutex.lock(); }, [] { the_hdf5_mutex.unlock(); },
                   [] { std::construct_at(&the_hdf5_mutex); });
}

}  // namespace

std::recursive_mutex& detail::hdf5_mutex() {
    // Its holder takes other locks, so `fork` must take this one first. It runs the latest handler
    // first, and the others are set when the library is loaded.
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, follow_forks);
    return the_hdf5_mutex;
}

}  // namespace cistern
