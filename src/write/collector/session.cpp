#include "write/collector/session.hpp"

#include "base/message.hpp"
#include "write/collector/iteration.hpp"

namespace cistern::collector {
namespace {

using comm::Call;
using comm::CallInfo;
using comm::CallSummary;
using comm::Signal;

constexpr std::size_t default_open_files = 64;

/// Long enough for ranks that unwind from the same error to find each other.
constexpr std::chrono::milliseconds patience{200};

bool is_orderly(const CallSummary& closing) {
    return closing.is_same_call() && !closing.any(Signal::unwinding);
}

Failure early_exit_error(const CallSummary& closing) {
    if (const auto rank = closing.first(Signal::unwinding)) {
        return {ErrorCode::peer, "has given up its collector after an exception or a failure",
                *rank};
    }
    return {ErrorCode::peer, "closed its collector while other ranks were still using theirs",
            closing.first(Signal::leaving).value_or(0)};
}

}  // namespace

std::shared_ptr<Session> Session::open(MPI_Comm parent, const std::filesystem::path& name,
                                       Access access, const Options& options) {
    if (comm::mpi_is_running()) {
        H5open();  // HDF5 hooks its shutdown into MPI_Finalize now, so that ours runs before it.
    }
    auto session = std::make_shared<Session>(parent, name, access, options);
    session->hook_.set([session] { session->at_finalize(); });
    return session;
}

Session::Session(MPI_Comm parent, const std::filesystem::path& name, Access access,
                 const Options& options)
    : comm_(parent),
      settings_(comm_, name, access, options),
      handles_(std::make_shared<reader::OpenFiles>(
          settings_.options().max_open_files.value_or(default_open_files))) {
    if (access != Access::read_only) {
        files_.emplace(comm_, settings_, handles_, options.info.value_or(MPI_INFO_NULL));
    }
}

void Session::warn_once(const std::string& text) {
    if (comm_.is_root() && warnings_.insert(text).second) {
        warn(text);
    }
}

bool Session::has_open_iteration() const noexcept { return iteration_ && iteration_->is_open(); }

void Session::check_open() const {
    if (!is_open()) {
        end_.raise();
    }
}

CallSummary Session::synchronize(CallInfo mine) {
    const bool has_background = iteration_ && iteration_->is_in_background();
    if (has_background) {
        mine.with(Signal::failed, iteration_->join());
    }
    handshake_.post(mine.with(Signal::history, histories_.has_error()));
    CallSummary summary = handshake_.wait();
    if (const auto rank = summary.first(Signal::abandoned)) {
        const Failure failure{ErrorCode::peer,
                              concat("abandoned iteration ", iteration_->id(), " without a commit"),
                              *rank};
        iteration_->fail(failure);
        if (mine.call() == Call::round) {
            failure.raise();
        }
        handshake_.post(
            mine);  // That rank has only sent its signal, and has yet to come to this call.
        summary = handshake_.wait();
    }
    if (summary.any(Signal::leaving)) {
        finish_closing(summary);
        end_.raise();
    }

    // All ranks are here and have seen the same, so they may act together.
    if (has_background) {
        iteration_->finish_commit();
    }
    Outcome failure;
    attempt(failure, [&] { summary.check_same_call(); });
    const bool concerns_iteration = failure || mine.call() == Call::round;
    attempt(failure, [&] { report_histories(summary); });
    if (failure && concerns_iteration && iteration_) {
        iteration_->fail(*failure);
    }
    if (iteration_ && !iteration_->is_open()) {
        std::exchange(iteration_, nullptr)->release();
    }
    if (failure) {
        failure->raise();
    }
    return summary;
}

void Session::report_histories(const CallSummary& summary) {
    if (summary.any(Signal::history)) {
        comm_.agree(histories_.take_error());
    }
}

void Session::close_histories_alone() noexcept {
    histories_.write();
    histories_.close();
}

std::shared_ptr<Iteration> Session::begin(std::uint64_t id) {
    if (iteration_) {
        throw UsageError(concat("cannot begin iteration ", id, " while iteration ",
                                iteration_->id(), " is open: commit it, or destroy its Writer"),
                         0);
    }
    iteration_ = std::make_shared<Iteration>(*this, id);
    return iteration_;
}

void Session::announce_abandonment() {
    handshake_.post(CallInfo(Call::none).with(Signal::abandoned));
}

void Session::close(bool is_unwinding_now) {
    if (!is_open()) {
        return;
    }
    CallInfo mine =
        CallInfo(Call::close).with(Signal::leaving).with(Signal::unwinding, is_unwinding_now);
    if (iteration_) {
        iteration_->abandon("its collector was closed before its commit", !is_unwinding_now);
        // Unwinding may have freed borrowed data while it was being written.
        mine.with(Signal::failed,
                  iteration_->is_in_background() &&
                      (iteration_->join() || (is_unwinding_now && iteration_->has_borrowed())));
    }
    if (!is_unwinding_now) {  // Otherwise the other ranks would lose their patience meanwhile.
        histories_.write();
    }
    state_ = State::closing;
    handshake_.post(mine.with(Signal::history, histories_.has_error()));
    const std::optional<CallSummary> summary =
        is_unwinding_now ? handshake_.wait_for(patience) : handshake_.wait();
    if (!summary) {
        close_histories_alone();
        give_up_background("the other ranks were not heard from");
        return;
    }
    finish_closing(*summary);
    if (!is_unwinding_now && !is_orderly(*summary)) {
        end_.raise();
    }
}

void Session::give_up_background(std::string_view reason) {
    if (iteration_ && iteration_->is_in_background() && !iteration_->is_published()) {
        const Failure failure{
            ErrorCode::peer, concat("iteration ", iteration_->id(), " is not committed: ", reason)};
        iteration_->leave_unrecovered();
        iteration_->fail(failure);
        warn_once(failure.message);
    }
}

void Session::finish_closing(const CallSummary& summary) {
    state_ = State::closing;
    const bool has_background = iteration_ && iteration_->is_in_background();
    if (is_orderly(summary)) {
        Outcome outcome;
        if (has_background) {
            attempt(outcome, [&] { iteration_->finish_commit(); });
        }
        attempt(outcome, [&] { report_histories(summary); });
        histories_.close();
        release();
        if (outcome) {
            outcome->raise();
        }
        return;
    }
    end_ = early_exit_error(summary);
    close_histories_alone();
    if (summary.any(Signal::failed)) {
        give_up_background("a rank could not write its bytes, or an exception may have freed them");
    } else if (has_background) {
        iteration_->finish_commit_alone();
    }
    if (!iteration_ || !iteration_->awaits_collective_close()) {
        release();
    }
}

void Session::release() noexcept {
    state_ = State::closed;
    if (iteration_) {
        std::exchange(iteration_, nullptr)->release();
    }
    files_.reset();
    settings_.catalog().ledger().close();
    decompositions_.clear();
    comm_.release();
    hook_.cancel();
}

void Session::at_finalize() noexcept {
    const h5::Quiet quiet;
    Outcome outcome;
    attempt(outcome, [&] {
        close(false);
        if (!handshake_.is_idle()) {
            handshake_.wait();
        }
    });
    if (outcome) {
        warn(outcome->message);
    }
    release();
}

}  // namespace cistern::collector
