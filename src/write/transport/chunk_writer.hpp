/// \file
/// Writing a round's filtered chunks, whose sizes are known only once they are encoded.
#pragma once

#include "base/codec/chunk_record.hpp"
#include "base/codec/pipeline.hpp"
#include "write/transport/exchange.hpp"
#include "write/transport/shared_file.hpp"

#include <array>
#include <deque>
#include <functional>
#include <map>

namespace cistern::transport {

/// Where the earlier versions of the chunks lie that a round fills only in part.
using OldChunks = std::map<std::pair<const plan::Update*, std::uint64_t>, codec::ChunkLocation>;

/// One rank's part. The chunks go in batches: all ranks assemble and encode one, rank 0 gives out
/// the addresses, and all write. So the memory needed does not grow with the data.
///
/// The pool's threads begin with a batch's chunks that need nothing but the caller's memory.
/// Meanwhile this thread, which alone calls MPI and touches the file, writes the batch before and
/// gathers the other chunks. The file is the same for any number of threads.
class ChunkWriter {
public:
    ChunkWriter(SharedFile& file, ExchangeBuffers& buffers, std::size_t threads)
        : file_(file), buffers_(buffers), threads_(threads) {}

    /// Collective. `allocator` is null but on rank 0. Throws on all ranks what `outcome` holds on
    /// any, or else keeps a failure of the last batch there.
    void write(const plan::Round& round, const OldChunks& old_chunks, ChunkAllocator* allocator,
               Outcome& outcome);

private:
    /// A chunk that this rank owns.
    struct Job {
        Cell cell;
        const codec::ChunkLocation* old;
        bool must_be_gathered;  ///< It has an old version, or a piece of another rank.
        std::span<std::byte> gathered = {};
        Outcome outcome = {};  ///< Of encoding it.
    };
    /// What one thread needs.
    struct Workspace {
        codec::Encoder encoder;
        Scratch chunk;
    };

    void find_jobs(std::span<const Cell> cells, const OldChunks& old_chunks,
                   const Exchange& exchange);
    void gather(Exchange& exchange, Outcome& outcome);
    /// Gives a chunk what it holds before this round's pieces arrive.
    void start_chunk(const Job& job, std::span<std::byte> chunk);
    [[nodiscard]] std::span<const std::byte> values_of(const Job& job, Scratch& room);
    [[nodiscard]] codec::Encoded encode(const Job& job, Workspace& workspace);
    /// Encodes the jobs of one kind, after `own_work` as in `parallel_for`.
    void encode_jobs(const plan::Round& round, bool are_gathered, ChunkBatch& batch,
                     const std::function<void()>& own_work);

    SharedFile& file_;
    ExchangeBuffers& buffers_;
    std::size_t threads_;
    std::vector<Job> jobs_;         ///< Of one batch.
    std::size_t busy_threads_ = 1;  ///< As many as those are worth.
    std::deque<Workspace> workspaces_;
    std::optional<codec::Decoder> decoder_;
    Scratch old_chunk_;
    Arena gathered_;
    std::array<ChunkBatch, 2> batches_;  ///< Threads fill one while the other is being stored.
};

}  // namespace cistern::transport
