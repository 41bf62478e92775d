/// \file
/// Reading a file that a running job commits to.
#pragma once

#include <cistern/detail/description.hpp>
#include <cistern/error.hpp>

#include <algorithm>
#include <chrono>
#include <thread>

namespace cistern::description {

/// Returns `work()`, which opens a file and reads from it. If a commit falls in between, it starts
/// again. \throws ChangedError if that goes on for ten seconds.
template <class Work>
auto despite_commits(const Work& work) {
    using namespace std::chrono_literals;
    std::chrono::microseconds waited = 0us;
    for (auto pause = 50us;; pause = std::min<std::chrono::microseconds>(2 * pause, 2ms)) {
        try {
            return work();
        } catch (const ChangedError&) {
            if (waited > 10s) {
                throw;
            }
        }
        std::this_thread::sleep_for(pause);
        waited += pause;
    }
}

/// As `describe`. \throws ChangedError if a commit may be why it has skipped something.
[[nodiscard]] inline Iteration describe_unchanged(const Reader& reader, std::string_view start) {
    Iteration iteration = describe(reader, start);
    if (!iteration.skipped.empty()) {
        (void)detail::reopen(detail::origin_of(reader));
    }
    return iteration;
}

}  // namespace cistern::description
