/// \file
/// Where warnings go.

#include "base/message.hpp"

#include <cistern/error.hpp>

#include <cstdio>
#include <mutex>
#include <utility>

namespace cistern {
namespace {

struct Destination {
    std::mutex mutex;
    WarningHandler handler;
};

/// Never destroyed, since a static collector may warn as the program ends.
Destination& destination() {
    static auto* const one = new Destination;
    return *one;
}

/// Whether a handler has taken the message.
bool hand_over(std::string_view message) noexcept {
    try {
        std::unique_lock lock(destination().mutex);
        const WarningHandler handler = destination().handler;
        lock.unlock();
        if (handler) {
            handler(message);
        }
        return static_cast<bool>(handler);
    } catch (...) {
        return false;
    }
}

}  // namespace

WarningHandler set_warning_handler(WarningHandler handler) {
    const std::scoped_lock lock(destination().mutex);
    return std::exchange(destination().handler, std::move(handler));
}

void warn(std::string_view message) noexcept {
    if (!hand_over(message)) {
        // One call, so that the lines of several ranks do not mix.
        std::fprintf(stderr, "cistern: %.*s\n", static_cast<int>(message.size()), message.data());
    }
}

}  // namespace cistern
