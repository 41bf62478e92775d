/// \file
/// Converting numbers in a program that traps floating-point exceptions.
#pragma once

#include <cfenv>

namespace cistern::reader {

/// Turns this thread's traps off for a scope, then restores them and the program's status flags.
/// A value that overflows, or a NaN, is then an error to throw and not a `SIGFPE`.
class NoTraps {
public:
    NoTraps() noexcept { std::feholdexcept(&environment_); }
    NoTraps(const NoTraps&) = delete;
    NoTraps& operator=(const NoTraps&) = delete;
    ~NoTraps() { std::fesetenv(&environment_); }

private:
    std::fenv_t environment_{};
};

}  // namespace cistern::reader
