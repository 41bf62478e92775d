#include "write/transport/chunk_writer.hpp"

#include "base/fill.hpp"
#include "base/limits.hpp"
#include "base/message.hpp"
#include "base/threads.hpp"

namespace cistern::transport {
namespace {

using layout::Task;
using plan::Update;

/// Of the chunks that one rank encodes in a batch, before their filters.
constexpr std::uint64_t chunk_batch_bytes = 16 * MiB;
/// Less is encoded by the time that a thread has woken.
constexpr std::uint64_t least_thread_bytes = 128 * KiB;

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

Box frame_of(const Cell& cell) { return {cell.task->origin, cell.update->storage.chunk}; }

std::size_t chunk_bytes_of(const Cell& cell) {
    return cell.update->bytes_of(cell.update->storage.chunk);
}

Failure in_dataset(const Failure& failure, const Cell& cell) {
    return failure.in("dataset " + quote(cell.update->name));
}

}  // namespace

void ChunkWriter::find_jobs(std::span<const Cell> cells, const OldChunks& old_chunks,
                            const Exchange& exchange) {
    const auto is_foreign = [&](const layout::Piece& piece) {
        return piece.rank != file_.comm().rank();
    };
    jobs_.clear();
    gathered_.reset();
    std::uint64_t bytes = 0;
    for (const Cell& cell : cells) {
        if (exchange.owns(*cell.task)) {
            const auto found = old_chunks.find({cell.update, cell.task->cell});
            const auto* const old = found != old_chunks.end() ? &found->second : nullptr;
            jobs_.push_back(
                {cell, old, old != nullptr || std::ranges::any_of(cell.task->pieces, is_foreign)});
            bytes += chunk_bytes_of(cell);
        }
    }
    busy_threads_ = std::clamp<std::size_t>(bytes / least_thread_bytes, 1, threads_);
    while (workspaces_.size() < std::min(busy_threads_, jobs_.size())) {
        workspaces_.emplace_back();
    }
}

void ChunkWriter::start_chunk(const Job& job, std::span<std::byte> chunk) {
    const auto& [update, task] = job.cell;
    if (job.old != nullptr) {
        const std::span<std::byte> stored = old_chunk_.get(job.old->size);
        file_.local().read(job.old->address, stored);
        (decoder_ ? *decoder_ : decoder_.emplace())
            .decode(update->storage.pipeline, {stored, job.old->skipped}, chunk);
    } else if (!task->covered || task->bounds.shape != update->storage.chunk) {
        repeat_fill(update->storage.fill, chunk);
    }
}

void ChunkWriter::gather(Exchange& exchange, Outcome& outcome) {
    for (Job& job : jobs_) {
        if (!job.must_be_gathered) {
            exchange.pass(outcome);
            continue;
        }
        const bool had_failed = outcome.has_value();
        Box frame;
        attempt(outcome, [&] {
            frame = frame_of(job.cell);
            job.gathered = gathered_.take(chunk_bytes_of(job.cell));
            start_chunk(job, job.gathered);
        });
        exchange.collect(job.cell, frame, job.gathered.data(), outcome);
        if (outcome && !had_failed) {
            outcome = in_dataset(*outcome, job.cell);
        }
    }
    exchange.finish(outcome);
}

std::span<const std::byte> ChunkWriter::values_of(const Job& job, Scratch& room) {
    if (job.must_be_gathered) {
        return job.gathered;
    }
    const auto& [update, task] = job.cell;
    const Box frame = frame_of(job.cell);
    if (const layout::Piece& first = task->pieces.front(); first.box == frame) {
        if (const auto in_place = update->source_of(first).run(frame)) {
            return *in_place;
        }
    }
    const std::span<std::byte> chunk = room.get(chunk_bytes_of(job.cell));
    start_chunk(job, chunk);
    const layout::View view = layout::View::dense(frame.shape, update->type.size());
    for (const layout::Piece& piece : task->pieces) {
        update->source_of(piece).copy(piece.box, chunk.data(), view.part(piece.box, frame.offset));
    }
    return chunk;
}

codec::Encoded ChunkWriter::encode(const Job& job, Workspace& workspace) {
    const auto& [update, task] = job.cell;
    const std::span<const std::byte> values = values_of(job, workspace.chunk);
    return job.old != nullptr && is_still_filling(*update, *task)
               ? workspace.encoder.store(update->storage.pipeline, values)
               : workspace.encoder.encode(update->storage.pipeline, values);
}

void ChunkWriter::encode_jobs(const plan::Round& round, bool are_gathered, ChunkBatch& batch,
                              const std::function<void()>& own_work) {
    const auto encode_job = [&](std::size_t place, std::size_t slot) {
        Job& job = jobs_[place];
        if (job.must_be_gathered == are_gathered) {
            attempt(job.outcome, [&] {
                const codec::Encoded encoded = encode(job, workspaces_[slot]);
                batch.set(place, static_cast<std::size_t>(job.cell.update - round.updates.data()),
                          job.cell.task->cell, encoded.skipped, encoded.bytes);
            });
        }
    };
    parallel_for(jobs_.size(), busy_threads_, std::cref(encode_job), own_work);
}

void ChunkWriter::write(const plan::Round& round, const OldChunks& old_chunks,
                        ChunkAllocator* allocator, Outcome& outcome) {
    const comm::Communicator& comm = file_.comm();
    std::vector<std::vector<Cell>> batches;
    attempt(outcome, [&] { batches = cut_into_batches(round); });
    comm.agree(outcome);

    ChunkBatch* waiting = nullptr;
    const auto store_waiting = [&] {
        if (waiting != nullptr) {
            file_.store(*std::exchange(waiting, nullptr), allocator, outcome);
        }
    };
    for (const std::vector<Cell>& cells : batches) {
        ChunkBatch& batch = batches_[waiting == batches_.data() ? 1 : 0];
        std::optional<Exchange> exchange;
        attempt(outcome, [&] {
            find_jobs(cells, old_chunks, exchange.emplace(comm, cells, buffers_));
            batch.start(jobs_.size());
        });
        comm.agree(outcome);

        std::optional<Stopwatch> stopwatch;
        const auto communicate = [&] {
            store_waiting();
            stopwatch.emplace(file_.counters(), Phase::compress);
            gather(*exchange, outcome);
        };
        // Nothing may allocate on the way there, since the other ranks are waiting.
        encode_jobs(round, false, batch, std::cref(communicate));
        if (!outcome && gathered_.used() > 0) {
            encode_jobs(round, true, batch, [] {});
        }
        for (const Job& job : jobs_) {
            if (job.outcome && !outcome) {
                outcome = in_dataset(*job.outcome, job.cell);
            }
        }
        waiting = &batch;
    }
    store_waiting();
}

}  // namespace cistern::transport
