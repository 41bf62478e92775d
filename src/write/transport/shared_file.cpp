#include "write/transport/shared_file.hpp"

#include "base/limits.hpp"
#include "write/comm/ask_root.hpp"

namespace cistern::transport {

Growth Growth::as_allocated(ByteSpan span) noexcept {
    // For less, the call costs more than it saves, and the write itself reports a full disk.
    return {span, span.end - span.start >= 1 * MiB};
}

Growth Growth::allocate(const sys::File& file, ByteSpan span) {
    return {span,
            as_allocated(span).is_allocated && file.allocate(span.start, span.end - span.start)};
}

void ChunkBatch::start(std::size_t chunks) {
    claims_.resize(chunks);
    chunks_.resize(chunks);
}

void ChunkBatch::set(std::size_t place, std::size_t dataset, std::uint64_t cell,
                     std::uint32_t skipped, std::span<const std::byte> bytes) {
    std::unique_lock lock(memory_mutex_);
    const std::span<std::byte> kept = memory_.take(bytes.size());
    lock.unlock();
    std::ranges::copy(bytes, kept.begin());
    chunks_[place] = kept;
    claims_[place] = {static_cast<std::uint32_t>(dataset), skipped, cell, bytes.size()};
}

SharedFile::SharedFile(const comm::Communicator& comm, const layout::NodeMap& nodes,
                       const std::filesystem::path& path, const WriteRules& rules,
                       std::uint64_t used_bytes, Counters& counters)
    : comm_(comm),
      nodes_(nodes),
      counters_(counters),
      // One rank can have the file's lock to itself, and `pwrite` is the faster for that one.
      may_map_(rules.may_map && !comm.is_root()),
      space_(nodes.nodes(), rules.stripe_bytes, used_bytes, rules.objects),
      local_(path, nodes.node_of(comm.rank()) != 0, rules.will_be_synced, rules.will_be_sealed),
      forwarder_(
          nodes.nodes() > 1 || nodes.most_ranks_on_a_node() > rules.writers_per_node
              ? std::make_unique<Forwarder>(comm, nodes, space_, rules.writers_per_node, local_)
              : nullptr),
      output_(local_, forwarder_.get()) {}

void SharedFile::share_space() {
    const std::string news = comm_.from_root([&] {
        Packer out;
        space_.pack_changes(out);
        return out.take();
    });
    comm_.together([&] {
        Unpacker in(news);
        space_.apply_changes(in);
    });
}

void SharedFile::expect(const Growth& growth) {
    sys::check_size_limit(local_.path(), growth.span.end);
    local_.allow_mapping(may_map_ && growth.is_allocated ? growth.span : ByteSpan());
}

std::vector<Grant> SharedFile::reserve(std::span<const Claim> claims, ChunkAllocator* allocator,
                                       const Outcome& outcome) {
    const Stopwatch stopwatch(counters_, comm_.is_root() ? Phase::metadata : Phase::wait);
    std::string news;
    // Rank by rank, so that the chunks that one rank writes lie side by side.
    const auto reply = [&](auto all, auto counts, std::span<Grant> grants) {
        std::size_t next = 0;
        for (int rank = 0; const std::uint64_t count : counts) {
            const std::size_t node = nodes_.node_of(rank++);
            for (const std::size_t end = next + count; next < end; ++next) {
                grants[next] = allocator->reserve(all[next], node);
            }
        }
        const Growth growth = allocator->ready_space();
        Packer out;
        out.number(growth.span.start).number(growth.span.end).flag(growth.is_allocated);
        space_.pack_changes(out);
        news = out.take();
    };
    std::vector<Grant> grants = comm::ask_root<Grant>(comm_, claims, outcome, reply);
    comm_.broadcast(news);
    comm_.together([&] {
        Unpacker in(news);
        expect({{in.number(), in.number()}, in.flag()});
        space_.apply_changes(in);
    });
    for (const Grant& grant : grants) {
        counters_.bytes_stored += grant.added_bytes;
    }
    return grants;
}

void SharedFile::store(ChunkBatch& batch, ChunkAllocator* allocator, Outcome& outcome) {
    const std::vector<Grant> grants = reserve(batch.claims_, allocator, outcome);
    const Stopwatch stopwatch(counters_, Phase::write);
    const bool defers = may_keep(batch.memory_.used());
    attempt(outcome, [&] {
        for (std::size_t index = 0; index < grants.size(); ++index) {
            const std::uint64_t address = grants[index].address;
            const std::span<const std::byte> chunk = batch.chunks_[index];
            if (defers && output_.is_local({address, address + chunk.size()})) {
                deferred_.emplace_back(address, chunk);
            } else {
                output_.write(address, chunk);
            }
        }
        if (defers) {
            deferred_memory_.push_back(std::exchange(batch.memory_, {}));
        }
    });
    finish_writes(outcome);
    batch.memory_.reset();
    batch.claims_.clear();
    batch.chunks_.clear();
}

void SharedFile::finish_writes(Outcome& outcome) {
    attempt(outcome, [&] { output_.flush(); });
    if (forwarder_) {
        forwarder_->finish(outcome);
    }
}

void SharedFile::defer_writes(std::uint64_t spare_bytes) {
    allowance_.emplace(spare_bytes);
    if (forwarder_) {
        forwarder_->keep_within(*allowance_);
    }
}

void SharedFile::write_deferred() {
    for (const auto& [address, chunk] : deferred_) {
        output_.write(address, chunk);
    }
    output_.flush();
    if (forwarder_) {
        forwarder_->write_kept();
    }
}

void SharedFile::relay(bool sync, Outcome& outcome, const std::function<void()>& work) {
    local_.stop_recording();
    if (forwarder_) {
        forwarder_->stop_keeping();
    }
    is_relaying_ = true;
    attempt(outcome, work);
    is_relaying_ = false;
    finish_writes(outcome);
    attempt(outcome, [&] { local_.close(sync); });
}

void SharedFile::sync_between_nodes(const sys::File* extra) {
    if (nodes_.nodes() > 1) {
        comm_.together([&] {
            local_.close(true);
            if (extra != nullptr) {
                extra->sync();
            }
        });
    }
}

}  // namespace cistern::transport
