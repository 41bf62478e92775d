/// \file
/// Noticing signals without taking them from the program's own handlers. Those of runtime
/// libraries are not called, since they would end the process before its checkpoint.
#pragma once

namespace cistern::clock {

/// Handles one signal for as long as it lives. Any number may watch the same signal, and end in
/// any order: the last one to end restores the earlier handler.
class SignalWatch {
public:
    /// \throws UsageError if the system does not let the signal be handled.
    explicit SignalWatch(int signal);
    SignalWatch(const SignalWatch&) = delete;
    SignalWatch& operator=(const SignalWatch&) = delete;
    ~SignalWatch();

    /// Whether this process has received the signal since this object was made.
    [[nodiscard]] bool has_arrived() const noexcept;

private:
    int signal_;
    unsigned earlier_arrivals_ = 0;
};

}  // namespace cistern::clock
