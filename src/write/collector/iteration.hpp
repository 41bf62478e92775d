/// \file
/// The life of one iteration: rounds, then a commit or a failure.
///
/// | State      | Event                                                     | Next       |
/// |------------|-----------------------------------------------------------|------------|
/// | open       | A round succeeds                                          | open       |
/// | open       | All ranks commit, and the last round has been planned     | background |
/// | open       | A collective call fails, or a rank abandons the iteration | failed     |
/// | background | All ranks have written their bytes, and the file is named | committed  |
/// | background | A rank has failed, or may have freed borrowed data        | failed     |
///
/// `commit` leaves the state `background` before it returns. After `commit_async` the collector's
/// next call does, although the file may have its name by then.
#pragma once

#include "write/collector/iteration_file.hpp"
#include "write/collector/publisher.hpp"
#include "write/collector/round_planner.hpp"

#include <cistern/writer.hpp>

#include <future>

namespace cistern::collector {

class Session;

/// Shared by its `Writer` and its session, which ends it at the latest when it closes. Once it has
/// ended, it touches nothing but itself.
class Iteration {
public:
    /// Collective.
    Iteration(Session& session, std::uint64_t id);

    [[nodiscard]] std::uint64_t id() const noexcept { return id_; }
    [[nodiscard]] const std::string& file_pattern() const noexcept { return file_pattern_; }
    [[nodiscard]] const comm::Communicator& comm() const noexcept { return comm_; }
    [[nodiscard]] WriteStats stats() const;

    /// Local. Runs `edit(queue, attributes)`, and keeps what it throws for the next round.
    /// \throws at once if the iteration has ended.
    template <class Edit>
    void edit(Edit&& edit) {
        check_open();
        attempt(local_error_,
                [&] { std::forward<Edit>(edit)(planner_->queue(), planner_->attributes()); });
    }

    /// Local, for conventions that need more than a `Writer` offers. \throws if it has ended.
    [[nodiscard]] RoundPlanner& planner() {
        check_open();
        return *planner_;
    }

    /// Collective.
    Tally flush();
    void commit(bool in_background);

    /// Local. Tells the other ranks, without waiting, that this one gives up an open iteration.
    /// If that `is_unexpected`, rank 0 warns.
    void abandon(std::string_view what_happened, bool is_unexpected) noexcept;

    /// \name For the session
    /// \{
    [[nodiscard]] bool is_open() const noexcept { return state_ == State::open; }
    [[nodiscard]] bool is_in_background() const noexcept { return state_ == State::background; }
    /// Whether its last round reads memory that is the program's.
    [[nodiscard]] bool has_borrowed() const noexcept { return has_borrowed_; }
    /// After `join`. Whether the background thread has given the file its name.
    [[nodiscard]] bool is_published() const noexcept { return is_published_; }
    [[nodiscard]] bool awaits_collective_close() const noexcept;

    /// Local. Waits for this rank's background work, and returns whether it has failed.
    bool join();
    /// Collective. Publishes once all ranks have written their bytes, or raises a failure on all.
    void finish_commit();
    /// Local. The same, when all ranks are known to have finished but cannot be talked to.
    void finish_commit_alone() noexcept;

    /// Local. Ends an iteration that has not ended, and removes its temporary file.
    void fail(const Failure& failure) noexcept;

    /// Local. Keeps `fail` from rolling back a file in which other ranks may still be writing.
    void leave_unrecovered() noexcept;
    /// Collective if `awaits_collective_close`. Releases the engine of one that has ended.
    void release() noexcept;
    /// \}

private:
    enum class State : std::uint8_t { open, background, committed, failed };

    void check_open() const;
    /// Any error that `work` throws, which it does on all ranks, fails the iteration.
    template <class Work>
    auto failing_together(Work work);
    /// Collective. The handshake of a round, which raises any rank's error from a local call.
    comm::CallSummary synchronize(comm::CallInfo mine);
    /// Collective. `outcome` is that of planning the round, and is raised on all ranks.
    void write_round(plan::Round round, Outcome& outcome);
    /// Collective. Writes a round's `fillings`, if it has any, and takes them out.
    void write_fillings(plan::Round& round, Outcome& outcome);
    /// Collective. Plans and writes a round that is not the last.
    void run_round(const comm::CallSummary& summary);
    /// Collective. Plans the last round, gives it to the engine, and returns the attributes.
    [[nodiscard]] plan::Attributes prepare_last_round(const comm::CallSummary& summary);
    /// Collective. Prepares it and writes it, here or on a thread, as far as all ranks can.
    void write_last_round(const comm::CallSummary& summary);
    [[nodiscard]] comm::CallInfo commit_call(bool in_background);
    [[nodiscard]] std::uint64_t max_async_bytes() const;
    /// Collective. Off the caller's thread, libhdf5 is out of bounds, and this may have to wait.
    void publish_together(bool is_on_callers_thread);
    [[nodiscard]] bool publish(bool is_on_callers_thread);

    Session& session_;
    const comm::Communicator& comm_;
    std::uint64_t id_;
    int rank_;
    std::string file_pattern_;
    State state_ = State::open;
    bool has_borrowed_ = false;
    bool is_seal_gathered_ = false;
    bool is_file_ended_ = false;
    bool is_published_ = false;
    Outcome local_error_;  ///< This rank's: of a local call, or of writing its last bytes.
    Outcome failure_;      ///< What has ended the iteration.
    transport::Counters counters_;
    std::uint64_t rounds_ = 0;
    std::optional<WriteStats> final_stats_;
    IterationFile file_;
    Publisher publisher_;                  ///< Used on rank 0.
    std::optional<RoundPlanner> planner_;  ///< Until the iteration has ended.
    std::future<void> worker_;
};

}  // namespace cistern::collector
