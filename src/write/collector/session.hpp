/// \file
/// A collector's agreement with the other ranks: at the start of every call, and when it closes.
///
/// | State   | Event                                          | Next    |
/// |---------|------------------------------------------------|---------|
/// | open    | This rank closes, or learns that another has   | closing |
/// | closing | All ranks have closed, and none is unwinding   | closed  |
/// | closing | Otherwise, if no file needs a collective close | closed  |
/// | closing | `MPI_Finalize`                                 | closed  |
///
/// Only an open session takes calls. Ranks that were still using theirs get a `PeerError`. The
/// states of its iteration are in `iteration.hpp`.
#pragma once

#include "read/open_files.hpp"
#include "write/collector/iteration_file.hpp"
#include "write/comm/finalize_hook.hpp"
#include "write/comm/handshake.hpp"
#include "write/history/log.hpp"
#include "write/plan/decomposition_cache.hpp"
#include "write/series/own_run.hpp"

namespace cistern::collector {

class Iteration;

/// A session that cannot finish without waiting for other ranks stays behind, owned by its hook,
/// and finishes within `MPI_Finalize`, which all ranks reach.
class Session {
public:
    /// Collective.
    [[nodiscard]] static std::shared_ptr<Session> open(MPI_Comm parent,
                                                       const std::filesystem::path& name,
                                                       Access access, const Options& options);
    Session(MPI_Comm parent, const std::filesystem::path& name, Access access,
            const Options& options);

    [[nodiscard]] const comm::Communicator& comm() const noexcept { return comm_; }
    [[nodiscard]] const Settings& settings() const noexcept { return settings_; }
    [[nodiscard]] const std::shared_ptr<reader::OpenFiles>& handles() const noexcept {
        return handles_;
    }
    /// \pre The access is not `read_only`.
    [[nodiscard]] FileStarter& files() noexcept { return *files_; }

    /// Only rank 0 asks it for marks.
    [[nodiscard]] series::OwnRun& own_run() noexcept { return own_run_; }

    [[nodiscard]] plan::DecompositionCache& decompositions() noexcept { return decompositions_; }

    [[nodiscard]] history::Logs& histories() noexcept { return histories_; }

    /// Rank 0 prints each text once.
    void warn_once(const std::string& text);

    [[nodiscard]] bool is_open() const noexcept { return state_ == State::open; }
    /// Whether an exception is unwinding the stack that began after this session was opened. A
    /// destructor may open a collector during unwinding, and that one works normally.
    [[nodiscard]] bool is_unwinding() const noexcept {
        return std::uncaught_exceptions() > exceptions_at_open_;
    }
    /// \throws what has ended the session.
    void check_open() const;

    /// Collective. Opens a call: finishes a background commit, and returns once all ranks are known
    /// to be in the same call. \throws PeerError, MismatchError, that commit's failure, or a
    /// history's.
    comm::CallSummary synchronize(comm::CallInfo mine);

    /// Collective, after `synchronize`.
    [[nodiscard]] std::shared_ptr<Iteration> begin(std::uint64_t id);
    [[nodiscard]] bool has_open_iteration() const noexcept;

    /// Local, and does not wait.
    void announce_abandonment();

    /// Collective. If `is_unwinding_now`, it waits only for a moment, and throws nothing of the
    /// others.
    void close(bool is_unwinding_now);

private:
    enum class State : std::uint8_t { open, closing, closed };

    /// Ends the session, given the summary in which some rank is leaving.
    void finish_closing(const comm::CallSummary& summary);
    /// Collective. Raises on all ranks the error of a history, if the summary tells of one.
    void report_histories(const comm::CallSummary& summary);
    /// Local, where the ranks cannot be told of an error any more.
    void close_histories_alone() noexcept;
    void give_up_background(std::string_view reason);
    void release() noexcept;
    void at_finalize() noexcept;

    comm::Communicator comm_;
    comm::Handshake handshake_{comm_};
    Settings settings_;
    series::OwnRun own_run_{settings_.catalog()};
    std::shared_ptr<reader::OpenFiles> handles_;
    std::optional<FileStarter> files_;
    plan::DecompositionCache decompositions_;
    history::Logs histories_;
    std::set<std::string> warnings_;
    State state_ = State::open;
    int exceptions_at_open_ = std::uncaught_exceptions();
    Failure end_{ErrorCode::usage, "the collector has been closed"};
    std::shared_ptr<Iteration> iteration_;  ///< The last one, until its engine is released.
    comm::FinalizeHook hook_;
};

}  // namespace cistern::collector
