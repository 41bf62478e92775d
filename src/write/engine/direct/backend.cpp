#include "write/engine/direct/backend.hpp"

#include "format/encode/encode.hpp"
#include "write/comm/ask_root.hpp"
#include "write/engine/direct/format_builder.hpp"
#include "write/engine/direct/hdf5_builder.hpp"
#include "write/engine/survey.hpp"
#include "write/transport/chunk_writer.hpp"

namespace cistern::engine::direct {
namespace {

using layout::Task;

bool is_cut_or_grown(const Step& step) { return !step.is_new && step.resized; }

bool may_have_old_chunks(const Step& step) {
    return step.has_blocks && step.stores_whole_chunks() && !step.is_new;
}

bool has_whole_chunks(const Step& step) { return step.has_blocks && step.stores_whole_chunks(); }

class Direct final : public Backend {
public:
    /// Local.
    Direct(const Setup& setup, const transport::WriteRules& rules)
        : setup_(setup),
          comm_(setup.comm),
          file_(comm_, setup.nodes, setup.path, rules, format::superblock_bytes, setup.counters) {
        if (setup.is_empty) {
            planner_.emplace(file_, rules.stripe_bytes);
        }
        if (comm_.is_root() && planner_) {
            builder_ = std::make_unique<FormatBuilder>(setup, file_.space(), *planner_);
        } else if (comm_.is_root()) {
            builder_ = std::make_unique<Hdf5Builder>(setup);
        }
    }

    [[nodiscard]] bool closes_collectively() const noexcept override { return false; }
    [[nodiscard]] bool calls_hdf5() const noexcept override { return !planner_; }

    std::vector<ExistingObject> contents() override {
        return decode_survey(comm_.from_root([&] { return builder_->survey(); }));
    }

    void prepare(Round round) override {
        round_ = std::move(round);
        plain_.prepare(round_);
        if (planner_) {
            planner_->note_removals(round_);
        }
        has_addresses_ = planner_ && planner_->needs_no_message(round_);
        if (has_addresses_) {
            const Stopwatch stopwatch(setup_.counters, Phase::metadata);
            const std::uint64_t old_end = file_.space().end();
            planner_->plan(round_, plain_);
            file_.expect(Growth::as_allocated({old_end, file_.space().end()}));
            if (builder_) {
                static_cast<void>(builder_->begin_round(round_));
                static_cast<void>(builder_->settle());
            }
        }
    }

    void write(std::optional<std::uint64_t> deferrable_bytes) override {
        Outcome outcome;
        if (!has_addresses_) {
            get_addresses();
        }
        const transport::OldChunks old_chunks = find_old_chunks();
        if (deferrable_bytes) {
            file_.defer_writes(*deferrable_bytes);
        }
        plain_.write(outcome);
        if (std::ranges::any_of(round_.steps, has_whole_chunks)) {
            chunks_.write(round_, old_chunks, builder_.get(), outcome);
        }
        on_root(outcome, [&] { builder_->end_round(); });
        const Stopwatch stopwatch(setup_.counters, Phase::wait);
        comm_.agree(outcome);
        if (!deferrable_bytes) {
            round_ = {};
        }
    }

    void seal(Attributes attributes) override {
        Outcome outcome;
        on_root(outcome, [&] { builder_->seal(std::move(attributes)); });
        const Stopwatch stopwatch(setup_.counters, Phase::wait);
        comm_.agree(outcome);
    }

    void drain() override {
        if (file_.defers_writes()) {
            const Stopwatch stopwatch(setup_.counters, Phase::write);
            plain_.write_deferred();
            file_.write_deferred();
        }
        if (builder_ && planner_) {  // Nobody sees a new file yet, so the order does not matter.
            const Stopwatch stopwatch(setup_.counters, Phase::metadata);
            builder_->save();
        }
        const Stopwatch stopwatch(setup_.counters, Phase::publish);
        file_.local().close(setup_.durable);
    }

    void complete() override {
        if (!planner_) {
            builder_->save();
        }
    }

private:
    template <class Work>
    void on_root(Outcome& outcome, Work work) {
        if (builder_) {
            const Stopwatch stopwatch(setup_.counters, Phase::metadata);
            attempt(outcome, work);
        }
    }

    [[nodiscard]] bool is_planned(const Step& step) const {
        return planner_ && planner_->covers(step);
    }

    /// Calls `visit(index, step)` for each unfiltered step whose addresses rank 0 gives out.
    template <class Visit>
    void for_each_unplanned(Visit visit) {
        for (std::size_t index = 0; index < round_.steps.size(); ++index) {
            const Step& step = round_.steps[index];
            if (step.has_blocks && !step.stores_whole_chunks() && !is_planned(step)) {
                visit(index, step);
            }
        }
    }

    /// Collective. Begins the round on rank 0, and tells `plain_` all of its addresses.
    void get_addresses() {
        if (planner_ && std::ranges::any_of(round_.steps, is_cut_or_grown)) {
            file_.publish_to_other_nodes(nullptr);  // Rank 0 reads the chunks that it cuts.
        }
        Outcome outcome;
        if (planner_) {
            planner_->make_chunk_tables(round_);
            attempt(outcome, [&] { planner_->plan(round_, plain_); });
        }
        std::vector<std::uint64_t> contiguous;
        on_root(outcome, [&] { contiguous = builder_->begin_round(round_); });
        std::vector<Claim> claims;
        attempt(outcome, [&] {
            contiguous.resize(round_.steps.size());
            claims = claim_plain_chunks();
        });
        const std::vector<Grant> grants = file_.reserve(claims, builder_.get(), outcome);
        comm_.broadcast(std::as_writable_bytes(std::span(contiguous)));
        auto grant = grants.begin();
        for_each_unplanned([&](std::size_t index, const Step& step) {
            for (std::uint64_t& address : plain_.addresses(index)) {
                address = step.is_chunked() ? grant++->address : contiguous[index];
            }
        });
    }

    std::vector<Claim> claim_plain_chunks() {
        std::vector<Claim> claims;
        for_each_unplanned([&](std::size_t index, const Step& step) {
            for (const Task& task : step.tasks()) {
                if (step.is_chunked() && transport::writes(task, comm_.rank())) {
                    claims.push_back({static_cast<std::uint32_t>(index), 0, task.cell,
                                      step.bytes_of(step.storage.chunk)});
                }
            }
        });
        return claims;
    }

    /// Collective. A filtered chunk that this round fills only in part is merged with what it
    /// holds.
    transport::OldChunks find_old_chunks() {
        if (std::ranges::none_of(round_.steps, may_have_old_chunks)) {
            return {};
        }
        Outcome outcome;
        std::vector<Claim> wanted;
        attempt(outcome, [&] {
            for (std::uint32_t index = 0; index < round_.steps.size(); ++index) {
                const Step& step = round_.steps[index];
                for (const Task& task : step.tasks()) {
                    if (may_have_old_chunks(step) && task.owner == comm_.rank() && !task.covered) {
                        wanted.push_back({.dataset = index, .cell = task.cell});
                    }
                }
            }
        });
        const auto found = comm::ask_root<codec::ChunkLocation, Claim>(
            comm_, wanted, outcome, [&](auto all, auto /*counts*/, auto locations) {
                const Stopwatch stopwatch(setup_.counters, Phase::metadata);
                std::ranges::transform(all, locations.begin(), [&](const Claim& chunk) {
                    return builder_->locate(chunk.dataset, chunk.cell)
                        .value_or(codec::ChunkLocation());
                });
            });
        file_.publish_to_other_nodes(setup_.file);
        transport::OldChunks old_chunks;
        comm_.together([&] {
            for (std::size_t k = 0; k < found.size(); ++k) {
                if (found[k].size != 0) {
                    old_chunks[{&round_.steps[wanted[k].dataset], wanted[k].cell}] = found[k];
                }
            }
        });
        return old_chunks;
    }

    Setup setup_;
    const comm::Communicator& comm_;
    transport::SharedFile file_;
    transport::ExchangeBuffers buffers_;
    transport::PlainWriter plain_{file_, buffers_};
    transport::ChunkWriter chunks_{file_, buffers_};
    std::optional<AddressPlanner> planner_;  ///< For a new file.
    std::unique_ptr<Builder> builder_;       ///< On rank 0.
    Round round_;                            ///< Outlives `write` only if that has deferred bytes.
    bool has_addresses_ = false;
};

}  // namespace

std::unique_ptr<Backend> make(const Setup& setup, const transport::WriteRules& rules) {
    return std::make_unique<Direct>(setup, rules);
}

std::unique_ptr<Backend> open(const Setup& setup, const transport::WriteRules& rules) {
    std::unique_ptr<Backend> backend;
    setup.comm.together([&] { backend = make(setup, rules); });
    return backend;
}

}  // namespace cistern::engine::direct
