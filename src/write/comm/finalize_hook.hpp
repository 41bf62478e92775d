/// \file
/// A last chance to use MPI.
#pragma once

#include <mpi.h>

#include <functional>

namespace cistern::comm {

/// Runs a function at the start of `MPI_Finalize`, unless it has been cancelled. Hooks run in the
/// reverse order of their making, and HDF5's own shutdown is one of them.
class FinalizeHook {
public:
    FinalizeHook() = default;
    FinalizeHook(const FinalizeHook&) = delete;
    FinalizeHook& operator=(const FinalizeHook&) = delete;
    ~FinalizeHook() { cancel(); }

    /// `action` must not throw. It may own the hook, and is destroyed once it has run.
    void set(std::function<void()> action);

    /// Destroys the action without running it.
    void cancel() noexcept;

private:
    static int on_delete(MPI_Comm comm, int key, void* hook, void* state);

    std::function<void()> action_;
    int key_ = MPI_KEYVAL_INVALID;
};

}  // namespace cistern::comm
