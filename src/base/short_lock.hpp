/// \file
/// A lock for a few instructions, which a forked child never finds taken.
#pragma once

#include <mutex>

namespace cistern {

/// Locks an object, known by its address, for a scope. `fork` waits until no thread has such a
/// lock, so the child finds every object whole and free.
///
/// Objects share a fixed set of mutexes. So the holder must not take a second one, nor run a
/// destructor that might, nor wait for anything.
class ShortLock {
public:
    explicit ShortLock(const void* object);

private:
    std::scoped_lock<std::mutex> lock_;
};

}  // namespace cistern
