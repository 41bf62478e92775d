#include "write/collector/iteration.hpp"

#include "base/limits.hpp"
#include "base/message.hpp"
#include "write/collector/retention.hpp"
#include "write/collector/reuse.hpp"
#include "write/collector/session.hpp"
#include "write/collector/stats.hpp"

namespace cistern::collector {
namespace {

using comm::Call;
using comm::CallInfo;
using comm::Signal;
using transport::Phase;
using transport::Stopwatch;

constexpr std::uint64_t default_async_bytes = 4 * GiB;

}  // namespace

Iteration::Iteration(Session& session, std::uint64_t id)
    : session_(session),
      comm_(session.comm()),
      id_(id),
      rank_(comm_.rank()),
      file_pattern_(session.settings().catalog().pattern().text()),
      file_(session.files().start(id, counters_)),
      publisher_(session.settings(), session.own_run(), id) {
    const Stopwatch stopwatch(counters_, Phase::metadata);
    const plan::ScheduleOptions options{
        session.settings().options(),
        session.settings().access(),
        file_.engine == Engine::mpio,
        file_.least_contiguous_bytes,
        rank_,
        !session.own_run().has_written(id),
        [&session](const std::string& text) { session.warn_once(text); }};
    planner_.emplace(comm_, options, session.decompositions(),
                     file_.has_contents
                         ? protect(plan::Inventory(file_.backend->contents()), file_.reuse_survey)
                         : plan::Inventory(),
                     counters_);
}

WriteStats Iteration::stats() const {
    WriteStats stats = final_stats_ ? *final_stats_ : own_stats(counters_, rank_);
    stats.engine = file_.engine;
    stats.rounds = rounds_;
    return stats;
}

void Iteration::check_open() const {
    if (state_ == State::failed) {
        failure_->raise();
    }
    if (state_ != State::open) {
        throw UsageError(concat("iteration ", id_, " has been committed"));
    }
}

template <class Work>
auto Iteration::failing_together(Work work) {
    try {
        return work();
    } catch (...) {
        fail(Failure::current());
        release();
        throw;
    }
}

comm::CallSummary Iteration::synchronize(CallInfo mine) {
    attempt(local_error_, [&] { planner_->announce(mine); });
    const Stopwatch stopwatch(counters_, Phase::wait);
    const comm::CallSummary summary =
        session_.synchronize(mine.with(Signal::failed, local_error_.has_value()));
    if (summary.any(Signal::failed)) {
        failing_together([&] { comm_.agree(local_error_); });
    }
    if (summary.any(Signal::indexed)) {
        failing_together([&] { planner_->send_indexed_rows(); });
        return synchronize(mine);
    }
    rounds_ += summary.any(Signal::queued) ? 1U : 0U;
    return summary;
}

void Iteration::write_round(plan::Round round, Outcome& outcome) {
    attempt(outcome, [&] { file_.backend->prepare(std::move(round)); });
    comm_.agree(outcome);
    file_.backend->write(std::nullopt);
}

void Iteration::write_fillings(plan::Round& round, Outcome& outcome) {
    // A rank that has failed to plan has none, and meets the others in its next `agree`.
    if (!round.fillings.empty()) {
        write_round({std::exchange(round.removals, {}), std::exchange(round.fillings, {})},
                    outcome);
    }
}

void Iteration::run_round(const comm::CallSummary& summary) {
    if (summary.any(Signal::queued)) {
        Outcome outcome;
        plan::Round round = planner_->plan(summary, outcome);
        write_fillings(round, outcome);
        write_round(std::move(round), outcome);
    } else {
        planner_->attributes().end_round({});
    }
}

Tally Iteration::flush() {
    check_open();
    const h5::Quiet quiet;
    const comm::CallSummary summary = synchronize(CallInfo(Call::round).with(Signal::working));
    return failing_together([&] {
        const Tally tally = planner_->tally(summary);
        run_round(summary);
        return tally;
    });
}

std::uint64_t Iteration::max_async_bytes() const {
    return session_.settings().options().max_async_bytes.value_or(default_async_bytes);
}

CallInfo Iteration::commit_call(bool in_background) {
    int level = MPI_THREAD_SINGLE;
    MPI_Query_thread(&level);
    if (in_background && file_.engine == Engine::mpio) {
        session_.warn_once("commit_async is a plain commit on the mpio engine");
        in_background = false;
    } else if (in_background && level == MPI_THREAD_SINGLE) {
        session_.warn_once(
            "commit_async is a plain commit at MPI_THREAD_SINGLE; ask MPI_Init_thread "
            "for MPI_THREAD_FUNNELED or more");
        in_background = false;
    }
    return CallInfo(Call::round)
        .with(Signal::blocking, !in_background || planner_->queue().bytes() > max_async_bytes())
        .with(Signal::funneled, level != MPI_THREAD_MULTIPLE)
        .with(Signal::borrowing, planner_->queue().has_borrowed());
}

void Iteration::commit(bool in_background) {
    check_open();
    const h5::Quiet quiet;
    session_.histories().write_before(id_);
    comm::CallSummary summary = synchronize(commit_call(in_background));
    for (; summary.any(Signal::working); summary = synchronize(commit_call(in_background))) {
        failing_together([&] {
            static_cast<void>(planner_->tally(summary));
            run_round(summary);
        });
    }
    has_borrowed_ = planner_->queue().has_borrowed();
    failing_together([&] { write_last_round(summary); });
    state_ = State::background;
    if (summary.any(Signal::blocking)) {
        finish_commit();
    }
}

plan::Attributes Iteration::prepare_last_round(const comm::CallSummary& summary) {
    Outcome outcome;
    plan::Round round =
        summary.any(Signal::queued) ? planner_->plan(summary, outcome) : plan::Round();
    write_fillings(round, outcome);
    comm_.agree(outcome);
    plan::Attributes attributes = planner_->merge_attributes();
    if (plan::has_change(attributes, std::nullopt, "openPMD")) {
        session_.histories().add_data_group();
    }
    comm_.together([&] {
        planner_->finish_attributes(session_.settings().catalog(), id_, attributes);
        if (comm_.is_root()) {
            const auto mark = publisher_.prepare(planner_->inventory());
            round.additions = plan_additions(
                session_.settings().catalog(), file_.reuse_survey, mark, planner_->inventory(),
                attributes, [&](const std::string& text) { session_.warn_once(text); });
        }
        if (file_.backend->calls_hdf5()) {
            hand_to_new_datasets(attributes, round);
        }
        file_.backend->prepare(std::move(round));
    });
    return attributes;
}

void Iteration::write_last_round(const comm::CallSummary& summary) {
    const std::uint64_t own_bytes = planner_->queue().bytes();
    const auto write = [this, attributes = std::make_shared<plan::Attributes>(prepare_last_round(
                                  summary))](std::optional<std::uint64_t> deferrable_bytes) {
        file_.backend->write(deferrable_bytes);
        file_.backend->finish_metadata(std::move(*attributes));
    };
    const auto write_rest = [this] { attempt(local_error_, [&] { file_.backend->write_rest(); }); };
    // Where no thread can be had, the work is done when it is waited for.
    constexpr auto launch = std::launch::async | std::launch::deferred;

    if (summary.any(Signal::blocking)) {
        write(std::nullopt);
        write_rest();
    } else if (summary.any(Signal::funneled) || file_.backend->calls_hdf5()) {
        // Indexed rows may have grown by their gaps since the ranks compared them with the bound.
        write(max_async_bytes() - std::min(own_bytes, max_async_bytes()));
        worker_ = std::async(launch, write_rest);
    } else {
        // The thread has the communicator to itself, since the collector's next call joins it
        // first. Only that call can tell whether an exception has freed borrowed data meanwhile.
        const bool publishes = !summary.any(Signal::borrowing);
        worker_ = std::async(launch, [this, write, write_rest, publishes] {
            attempt(local_error_, [&] {
                write(std::nullopt);
                write_rest();
                if (publishes) {
                    publish_together(false);
                }
            });
        });
    }
}

bool Iteration::join() {
    if (worker_.valid()) {
        worker_.get();
    }
    return local_error_.has_value();
}

bool Iteration::publish(bool is_on_callers_thread) {
    const Stopwatch stopwatch(counters_, Phase::publish);
    if (!file_.draft || is_published_) {
        return true;
    }
    if (!std::exchange(is_file_ended_, true)) {
        file_.backend->end_file();
    }
    return publisher_.publish(file_, is_on_callers_thread);
}

void Iteration::publish_together(bool is_on_callers_thread) {
    {
        const Stopwatch stopwatch(counters_, Phase::wait);
        comm_.agree(local_error_);
    }
    if (!std::exchange(is_seal_gathered_, true)) {
        file_.backend->gather_seal();
    }
    std::uint64_t is_put_off = 0;
    comm_.together([&] { is_put_off = publish(is_on_callers_thread) ? 0 : 1; });
    is_published_ = is_on_callers_thread || comm_.maximum(is_put_off) == 0;
}

void Iteration::finish_commit() {
    failing_together([&] { publish_together(true); });
    state_ = State::committed;
    session_.own_run().note_commit(id_);
    const plan::Inventory committed = std::move(planner_->inventory());
    release();
    final_stats_ = gather_stats(counters_, comm_);
    apply_retention(comm_, session_.settings(), {id_, publisher_.identity(), committed});
}

void Iteration::finish_commit_alone() noexcept {
    attempt(local_error_, [&] { static_cast<void>(publish(true)); });
    if (local_error_) {
        warn(local_error_->message);
        fail(*local_error_);
    } else {
        state_ = State::committed;
    }
}

void Iteration::abandon(std::string_view what_happened, bool is_unexpected) noexcept {
    if (state_ != State::open) {
        return;
    }
    Outcome ignored;
    attempt(ignored, [&] {
        const std::string text = concat("iteration ", id_, " was abandoned: ", what_happened);
        fail({ErrorCode::usage, text});
        session_.announce_abandonment();
        if (rank_ == 0 && is_unexpected && !session_.is_unwinding()) {
            warn(text);
        }
    });
}

void Iteration::fail(const Failure& failure) noexcept {
    if (state_ == State::committed || state_ == State::failed) {
        return;
    }
    state_ = State::failed;
    failure_ = failure;
    planner_.reset();
    session_.decompositions().clear();
    if (!awaits_collective_close()) {
        release();
    } else {
        file_.draft.reset();
    }
}

void Iteration::leave_unrecovered() noexcept {
    if (file_.draft) {
        file_.draft->leave_unrecovered();
    }
}

bool Iteration::awaits_collective_close() const noexcept {
    return file_.backend && file_.backend->closes_collectively();
}

void Iteration::release() noexcept {
    file_.backend.reset();
    file_.draft.reset();
    planner_.reset();
}

}  // namespace cistern::collector
