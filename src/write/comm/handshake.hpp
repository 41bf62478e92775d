/// \file
/// The first step of every collective call: one `MPI_Iallreduce`, in which the ranks learn what
/// the others have come for. A rank that cannot wait, because it is in a destructor, only posts
/// its part. So ranks that have gone different ways get an error here instead of a hang later.
#pragma once

#include "write/comm/communicator.hpp"

#include <array>
#include <chrono>
#include <list>
#include <optional>

namespace cistern::comm {

enum class Call : std::uint8_t {
    none,  ///< The rank only sends signals.
    begin,
    history,
    round,
    read,
    read_into,
    restore,
    iterations,
    wait_for_next,
    together,
    remove,
    remove_after,
    wait,
    close,
};

/// What one rank may have to tell all others.
enum class Signal : std::uint8_t {
    abandoned,    ///< It has destroyed its `Writer` without a commit.
    leaving,      ///< It closes or destroys its collector.
    unwinding,    ///< It does so without waiting, and will join no further step.
    failed,       ///< It has an error to `agree` on.
    history,      ///< One of its histories has an error to `agree` on.
    working,      ///< It has not reached `commit`.
    queued,       ///< It has something for this round.
    tally,        ///< It has a number other than 0 to sum up.
    indexed,      ///< It has rows to send before that round.
    mesh_fields,  ///< It has queued cells of a mesh, or a field on one.
    blocking,     ///< It cannot leave this commit to the background.
    funneled,     ///< Its background thread may not call MPI.
    borrowing,    ///< Its background thread reads memory that the program owns.
    count,
};

/// One rank's part in a handshake.
class CallInfo {
public:
    explicit CallInfo(Call call, std::uint64_t argument = 0) noexcept
        : call_(call), argument_(argument) {}

    [[nodiscard]] Call call() const noexcept { return call_; }

    CallInfo& with(Signal signal, bool raised = true) noexcept {
        signals_[static_cast<std::size_t>(signal)] = raised;
        return *this;
    }

    /// A hash of what the rank asks for, and bits of which the summary keeps those that all have.
    CallInfo& with_digest(std::uint64_t digest) noexcept {
        digest_ = digest;
        return *this;
    }
    CallInfo& with_bits(std::uint64_t bits) noexcept {
        bits_ = bits;
        return *this;
    }

private:
    friend class Handshake;

    Call call_;
    std::uint64_t argument_;
    std::uint64_t digest_ = 0;
    std::uint64_t bits_ = 0;
    std::array<bool, static_cast<std::size_t>(Signal::count)> signals_{};
};

/// The parts of all ranks together. It is the same on every rank.
class CallSummary {
public:
    /// The lowest rank that raised the signal.
    [[nodiscard]] std::optional<int> first(Signal signal) const noexcept;
    [[nodiscard]] bool any(Signal signal) const noexcept { return first(signal).has_value(); }

    /// \throws MismatchError if the ranks have come for different calls, or with other arguments.
    void check_same_call() const;
    [[nodiscard]] bool is_same_call() const noexcept;

    [[nodiscard]] bool has_one_digest() const noexcept;
    [[nodiscard]] std::uint64_t common_bits() const noexcept;

private:
    friend class Handshake;

    /// Each word is reduced to its maximum, for which zero is neutral. They are signed, as some
    /// MPI libraries compare unsigned numbers as if they were.
    enum Word : std::uint8_t {
        highest_call,
        lowest_call,
        highest_upper_half,
        lowest_upper_half,
        highest_lower_half,
        lowest_lower_half,
        highest_digest,
        lowest_digest,
        missing_bits,  ///< A word for each bit.
        signals = missing_bits + 64,
    };

    std::array<std::int64_t, signals + static_cast<std::size_t>(Signal::count)> words_{};
};

class Handshake {
public:
    explicit Handshake(const Communicator& comm) noexcept : comm_(comm) {}

    /// Local. Gives this rank's part, and does not wait.
    void post(const CallInfo& mine);

    /// Waits for all that was posted, and returns the last summary. \pre Something was posted.
    CallSummary wait();

    /// As `wait`, but gives up after `patience`.
    std::optional<CallSummary> wait_for(std::chrono::milliseconds patience);

    [[nodiscard]] bool is_idle() const noexcept { return posted_.empty(); }

private:
    struct Posted {
        CallSummary summary;
        MPI_Request request = MPI_REQUEST_NULL;
    };

    const Communicator& comm_;
    std::list<Posted> posted_;  ///< MPI holds pointers into these.
};

}  // namespace cistern::comm
