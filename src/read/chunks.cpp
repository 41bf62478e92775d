#include "read/chunks.hpp"

#include "base/codec/pipeline.hpp"
#include "base/failure.hpp"
#include "base/layout/chunk_grid.hpp"
#include "base/limits.hpp"
#include "base/message.hpp"
#include "base/sys/fetch.hpp"
#include "base/threads.hpp"
#include "read/extent.hpp"
#include "read/fallback.hpp"
#include "read/rows.hpp"

namespace cistern::reader {
namespace {

using codec::ChunkLocation;
using layout::View;

/// A larger chunk, and the memory for it, is not kept from one read to the next.
constexpr std::uint64_t kept_bytes = 4 * MiB;
/// Nor is a larger one without filters, which would not stay in the processor's cache.
constexpr std::uint64_t kept_plain_bytes = 512 * KiB;
/// How many chunks are looked up at a time.
constexpr std::uint64_t batch_chunks = 4096;

/// A read of few chunks keeps all those that it needs only in part, as the next row or plane is
/// likely to lie in the same ones. Any other read keeps its last.
constexpr std::uint64_t most_kept_chunks = 32;
constexpr std::uint64_t most_kept_bytes = 8 * MiB;

struct KeptChunk {
    Scratch bytes;
    /// Its file's serial, its dataset's address, and its own.
    std::array<std::uint64_t, 3> key{};
};

/// What one thread needs to decode chunks.
struct Workspace {
    codec::Decoder decoder;
    Scratch stored;
    std::array<KeptChunk, most_kept_chunks> chunks;
};

thread_local Workspace kept_workspace;

/// How many neighbouring chunks a thread takes at once. Threads that come to the same huge page of
/// a new array would each clear one, which costs as much as decoding. Yet each needs several runs,
/// so that all finish together.
std::uint64_t chunks_in_a_run(std::uint64_t chunks, std::uint64_t chunk_bytes,
                              std::size_t threads) {
    constexpr std::uint64_t run_bytes = 8 * MiB;
    constexpr std::uint64_t least_runs_each = 8;
    return std::max<std::uint64_t>(
        std::min(run_bytes / chunk_bytes, chunks / (least_runs_each * threads)), 1);
}

class ChunkReader {
public:
    ChunkReader(const Dataset& dataset, const Target& target, const seal::CheckedFile& file)
        : dataset_(dataset),
          target_(target),
          file_(file),
          zero_check_(dataset.check_record()),
          has_own_filters_(codec::is_supported(dataset.pipeline())),
          chunk_(View::dense(dataset.layout<decode::Chunked>()->shape, dataset.element_bytes())),
          chunk_bytes_(dataset.layout<decode::Chunked>()->bytes) {}

    /// A *cell* is a place for a chunk on the dataset's grid.
    void read() {
        const Box& box = target_.box();
        Box cells = box;
        for (std::size_t axis = 0; axis < box.shape.size(); ++axis) {
            const std::uint64_t last =
                (box.offset[axis] + box.shape[axis] - 1) / chunk_.shape[axis];
            cells.offset[axis] /= chunk_.shape[axis];
            cells.shape[axis] = last - cells.offset[axis] + 1;
        }
        for_each_slab(cells, layout::slab_shape(cells.shape, batch_chunks),
                      [&](const Box& batch) { read_batch(batch); });
    }

private:
    void read_batch(const Box& cells) {
        Box origins = cells;
        for (std::size_t axis = 0; axis < cells.shape.size(); ++axis) {
            origins.offset[axis] *= chunk_.shape[axis];
            origins.shape[axis] = (cells.shape[axis] - 1) * chunk_.shape[axis] + 1;
        }
        std::vector<std::optional<ChunkLocation>> chunks(cells.shape.elements());
        std::uint64_t work_bytes = 0;
        dataset_.chunks().for_each(origins, [&](const Shape& origin, const ChunkLocation& chunk) {
            std::uint64_t number = 0;
            for (std::size_t axis = 0; axis < origin.size(); ++axis) {
                number = number * cells.shape[axis] + origin[axis] / chunk_.shape[axis] -
                         cells.offset[axis];
            }
            chunks[number] = chunk;
            // Copying is so much faster than decoding that it needs more bytes to pay for a thread.
            work_bytes += std::min<std::uint64_t>(chunk_bytes_, limits::chunk_bytes) /
                          (is_plain(chunk) ? 16 : 1);
        });
        if (fill_value_.empty() &&
            std::ranges::count(chunks, false, &std::optional<ChunkLocation>::has_value) > 0) {
            fill_value_ = dataset_.fill_value();
        }
        // Each thread needs memory for a few chunks.
        const std::size_t most =
            std::clamp<std::uint64_t>(limits::chunk_bytes / chunk_bytes_, 1, chunks.size());
        const std::size_t threads =
            has_own_filters_ && most > 1
                ? std::min(most, dataset_.file().set().threads_for(work_bytes))
                : 1;
        if (chunk_bytes_ > kept_bytes && passing_.size() < threads) {
            passing_ = std::vector<Workspace>(threads);
        }
        const std::uint64_t run = chunks_in_a_run(chunks.size(), chunk_bytes_, threads);
        const std::uint64_t runs = (chunks.size() + run - 1) / run;
        parallel_for(runs, threads, [&](std::size_t index, std::size_t slot) {
            Workspace& workspace = passing_.empty() ? kept_workspace : passing_[slot];
            const std::uint64_t end = std::min<std::uint64_t>((index + 1) * run, chunks.size());
            for (std::uint64_t number = index * run; number < end; ++number) {
                read_cell(cells, number, chunks[number], workspace);
            }
        });
    }

    /// Delivers what the target needs of the cell with this `number` in C order.
    void read_cell(const Box& cells, std::uint64_t number,
                   const std::optional<ChunkLocation>& chunk, Workspace& workspace) {
        const Box& box = target_.box();
        Shape origin = cells.offset;
        Box part = box;
        const std::uint64_t count = cells.shape.elements();
        const bool are_few = count <= most_kept_chunks && chunk_bytes_ <= most_kept_bytes / count;
        const std::uint64_t place = are_few ? number : 0;
        for (std::size_t axis = origin.size(); axis-- > 0; number /= cells.shape[axis]) {
            origin[axis] = (origin[axis] + number % cells.shape[axis]) * chunk_.shape[axis];
            part.offset[axis] = std::max(origin[axis], box.offset[axis]);
            part.shape[axis] = std::min(chunk_.shape[axis] - (part.offset[axis] - origin[axis]),
                                        box.offset[axis] + box.shape[axis] - part.offset[axis]);
        }
        KeptChunk& kept = workspace.chunks[part.shape == chunk_.shape ? 0 : place];
        try {
            if (!chunk) {
                target_.fill(part, fill_value_);
            } else if (is_plain(*chunk)) {
                read_plain(*chunk, part, origin, workspace);
            } else {
                read_encoded(*chunk, part, origin, workspace, kept);
            }
        } catch (const FormatError&) {
            Failure::current().in(concat("the chunk at ", origin)).raise();
        }
    }

    [[nodiscard]] bool is_plain(const ChunkLocation& chunk) const {
        const std::uint64_t all = (std::uint64_t{1} << dataset_.pipeline().size()) - 1;
        return (chunk.skipped & all) == all && !zero_check_;
    }

    void read_plain(const ChunkLocation& chunk, const Box& part, const Shape& origin,
                    Workspace& workspace) const {
        if (chunk.size != chunk_bytes_) {
            throw FormatError(concat("expected ", chunk_bytes_, " bytes, found ", chunk.size));
        }
        View stored = chunk_.part(part, origin);
        // Short rows that are spread over most of the chunk: the next read may want the others.
        if (chunk_bytes_ <= kept_plain_bytes && part.shape != chunk_.shape &&
            stored.run_bytes() < long_run_bytes && 2 * stored.span_bytes() > chunk_bytes_) {
            KeptChunk& kept = workspace.chunks[0];
            const auto bytes = sys::room_for(kept.bytes, chunk.address, chunk_bytes_);
            keep(chunk, kept, [&] { file_.read(chunk.address, bytes); });
            target_.put(part, bytes.data(), stored);
            return;
        }
        stored.start_bytes += chunk.address;
        read_extent(file_, stored, part, target_, workspace.stored);
    }

    void read_encoded(const ChunkLocation& chunk, const Box& part, const Shape& origin,
                      Workspace& workspace, KeptChunk& kept) {
        check_sizes(chunk);
        const std::optional<View> place = target_.verbatim(part);
        if (place && part.shape == chunk_.shape && place->is_dense()) {
            decode_into(chunk, {layout::at(target_.base(), place->start_bytes), chunk_bytes_},
                        workspace);
            return;
        }
        const std::span<std::byte> bytes = kept.bytes.get(chunk_bytes_);
        keep(chunk, kept, [&] { decode_into(chunk, bytes, workspace); });
        target_.put(part, bytes.data(), chunk_.part(part, origin));
    }

    /// Has `load` fill `kept`, unless that is this chunk already.
    template <class Load>
    void keep(const ChunkLocation& chunk, KeptChunk& kept, const Load& load) const {
        const std::array key{dataset_.file().disk().serial(), dataset_.object().address(),
                             chunk.address};
        if (kept.key != key) {
            kept.key = {};
            load();
            kept.key = key;
        }
    }

    /// Bounds the memory that a damaged file can claim.
    void check_sizes(const ChunkLocation& chunk) const {
        if (chunk_bytes_ > limits::chunk_bytes) {
            throw UnsupportedError(concat("expected a filtered chunk of at most ",
                                          limits::chunk_bytes, " bytes, found ", chunk_bytes_));
        }
        if (chunk.size > 8 * chunk_bytes_ + 64 * KiB) {
            throw FormatError(
                concat("it claims to store ", chunk_bytes_, " bytes in ", chunk.size));
        }
    }

    void decode_into(const ChunkLocation& chunk, std::span<std::byte> bytes, Workspace& workspace) {
        const std::span<std::byte> stored =
            sys::room_for(workspace.stored, chunk.address, chunk.size);
        file_.read(chunk.address, stored);
        if (zero_check_) {
            zero_check_->check(chunk, stored);
        }
        if (has_own_filters_) {
            workspace.decoder.decode(dataset_.pipeline(), {stored, chunk.skipped}, bytes);
            return;
        }
        // A chunk that has skipped the foreign filters needs no libhdf5.
        const std::vector<FilterInfo> filters = dataset_.filters();
        std::vector<FilterInfo> applied;
        Pipeline pipeline;
        for (std::size_t index = 0; index < filters.size(); ++index) {
            if ((chunk.skipped >> index & 1U) == 0) {
                applied.push_back(filters[index]);
                pipeline.push_back(dataset_.pipeline()[index]);
            }
        }
        if (codec::is_supported(pipeline)) {
            workspace.decoder.decode(pipeline, {stored}, bytes);
            return;
        }
        if (!fallback_ || fallback_mask_ != chunk.skipped) {
            fallback_ = make_fallback(applied, chunk_bytes_);
            fallback_mask_ = chunk.skipped;
        }
        fallback_(stored, bytes);
    }

    const Dataset& dataset_;
    const Target& target_;
    const seal::CheckedFile& file_;
    std::optional<codec::ZeroCheck> zero_check_;
    bool has_own_filters_;  ///< Otherwise one thread does all.
    View chunk_;
    std::uint64_t chunk_bytes_;
    std::vector<std::byte> fill_value_;
    std::vector<Workspace> passing_;  ///< For each thread, if chunks are too large to keep.
    Fallback fallback_;
    std::uint32_t fallback_mask_ = 0;
};

}  // namespace

void read_chunks(const Dataset& dataset, const Target& target) {
    dataset.file().disk().read_with(
        [&](const seal::CheckedFile& file) { ChunkReader(dataset, target, file).read(); });
}

}  // namespace cistern::reader
