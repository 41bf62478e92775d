#include <cistern/detail/hdf5_mutex.hpp>

#include <pthread.h>

#include <memory>

namespace cistern {
namespace {

std::recursive_mutex the_hdf5_mutex;

/// The child's thread has another id, so it could not unlock what the parent's has locked.
[[maybe_unused]] const int hdf5_mutex_follows_forks =
    pthread_atfork(nullptr, nullptr, [] { std::construct_at(&the_hdf5_mutex); });

}  // namespace

std::recursive_mutex& detail::hdf5_mutex() { return the_hdf5_mutex; }

}  // namespace cistern
