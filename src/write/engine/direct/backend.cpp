#include "write/engine/direct/backend.hpp"

#include "format/encode/encode.hpp"
#include "write/comm/ask_root.hpp"
#include "write/engine/direct/format_builder.hpp"
#include "write/engine/direct/hdf5_builder.hpp"
#include "write/engine/sealing.hpp"
#include "write/engine/survey.hpp"
#include "write/transport/chunk_writer.hpp"

namespace cistern::engine::direct {
namespace {

using layout::Task;

bool is_cut_or_grown(const Update& update) { return !update.is_new && update.resized; }

bool may_have_old_chunks(const Update& update) {
    return update.has_blocks && update.stores_whole_chunks() && !update.is_new;
}

bool has_whole_chunks(const Update& update) {
    return update.has_blocks && update.stores_whole_chunks();
}

class Direct final : public Backend {
public:
    /// Local.
    Direct(const Setup& setup, const transport::WriteRules& rules)
        : setup_(setup),
          comm_(setup.comm),
          file_(comm_, setup.nodes, setup.path, rules, format::superblock_bytes, setup.counters),
          chunks_(file_, buffers_, rules.threads),
          threads_(rules.threads) {
        if (setup.is_empty) {
            planner_.emplace(file_, rules.stripe_bytes);
        }
        if (comm_.is_root() && is_new_file()) {
            builder_ = std::make_unique<FormatBuilder>(setup, file_, *planner_);
        } else if (comm_.is_root()) {
            builder_ = std::make_unique<Hdf5Builder>(setup, file_.local().recorder());
        }
    }

    [[nodiscard]] bool closes_collectively() const noexcept override { return false; }
    [[nodiscard]] bool calls_hdf5() const noexcept override { return !is_new_file(); }

    std::vector<ExistingObject> contents() override {
        return decode_survey(comm_.from_root([&] { return builder_->survey(); }));
    }

    void prepare(Round round) override {
        round_ = std::move(round);
        plain_.prepare(round_);
        if (is_new_file()) {
            planner_->note_removals(round_);
        }
        has_addresses_ = is_new_file() && planner_->needs_no_message(round_);
        if (has_addresses_) {
            const Stopwatch stopwatch(setup_.counters, Phase::metadata);
            const std::uint64_t old_end = file_.space().end();
            planner_->plan(round_, plain_);
            file_.expect(Growth::as_allocated({old_end, file_.space().end()}));
            if (comm_.is_root()) {
                static_cast<void>(builder_->begin_round(round_));
                static_cast<void>(builder_->ready_space());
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
        if (std::ranges::any_of(round_.updates, has_whole_chunks)) {
            chunks_.write(round_, old_chunks, builder_.get(), outcome);
        }
        on_root(outcome, [&] { builder_->end_round(); });
        const Stopwatch stopwatch(setup_.counters, Phase::wait);
        comm_.agree(outcome);
        if (!deferrable_bytes) {
            round_ = {};
        }
    }

    void finish_metadata(Attributes attributes) override {
        Outcome outcome;
        on_root(outcome, [&] { builder_->finish_metadata(std::move(attributes)); });
        const Stopwatch stopwatch(setup_.counters, Phase::wait);
        comm_.agree(outcome);
    }

    void write_rest() override {
        if (file_.defers_writes()) {
            const Stopwatch stopwatch(setup_.counters, Phase::write);
            plain_.write_deferred();
            file_.write_deferred();
        }
        if (comm_.is_root()) {
            const Stopwatch stopwatch(setup_.counters, Phase::metadata);
            builder_->write_early();
        }
        const Stopwatch stopwatch(setup_.counters, Phase::publish);
        file_.local().close(setup_.durable);
    }

    void gather_seal() override {
        const Stopwatch stopwatch(setup_.counters, Phase::metadata);
        relay_from_root([&] { builder_->write_early(); });
        if (setup_.seals) {
            ending_ = is_new_file() ? store_tables_of_nodes(file_, setup_.durable, own_ranges_)
                                    : gather_records(file_);
            relay_from_root([&] { end_file(); });
        }
    }

    void end_file() override {
        if (!std::exchange(is_ended_, true)) {
            ending_.seals = setup_.seals;
            ending_.threads = threads_;
            builder_->end_file(std::move(ending_), std::move(own_ranges_));
        }
    }

private:
    [[nodiscard]] bool is_new_file() const noexcept { return setup_.is_empty; }

    template <class Work>
    void on_root(Outcome& outcome, Work work) {
        if (comm_.is_root()) {
            const Stopwatch stopwatch(setup_.counters, Phase::metadata);
            attempt(outcome, work);
        }
    }

    /// Collective. Where stripes are dealt, rank 0 needs the other nodes for what it otherwise
    /// writes alone, in `write_rest` and `end_file`.
    template <class Work>
    void relay_from_root(Work work) {
        if (file_.space().is_dealt()) {
            Outcome outcome;
            file_.relay(setup_.durable, outcome, [&] {
                if (comm_.is_root()) {
                    work();
                }
            });
            comm_.agree(outcome);
        }
    }

    [[nodiscard]] bool is_planned(const Update& update) const {
        return is_new_file() && planner_->covers(update);
    }

    /// Calls `visit(index, update)` for each unfiltered update whose addresses rank 0 gives out.
    template <class Visit>
    void for_each_unplanned(Visit visit) {
        for (std::size_t index = 0; index < round_.updates.size(); ++index) {
            const Update& update = round_.updates[index];
            if (update.has_blocks && !update.stores_whole_chunks() && !is_planned(update)) {
                visit(index, update);
            }
        }
    }

    /// Collective. Begins the round on rank 0, and tells `plain_` all of its addresses.
    void get_addresses() {
        const bool may_cut = is_new_file() && std::ranges::any_of(round_.updates, is_cut_or_grown);
        if (may_cut) {
            file_.sync_between_nodes(nullptr);  // Rank 0 reads the chunks that it cuts.
        }
        Outcome outcome;
        if (is_new_file()) {
            planner_->make_chunk_tables(round_);
            attempt(outcome, [&] { planner_->plan(round_, plain_); });
        }
        std::vector<std::uint64_t> contiguous;
        on_root(outcome, [&] { contiguous = builder_->begin_round(round_); });
        if (may_cut && file_.space().is_dealt()) {
            file_.finish_writes(outcome);  // Other nodes write some of those chunks back.
        }
        std::vector<Claim> claims;
        attempt(outcome, [&] {
            contiguous.resize(round_.updates.size());
            claims = claim_plain_chunks();
        });
        const std::vector<Grant> grants = file_.reserve(claims, builder_.get(), outcome);
        comm_.broadcast(std::as_writable_bytes(std::span(contiguous)));
        auto grant = grants.begin();
        for_each_unplanned([&](std::size_t index, const Update& update) {
            for (std::uint64_t& address : plain_.addresses(index)) {
                address = update.is_chunked() ? grant++->address : contiguous[index];
            }
        });
    }

    std::vector<Claim> claim_plain_chunks() {
        std::vector<Claim> claims;
        for_each_unplanned([&](std::size_t index, const Update& update) {
            for (const Task& task : update.tasks()) {
                if (update.is_chunked() && transport::writes(task, comm_.rank())) {
                    claims.push_back({static_cast<std::uint32_t>(index), 0, task.cell,
                                      update.bytes_of(update.storage.chunk)});
                }
            }
        });
        return claims;
    }

    /// Collective. A filtered chunk that this round fills only in part is merged with what it
    /// holds.
    transport::OldChunks find_old_chunks() {
        if (std::ranges::none_of(round_.updates, may_have_old_chunks)) {
            return {};
        }
        Outcome outcome;
        std::vector<Claim> wanted;
        attempt(outcome, [&] {
            for (std::uint32_t index = 0; index < round_.updates.size(); ++index) {
                const Update& update = round_.updates[index];
                for (const Task& task : update.tasks()) {
                    if (may_have_old_chunks(update) && task.owner == comm_.rank() &&
                        !task.covered) {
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
        file_.sync_between_nodes(setup_.file);
        transport::OldChunks old_chunks;
        comm_.together([&] {
            for (std::size_t k = 0; k < found.size(); ++k) {
                if (found[k].size != 0) {
                    old_chunks[{&round_.updates[wanted[k].dataset], wanted[k].cell}] = found[k];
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
    transport::ChunkWriter chunks_;
    std::size_t threads_;
    std::optional<AddressPlanner> planner_;  ///< For a new file.
    std::unique_ptr<Builder> builder_;       ///< On rank 0.
    Round round_;                            ///< Outlives `write` only if that has deferred bytes.
    bool has_addresses_ = false;
    bool is_ended_ = false;
    h5::Ending ending_;
    std::vector<FileRange> own_ranges_{range_from(0)};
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
