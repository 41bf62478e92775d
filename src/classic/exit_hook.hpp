/// \file
/// Work that is done when the program exits.
#pragma once

#include <functional>

namespace cistern::classic {

/// Runs `work` within `exit`, unless the hook has been destroyed by then.
class ExitHook {
public:
    explicit ExitHook(std::function<void()> work);
    ExitHook(const ExitHook&) = delete;
    ExitHook& operator=(const ExitHook&) = delete;
    ~ExitHook();

private:
    static void run_all();

    std::function<void()> work_;
};

}  // namespace cistern::classic
