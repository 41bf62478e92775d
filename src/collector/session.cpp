#include "collector/session.hpp"

#include "collector/iteration.hpp"
#include "core/message.hpp"

namespace cistern::collector {
namespace {

using comm::Ballot;
using comm::Call;
using comm::Signal;
using comm::Verdict;

/// Long enough for ranks that unwind from the same error to meet.
constexpr std::chrono::milliseconds patience{200};

bool is_orderly(const Verdict& parting) {
    return parting.is_same_call() && !parting.any(Signal::hurried);
}

Failure desertion(const Verdict& parting) {
    if (const auto rank = parting.first(Signal::hurried)) {
        return {Failure::Cause::peer, "an exception has destroyed its collector", *rank};
    }
    return {Failure::Cause::peer, "closed its collector while other ranks were still using theirs",
            parting.first(Signal::leaving).value_or(0)};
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
    : comm_(parent), site_(comm_, name, access, options) {}

bool Session::has_open_iteration() const noexcept { return iteration_ && iteration_->is_open(); }

void Session::check_open() const {
    if (!is_open()) {
        end_.raise();
    }
}

Verdict Session::meet(Ballot ballot) {
    const bool has_background = iteration_ && iteration_->is_in_background();
    if (has_background) {
        ballot.with(Signal::failed, iteration_->join());
    }
    gate_.post(ballot);
    Verdict verdict = gate_.wait();
    if (const auto rank = verdict.first(Signal::abandoned)) {
        const Failure failure{Failure::Cause::peer,
                              concat("abandoned iteration ", iteration_->id(), " without a commit"),
                              *rank};
        iteration_->fail(failure);
        if (ballot.call() == Call::round) {
            failure.raise();
        }
        gate_.post(ballot);  // That rank has only left word, and has yet to come to this call.
        verdict = gate_.wait();
    }
    if (verdict.any(Signal::leaving)) {
        part(verdict);
        end_.raise();
    }

    // All ranks are here and have seen the same, so they may act together.
    if (has_background) {
        iteration_->conclude();
    }
    Outcome mismatch;
    attempt(mismatch, [&] { verdict.check_same_call(); });
    if (mismatch && iteration_) {
        iteration_->fail(*mismatch);
    }
    if (iteration_ && !iteration_->is_open()) {
        std::exchange(iteration_, nullptr)->dispose();
    }
    if (mismatch) {
        mismatch->raise();
    }
    return verdict;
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

void Session::announce_abandonment() { gate_.post(Ballot(Call::none).with(Signal::abandoned)); }

void Session::close(bool is_hurried) {
    if (!is_open()) {
        return;
    }
    Ballot ballot = Ballot(Call::close).with(Signal::leaving).with(Signal::hurried, is_hurried);
    if (iteration_) {
        iteration_->abandon("its collector was closed before its commit");
        // Unwinding may have freed borrowed data while it was being written.
        ballot.with(Signal::failed,
                    iteration_->is_in_background() &&
                        (iteration_->join() || (is_hurried && iteration_->has_borrowed())));
    }
    state_ = State::parting;
    gate_.post(ballot);
    const std::optional<Verdict> verdict = is_hurried ? gate_.wait_for(patience) : gate_.wait();
    if (!verdict) {
        give_up_background("the other ranks were not heard from");
        return;
    }
    part(*verdict);
    if (!is_hurried && !is_orderly(*verdict)) {
        end_.raise();
    }
}

void Session::give_up_background(std::string_view reason) {
    if (iteration_ && iteration_->is_in_background()) {
        const Failure failure{Failure::Cause::peer, concat("iteration ", iteration_->id(),
                                                           " is not committed: ", reason)};
        iteration_->fail(failure);
        site_.warn_once(failure.message);
    }
}

void Session::part(const Verdict& verdict) {
    state_ = State::parting;
    const bool has_background = iteration_ && iteration_->is_in_background();
    if (is_orderly(verdict)) {
        Outcome outcome;
        if (has_background) {
            attempt(outcome, [&] { iteration_->conclude(); });
        }
        release();
        if (outcome) {
            outcome->raise();
        }
        return;
    }
    end_ = desertion(verdict);
    if (verdict.any(Signal::failed)) {
        give_up_background("a rank could not write its bytes, or an exception may have freed them");
    } else if (has_background) {
        iteration_->conclude_alone();
    }
    if (!iteration_ || !iteration_->awaits_collective_close()) {
        release();
    }
}

void Session::release() noexcept {
    state_ = State::closed;
    if (iteration_) {
        std::exchange(iteration_, nullptr)->dispose();
    }
    site_.release();
    comm_.release();
    hook_.cancel();
}

void Session::at_finalize() noexcept {
    const h5::Quiet quiet;
    Outcome outcome;
    attempt(outcome, [&] {
        close(false);
        if (!gate_.is_idle()) {
            gate_.wait();
        }
    });
    if (outcome) {
        warn(outcome->message);
    }
    release();
}

}  // namespace cistern::collector
