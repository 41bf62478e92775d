#include "collector/iteration.hpp"

#include "collector/schedule.hpp"
#include "collector/session.hpp"
#include "collector/stats.hpp"
#include "comm/census.hpp"
#include "core/limits.hpp"
#include "core/message.hpp"

namespace cistern::collector {
namespace {

using comm::Ballot;
using comm::Call;
using comm::Signal;
using engine::Phase;
using engine::Stopwatch;

constexpr std::uint64_t default_async_bytes = 4 * GiB;

Tally sum_up(const Parcels& extents, int own_rank) {
    Tally tally;
    for (std::size_t rank = 0; rank < extents.size(); ++rank) {
        const std::uint64_t value = layout::decode_tally(extents[rank]);
        tally.before += rank < static_cast<std::size_t>(own_rank) ? value : 0;
        tally.total += value;
        tally.largest = std::max(tally.largest, value);
    }
    return tally;
}

void count_bytes(const engine::Round& round, engine::Meter& meter) {
    for (const engine::Step& step : round.steps) {
        for (const engine::Source& source : step.sources) {
            const std::uint64_t bytes = step.bytes_of(source.box().shape);
            meter.bytes_in += bytes;
            meter.bytes_stored += step.is_filtered() ? 0 : bytes;  // Only the engine knows those.
        }
    }
}

/// Attributes are cheapest to set while their dataset is open, and in the processor's cache.
void hand_to_new_datasets(engine::Attributes& attributes, engine::Round& round) {
    auto entry = attributes.begin();
    for (engine::Step& step : round.steps) {
        while (entry != attributes.end() && entry->first.path < step.name) {
            ++entry;
        }
        while (step.is_new && entry != attributes.end() && entry->first.path == step.name) {
            step.attributes.insert(step.attributes.end(), attributes.extract(entry++));
        }
    }
}

}  // namespace

Iteration::Iteration(Session& session, std::uint64_t id)
    : session_(session),
      comm_(session.comm()),
      id_(id),
      rank_(comm_.rank()),
      file_pattern_(session.site().catalog().pattern().text()),
      work_(session.site().start(id, meter_)) {
    if (work_.has_contents) {
        const Stopwatch stopwatch(meter_, Phase::metadata);
        inventory_ = Inventory(work_.backend->contents());
    }
}

WriteStats Iteration::stats() const {
    WriteStats stats = final_stats_ ? *final_stats_ : own_stats(meter_, rank_);
    stats.engine = work_.engine;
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
        dispose();
        throw;
    }
}

comm::Verdict Iteration::meet(const Ballot& ballot) {
    const Stopwatch stopwatch(meter_, Phase::wait);
    return session_.meet(Ballot(ballot)
                             .with(Signal::failed, mistake_.has_value())
                             .with(Signal::queued, !queue_.empty()));
}

engine::Round Iteration::plan_round(const comm::Verdict& verdict, Tally& tally) {
    if (verdict.any(Signal::failed)) {
        comm_.agree(mistake_);
    }
    engine::Round round;
    if (!verdict.any(Signal::queued)) {
        return round;
    }
    ++rounds_;
    const Stopwatch stopwatch(meter_, Phase::plan);
    const layout::Census census = comm::take_census(comm_, layout::encode(queue_.record()));
    Site& site = session_.site();
    comm_.together([&] {
        const Policy policy{site.options(), site.access(), work_.engine == Engine::mpio, rank_,
                            [&](const std::string& text) { site.warn_once(text); }};
        const layout::Plan plan = layout::make_plan(census);
        round = schedule(plan, policy, inventory_, queue_);
        attributes_.end_round(plan.removals);
    });
    tally = sum_up(census.extents, rank_);
    queue_ = {};
    count_bytes(round, meter_);
    return round;
}

void Iteration::write(engine::Round round, bool may_defer) {
    if (!round.steps.empty() || !round.removals.empty()) {
        work_.backend->write(std::make_shared<engine::Round>(std::move(round)), may_defer);
    }
}

void Iteration::write_last_round(const comm::Verdict& verdict) {
    has_borrowed_ = queue_.has_borrowed();
    Tally unused;
    engine::Round round = plan_round(verdict, unused);
    engine::Attributes attributes;
    {
        const Stopwatch stopwatch(meter_, Phase::plan);
        attributes = std::move(attributes_).merge(comm_);
        comm_.together([&] { inventory_.check_owners(attributes); });
        hand_to_new_datasets(attributes, round);
    }
    write(std::move(round), !verdict.any(Signal::blocking));
    work_.backend->seal(attributes);
}

Tally Iteration::flush() {
    check_open();
    const h5::Quiet quiet;
    const comm::Verdict verdict = meet(Ballot(Call::round).with(Signal::working));
    Tally tally;
    failing_together([&] { write(plan_round(verdict, tally), false); });
    return tally;
}

bool Iteration::may_use_background() {
    Site& site = session_.site();
    int level = MPI_THREAD_SINGLE;
    MPI_Query_thread(&level);
    if (work_.engine == Engine::mpio) {
        site.warn_once("commit_async is a plain commit on the mpio engine");
    } else if (level == MPI_THREAD_SINGLE) {
        site.warn_once(
            "commit_async is a plain commit at MPI_THREAD_SINGLE; ask MPI_Init_thread "
            "for MPI_THREAD_FUNNELED");
    } else {
        return queue_.bytes() <= site.options().max_async_bytes.value_or(default_async_bytes);
    }
    return false;
}

void Iteration::commit(bool in_background) {
    check_open();
    const h5::Quiet quiet;
    const Ballot ballot =
        Ballot(Call::round).with(Signal::blocking, !in_background || !may_use_background());
    comm::Verdict verdict = meet(ballot);
    for (Tally unused; verdict.any(Signal::working); verdict = meet(ballot)) {
        failing_together([&] { write(plan_round(verdict, unused), false); });
    }
    failing_together([&] { write_last_round(verdict); });

    state_ = State::background;
    const auto drain = [this] { attempt(mistake_, [&] { work_.backend->drain(); }); };
    if (!verdict.any(Signal::blocking)) {
        // Where no thread can be had, the work is done when it is waited for.
        worker_ = std::async(std::launch::async | std::launch::deferred, drain);
    } else {
        drain();
        conclude();
    }
}

bool Iteration::join() {
    if (worker_.valid()) {
        worker_.get();
    }
    return mistake_.has_value();
}

void Iteration::publish() {
    const Stopwatch stopwatch(meter_, Phase::publish);
    if (work_.draft) {
        work_.backend->complete();
        work_.draft->publish(session_.site().is_durable());
    }
}

void Iteration::conclude() {
    failing_together([&] {
        {
            const Stopwatch stopwatch(meter_, Phase::wait);
            comm_.agree(mistake_);
        }
        comm_.together([&] { publish(); });
    });
    state_ = State::committed;
    dispose();
    final_stats_ = gather_stats(meter_, comm_);
    session_.site().apply_retention(id_);
}

void Iteration::conclude_alone() noexcept {
    attempt(mistake_, [&] { publish(); });
    if (mistake_) {
        warn(mistake_->message);
        fail(*mistake_);
    } else {
        state_ = State::committed;
    }
}

void Iteration::abandon(std::string_view what_happened) noexcept {
    if (state_ != State::open) {
        return;
    }
    Outcome ignored;
    attempt(ignored, [&] {
        const std::string text = concat("iteration ", id_, " was abandoned: ", what_happened);
        fail({Failure::Cause::usage, text});
        session_.announce_abandonment();
        if (rank_ == 0 && !session_.is_unwinding()) {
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
    queue_ = {};
    work_.backend->abandon();
    if (!awaits_collective_close()) {
        dispose();
    } else if (work_.draft && !work_.draft->in_place()) {
        work_.draft.reset();  // A file in place stays locked, as closing it will still change it.
    }
}

bool Iteration::awaits_collective_close() const noexcept {
    return work_.backend && work_.backend->closes_collectively();
}

void Iteration::dispose() noexcept {
    work_.backend.reset();
    work_.draft.reset();
    attributes_ = {};
    inventory_ = {};
}

}  // namespace cistern::collector
