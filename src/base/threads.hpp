/// \file
/// The one pool of threads, and how many of them a process should use.
#pragma once

#include <cstddef>
#include <functional>

namespace cistern {

/// Calls `work(index, slot)` once for each index below `count`, on at most `threads` threads, and
/// returns when all calls have. No two running calls have the same `slot`, which is below both
/// `threads` and `count`, so it can choose scratch memory. `work` calls neither MPI nor libhdf5.
///
/// The caller takes part, and the pool only helps. So any thread may call this, also from within
/// `work` or in a forked child, and it works where no thread can be started. Helpers have the
/// caller's floating-point settings, and take none of the program's signals.
///
/// \throws what the lowest failed index threw. Higher ones may then be left out.
void parallel_for(std::size_t count, std::size_t threads,
                  const std::function<void(std::size_t index, std::size_t slot)>& work);

/// The same, but the caller first does `own_work`, which may call MPI, while the helpers begin. It
/// is called exactly once, whatever else fails, and what it throws comes before `work`'s failures.
void parallel_for(std::size_t count, std::size_t threads,
                  const std::function<void(std::size_t index, std::size_t slot)>& work,
                  const std::function<void()>& own_work);

/// What limits the threads of a process. 0 stands for no limit.
struct CoreLimits {
    std::size_t own_cores = 1;    ///< That this process may run on.
    std::size_t job_cores = 1;    ///< That its launcher may run on, and has dealt out to the ranks.
    std::size_t quota_cores = 0;  ///< The processor time of its control group, for all ranks.
    std::size_t ranks_on_node = 1;  ///< At least 1.
    std::size_t omp_threads = 0;    ///< `OMP_NUM_THREADS`.

    /// The threads that keep the cores busy, if each rank starts as many. At least 1.
    [[nodiscard]] std::size_t share() const noexcept;
};

/// This process's share of the cores that it may run on. The launcher's environment says how many
/// ranks the node has; if it does not, `ranks_if_unknown` counts. It costs one system call.
[[nodiscard]] std::size_t default_threads(std::size_t ranks_if_unknown = 1);

}  // namespace cistern
