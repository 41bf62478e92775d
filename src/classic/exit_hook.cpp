#include "classic/exit_hook.hpp"

#include <hdf5.h>

#include <cstdlib>
#include <mutex>
#include <set>

namespace cistern::classic {
namespace {

struct Hooks {
    std::mutex mutex;
    std::set<const ExitHook*> waiting;
};

/// Never destroyed, since a static object's destructor may still use a collector.
Hooks& hooks() {
    static auto* const all = new Hooks();
    return *all;
}

}  // namespace

ExitHook::ExitHook(std::function<void()> work) : work_(std::move(work)) {
    // HDF5 starts first, and so ends last.
    [[maybe_unused]] static const int registered = (H5open(), std::atexit(run_all));
    const std::scoped_lock lock(hooks().mutex);
    hooks().waiting.insert(this);
}

ExitHook::~ExitHook() {
    const std::scoped_lock lock(hooks().mutex);
    hooks().waiting.erase(this);
}

void ExitHook::run_all() {
    std::unique_lock lock(hooks().mutex);
    const std::set<const ExitHook*> waiting = hooks().waiting;
    lock.unlock();
    for (const ExitHook* hook : waiting) {
        hook->work_();
    }
}

}  // namespace cistern::classic
