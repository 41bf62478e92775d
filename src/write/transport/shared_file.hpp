/// \file
/// A file into which all ranks put raw data, at addresses that rank 0 gives out.
#pragma once

#include "write/transport/counters.hpp"
#include "write/transport/output.hpp"

#include <functional>
#include <mutex>

namespace cistern::transport {

/// A rank's need for space for one chunk.
struct Claim {
    std::uint32_t dataset = 0;  ///< Its number in the round.
    std::uint32_t skipped = 0;  ///< The filter mask.
    std::uint64_t cell = 0;
    std::uint64_t bytes = 0;
};

/// Rank 0's answer to a claim.
struct Grant {
    std::uint64_t address = 0;
    std::uint64_t added_bytes = 0;  ///< To the dataset's storage; modulo 2^64 if it has shrunk.
};

/// The part of the file that has been added since the last time.
struct Growth {
    ByteSpan span;
    bool is_allocated = false;  ///< On disk, so that writing to it cannot run out of space.

    /// Allocates a span on disk, unless it is too short for that to pay.
    [[nodiscard]] static Growth allocate(const sys::File& file, ByteSpan span);
    /// What that returns if it succeeds.
    [[nodiscard]] static Growth as_allocated(ByteSpan span) noexcept;
};

/// Gives out the addresses of chunks, on rank 0.
class ChunkAllocator {
public:
    ChunkAllocator() = default;
    ChunkAllocator(const ChunkAllocator&) = delete;
    ChunkAllocator& operator=(const ChunkAllocator&) = delete;
    virtual ~ChunkAllocator() = default;

    /// Enters a chunk that a rank on `node` will write. An unfiltered one holds zeros or what it
    /// held before, and several ranks may claim it.
    [[nodiscard]] virtual Grant reserve(const Claim& claim, std::size_t node) = 0;

    /// Makes all that has been reserved ready. Only then do the ranks write.
    [[nodiscard]] virtual Growth ready_space() = 0;
};

/// Encoded chunks that wait for their addresses.
class ChunkBatch {
public:
    /// Makes a place for each chunk. They are stored in that order, whichever is ready first.
    void start(std::size_t chunks);

    /// Keeps a copy of the bytes. Several threads may fill different places at once.
    void set(std::size_t place, std::size_t dataset, std::uint64_t cell, std::uint32_t skipped,
             std::span<const std::byte> bytes);

private:
    friend class SharedFile;

    std::mutex memory_mutex_;
    Arena memory_;
    std::vector<Claim> claims_;
    std::vector<std::span<const std::byte>> chunks_;
};

/// How the ranks may write to the file system.
struct WriteRules {
    std::uint64_t stripe_bytes = 1;
    std::uint64_t objects = 0;  ///< Over which the stripes are dealt; see `layout::FileSpace`.
    std::size_t writers_per_node = 8;  ///< More add to a file server's load, and not to the speed.
    bool may_map = false;  ///< All ranks share a node, whose file system overwrites in place.
    bool will_be_synced = false;
    std::size_t threads = 1;  ///< That may encode this rank's chunks, or hash a file.
    bool will_be_sealed = false;
};

class SharedFile {
public:
    /// Local. The first `used_bytes` of the file belong to rank 0's node.
    SharedFile(const comm::Communicator& comm, const layout::NodeMap& nodes,
               const std::filesystem::path& path, const WriteRules& rules, std::uint64_t used_bytes,
               Counters& counters);
    SharedFile(const SharedFile&) = delete;
    SharedFile& operator=(const SharedFile&) = delete;
    ~SharedFile() = default;

    [[nodiscard]] const comm::Communicator& comm() const noexcept { return comm_; }
    [[nodiscard]] const layout::NodeMap& nodes() const noexcept { return nodes_; }
    [[nodiscard]] Counters& counters() noexcept { return counters_; }
    [[nodiscard]] LocalFile& local() noexcept { return local_; }
    [[nodiscard]] Output& output() noexcept { return output_; }
    [[nodiscard]] Forwarder* forwarder() noexcept { return forwarder_.get(); }
    /// All ranks must take space alike. What rank 0 takes alone, `reserve` tells the others.
    [[nodiscard]] layout::FileSpace& space() noexcept { return space_; }

    /// Collective. Tells them without that.
    void share_space();

    /// Local. Prepares this rank for writing into what the file has grown by.
    void expect(const Growth& growth);

    /// Collective. The addresses of this rank's chunks; `allocator` is null but on rank 0.
    /// \throws on all ranks what `outcome` holds on any.
    [[nodiscard]] std::vector<Grant> reserve(std::span<const Claim> claims,
                                             ChunkAllocator* allocator, const Outcome& outcome);

    /// Collective. Reserves space for a batch, writes it and empties it. Throws as `reserve` does,
    /// but keeps a failure to write in `outcome`.
    void store(ChunkBatch& batch, ChunkAllocator* allocator, Outcome& outcome);

    /// Collective. Ends a stretch of writes: all that this rank has been given, or sent, is then
    /// in the file or deferred.
    void finish_writes(Outcome& outcome);

    /// Local. From now on, writing is left to `write_deferred`. Copies that must be kept for that
    /// may take `spare_bytes`: encoded chunks, assembled cells, and what other ranks forward.
    /// What does not fit is written at once.
    void defer_writes(std::uint64_t spare_bytes);
    [[nodiscard]] bool defers_writes() const noexcept { return allowance_.has_value(); }
    /// Whether a write that needs a copy of this size may be deferred. If so, the copy is counted.
    [[nodiscard]] bool may_keep(std::uint64_t bytes) noexcept {
        return allowance_ && allowance_->take(bytes);
    }
    /// Local, and free of MPI.
    void write_deferred();

    /// Collective, after all raw data has been written. What `work` gives to `output` reaches the
    /// file at once, and is not recorded for the seal. Then this rank's descriptor is closed.
    void relay(bool sync, Outcome& outcome, const std::function<void()>& work);
    [[nodiscard]] bool is_relaying() const noexcept { return is_relaying_; }

    /// Collective. Makes all that has been written visible on the other nodes. `extra` is another
    /// descriptor that this rank has written through, or null.
    void sync_between_nodes(const sys::File* extra);

private:
    const comm::Communicator& comm_;
    const layout::NodeMap& nodes_;
    Counters& counters_;
    bool may_map_;
    bool is_relaying_ = false;
    layout::FileSpace space_;
    LocalFile local_;
    std::unique_ptr<Forwarder> forwarder_;  ///< Null if every rank writes its own bytes.
    Output output_;

    std::optional<Allowance> allowance_;  ///< Set if writes are deferred.
    std::vector<Arena> deferred_memory_;
    std::vector<std::pair<std::uint64_t, std::span<const std::byte>>> deferred_;
};

}  // namespace cistern::transport
