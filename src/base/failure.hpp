/// \file
/// An error as a plain value, which can be kept for later or sent to other ranks.
#pragma once

#include <cistern/error.hpp>

#include <optional>
#include <string>
#include <utility>

namespace cistern {

struct Failure {
    ErrorCode cause = ErrorCode::other;
    std::string message;  ///< Without the rank.
    int rank = Error::no_rank;

    /// The exception being handled. `std::bad_alloc` counts as `OutOfMemoryError`, a file system's
    /// refusal as `IoError`, and any other foreign exception as `PeerError`.
    [[nodiscard]] static Failure current();

    /// The same, with `context: ` before the message.
    [[nodiscard]] Failure in(const std::string& context) const;

    /// Throws the `Error` of this cause.
    [[noreturn]] void raise() const;
};

/// The first error of some local work, or nothing.
using Outcome = std::optional<Failure>;

/// Runs `work` unless `outcome` holds an error already, and keeps what it throws.
template <class Work>
void attempt(Outcome& outcome, Work&& work) {
    if (outcome) {
        return;
    }
    try {
        std::forward<Work>(work)();
    } catch (...) {
        outcome = Failure::current();
    }
}

}  // namespace cistern
