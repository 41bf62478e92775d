#include "write/transport/chunk_writer.hpp"

#include "base/fill.hpp"
#include "base/limits.hpp"
#include "base/message.hpp"

namespace cistern::transport {
namespace {

using layout::Task;
using plan::Update;

/// Of the chunks that one rank encodes in a batch, before their filters.
constexpr std::uint64_t chunk_batch_bytes = 16 * MiB;

/// This rank's cells, by batch. All ranks get as many batches, and put a cell in the same one.
std::vector<std::vector<Cell>> cut_into_batches(const plan::Round& round) {
    std::vector<std::vector<Cell>> batches;
    std::uint64_t bytes_before = 0;
    for (const Update& update : round.updates) {
        if (!update.stores_whole_chunks() || !update.has_blocks) {
            continue;
        }
        const std::uint64_t chunk_bytes =
            std::min(update.bytes_of(update.storage.chunk), chunk_batch_bytes);
        const auto batch_at = [&](std::uint64_t position) {
            return (bytes_before + position * chunk_bytes) / chunk_batch_bytes;
        };
        batches.resize(batch_at(update.route->most_cells - 1) + 1);
        for (const Task& task : update.tasks()) {
            batches[batch_at(task.position)].push_back({&update, &task});
        }
        bytes_before += update.route->most_cells * chunk_bytes;
    }
    return batches;
}

/// A growing dataset's last chunk is written again and again. Left uncompressed until it is full,
/// it keeps its size and its place, and the file does not fill up with its old versions.
bool is_still_filling(const Update& update, const Task& task) {
    return update.storage.resizable &&
           task.origin[0] + update.storage.chunk[0] > update.storage.shape[0];
}

/// The chunk in the caller's memory, if one piece is all of it and needs no packing.
std::optional<std::span<const std::byte>> chunk_in_place(const Cell& cell, const Box& frame) {
    const layout::Piece& piece = cell.task->pieces.front();
    return piece.box == frame ? cell.update->source_of(piece).run(frame) : std::nullopt;
}

}  // namespace

std::span<std::byte> ChunkWriter::start_chunk(const Cell& cell, const codec::ChunkLocation* old) {
    const auto& [update, task] = cell;
    const std::span<std::byte> chunk = chunk_.get(update->bytes_of(update->storage.chunk));
    if (old != nullptr) {
        const std::span<std::byte> stored = old_chunk_.get(old->size);
        file_.local().read(old->address, stored);
        decoder_->decode(update->storage.pipeline, {stored, old->skipped}, chunk);
    } else if (!task->covered || task->bounds.shape != update->storage.chunk) {
        repeat_fill(update->storage.fill, chunk);
    }
    return chunk;
}

void ChunkWriter::encode(const plan::Round& round, const Cell& cell,
                         const codec::ChunkLocation* old, Exchange& exchange, Outcome& outcome) {
    const Update& update = *cell.update;
    const bool had_failed = outcome.has_value();
    Box frame;
    std::optional<std::span<const std::byte>> chunk;
    std::span<std::byte> room;
    attempt(outcome, [&] {
        frame = {cell.task->origin, update.storage.chunk};
        chunk = chunk_in_place(cell, frame);
        room = chunk ? room : start_chunk(cell, old);
    });
    if (chunk) {
        exchange.pass(outcome);
    } else {
        exchange.collect(cell, frame, room.data(), outcome);
    }
    attempt(outcome, [&] {
        const Pipeline& pipeline = update.storage.pipeline;
        const codec::Encoded encoded = old != nullptr && is_still_filling(update, *cell.task)
                                           ? encoder_->store(pipeline, chunk.value_or(room))
                                           : encoder_->encode(pipeline, chunk.value_or(room));
        batch_.add(static_cast<std::size_t>(&update - round.updates.data()), cell.task->cell,
                   encoded.skipped, encoded.bytes);
    });
    if (outcome && !had_failed) {
        outcome = outcome->in("dataset " + quote(update.name));
    }
}

void ChunkWriter::write(const plan::Round& round, const OldChunks& old_chunks,
                        ChunkAllocator* allocator, Outcome& outcome) {
    const comm::Communicator& comm = file_.comm();
    std::vector<std::vector<Cell>> batches;
    attempt(outcome, [&] {
        batches = cut_into_batches(round);
        if (!encoder_ || !decoder_) {
            encoder_.emplace();
            decoder_.emplace();
        }
    });
    comm.agree(outcome);
    for (const std::vector<Cell>& cells : batches) {
        {
            const Stopwatch stopwatch(file_.counters(), Phase::compress);
            std::optional<Exchange> exchange;
            attempt(outcome, [&] { exchange.emplace(comm, cells, buffers_); });
            comm.agree(outcome);
            for (const Cell& cell : cells) {
                if (exchange->owns(*cell.task)) {
                    const auto old = old_chunks.find({cell.update, cell.task->cell});
                    encode(round, cell, old != old_chunks.end() ? &old->second : nullptr, *exchange,
                           outcome);
                }
            }
            exchange->finish(outcome);
        }
        file_.store(batch_, allocator, outcome);
    }
}

}  // namespace cistern::transport
