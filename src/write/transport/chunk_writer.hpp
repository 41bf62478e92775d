/// \file
/// Writing a round's filtered chunks, whose sizes are known only once they are encoded.
#pragma once

#include "base/codec/chunk_record.hpp"
#include "base/codec/pipeline.hpp"
#include "write/transport/exchange.hpp"
#include "write/transport/shared_file.hpp"

#include <map>

namespace cistern::transport {

/// Where the earlier versions of the chunks lie that a round fills only in part.
using OldChunks = std::map<std::pair<const plan::Update*, std::uint64_t>, codec::ChunkLocation>;

/// One rank's part. The chunks go in batches: all ranks assemble and encode one, rank 0 gives out
/// the addresses, and all write. So the memory needed does not grow with the data.
class ChunkWriter {
public:
    ChunkWriter(SharedFile& file, ExchangeBuffers& buffers) : file_(file), buffers_(buffers) {}

    /// Collective. `allocator` is null but on rank 0. Throws on all ranks what `outcome` holds on
    /// any, or else keeps a failure of the last batch there.
    void write(const plan::Round& round, const OldChunks& old_chunks, ChunkAllocator* allocator,
               Outcome& outcome);

private:
    void encode(const plan::Round& round, const Cell& cell, const codec::ChunkLocation* old,
                Exchange& exchange, Outcome& outcome);
    /// What the chunk holds before this round's pieces arrive.
    [[nodiscard]] std::span<std::byte> start_chunk(const Cell& cell,
                                                   const codec::ChunkLocation* old);

    SharedFile& file_;
    ExchangeBuffers& buffers_;
    std::optional<codec::Encoder> encoder_;
    std::optional<codec::Decoder> decoder_;
    Scratch chunk_;
    Scratch old_chunk_;
    ChunkBatch batch_;
};

}  // namespace cistern::transport
