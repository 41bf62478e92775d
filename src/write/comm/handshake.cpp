#include "write/comm/handshake.hpp"

#include "base/message.hpp"

#include <thread>

namespace cistern::comm {
namespace {

constexpr std::int64_t half = std::int64_t{1} << 32U;
constexpr std::int64_t top = std::int64_t{1} << 62U;

/// Turns a minimum into a maximum above zero, and back.
constexpr std::int64_t mirror(std::int64_t value) { return top - value; }

/// A word that holds a call and the rank that made it.
struct Caller {
    explicit Caller(std::int64_t word)
        : call(static_cast<std::size_t>(word / half)), rank(static_cast<int>(word % half)) {}

    [[nodiscard]] const char* name() const {
        static constexpr std::array names{
            "nothing",       "begin",     "history", "a Writer's write, flush or commit",
            "read",          "read_into", "restore", "iterations or latest",
            "wait_for_next", "together",  "remove",  "remove_after",
            "wait",          "close"};
        return names.at(call);
    }

    std::size_t call;
    int rank;
};

}  // namespace

std::optional<int> CallSummary::first(Signal signal) const noexcept {
    const std::int64_t word = words_[signals + static_cast<std::size_t>(signal)];
    return word == 0 ? std::nullopt : std::optional(static_cast<int>(mirror(word)));
}

bool CallSummary::is_same_call() const noexcept {
    return Caller(words_[highest_call]).call == Caller(mirror(words_[lowest_call])).call;
}

bool CallSummary::has_one_digest() const noexcept {
    return words_[highest_digest] == mirror(words_[lowest_digest]);
}

std::uint64_t CallSummary::common_bits() const noexcept {
    std::uint64_t bits = 0;
    for (std::size_t bit = 0; bit < 64; ++bit) {
        bits |= words_[missing_bits + bit] == 0 ? std::uint64_t{1} << bit : 0;
    }
    return bits;
}

void CallSummary::check_same_call() const {
    const Caller one(words_[highest_call]);
    const Caller other(mirror(words_[lowest_call]));
    if (one.call != other.call) {
        throw MismatchError(
            concat("called ", one.name(), " while rank ", other.rank, " called ", other.name()),
            one.rank);
    }
    const auto highest = [&](Word word) { return static_cast<std::uint64_t>(words_[word]); };
    const auto lowest = [&](Word word) { return static_cast<std::uint64_t>(mirror(words_[word])); };
    if (highest(highest_upper_half) != lowest(lowest_upper_half)) {
        throw MismatchError(concat("the ranks called ", one.name(), " with different iterations"),
                            other.rank);
    }
    if (highest(highest_lower_half) != lowest(lowest_lower_half)) {
        const std::uint64_t upper = highest(highest_upper_half) << 32U;
        throw MismatchError(
            concat("the ranks called ", one.name(), " with different iterations, from ",
                   upper + lowest(lowest_lower_half), " to ", upper + highest(highest_lower_half)),
            other.rank);
    }
}

void Handshake::post(const CallInfo& mine) {
    Posted& posted = posted_.emplace_back();
    auto& words = posted.summary.words_;
    if (mine.call_ != Call::none) {
        const std::array<std::int64_t, 4> values{
            static_cast<std::int64_t>(mine.call_) * half + comm_.rank(),
            static_cast<std::int64_t>(mine.argument_ >> 32U),
            static_cast<std::int64_t>(mine.argument_ & 0xffffffffU),
            static_cast<std::int64_t>(mine.digest_ >> 2U)};
        for (std::size_t index = 0; index < values.size(); ++index) {
            words[2 * index] = values[index];
            words[2 * index + 1] = mirror(values[index]);
        }
    }
    for (std::size_t bit = 0; bit < 64; ++bit) {
        words[CallSummary::missing_bits + bit] = (mine.bits_ >> bit & 1U) == 0 ? 1 : 0;
    }
    for (std::size_t signal = 0; signal < mine.signals_.size(); ++signal) {
        words[CallSummary::signals + signal] = mine.signals_[signal] ? mirror(comm_.rank()) : 0;
    }
    if (comm_.size() > 1) {
        check(MPI_Iallreduce(MPI_IN_PLACE, words.data(), static_cast<int>(words.size()),
                             MPI_INT64_T, MPI_MAX, comm_.handle(), &posted.request));
    }
}

CallSummary Handshake::wait() {
    for (Posted& posted : posted_) {
        if (posted.request != MPI_REQUEST_NULL) {
            check(MPI_Wait(&posted.request, MPI_STATUS_IGNORE));
        }
    }
    const CallSummary last = posted_.back().summary;
    posted_.clear();
    return last;
}

std::optional<CallSummary> Handshake::wait_for(std::chrono::milliseconds patience) {
    const auto deadline = std::chrono::steady_clock::now() + patience;
    for (Posted& posted : posted_) {
        while (posted.request != MPI_REQUEST_NULL) {
            if (std::chrono::steady_clock::now() > deadline) {
                return std::nullopt;
            }
            int done = 0;
            check(MPI_Test(&posted.request, &done, MPI_STATUS_IGNORE));
            std::this_thread::yield();
        }
    }
    return wait();
}

}  // namespace cistern::comm
