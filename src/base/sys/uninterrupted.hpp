/// \file
/// System calls and signals.
#pragma once

#include <cerrno>

namespace cistern::sys {

/// Repeats a system call that a signal has interrupted.
template <class Call>
auto uninterrupted(Call call) {
    auto result = call();
    while (result < 0 && errno == EINTR) {
        result = call();
    }
    return result;
}

}  // namespace cistern::sys
