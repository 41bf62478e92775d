#include "write/transport/plain_writer.hpp"

#include "base/limits.hpp"

#include <cstring>

namespace cistern::transport {
namespace {

using layout::Task;
using plan::Update;

/// Assembled cells are written once there are this many bytes of them.
constexpr std::size_t batch_bytes = 512 * KiB;

/// The array in which a cell is assembled. At the dataset's edge it takes in the chunk's overhang,
/// so that it is one run in the file and not one for each row.
Box frame_of(const Update& update, const Task& task) {
    if (task.assembled && update.is_chunked() && task.covered) {
        Box frame{task.origin, update.storage.chunk};
        frame.shape[0] = task.bounds.shape[0];
        if (update.bytes_of(frame.shape) <=
            std::max(2 * update.bytes_of(task.bounds.shape), 4 * MiB)) {
            return frame;
        }
    }
    return task.bounds;
}

StoredArray array_at(std::uint64_t address, const Update& update, const Task& task) {
    const Shape& shape = update.storage.shape;
    return {address, update.is_chunked() ? Box{task.origin, update.storage.chunk}
                                         : Box{Shape::filled(shape.size(), 0), shape}};
}

}  // namespace

void PlainWriter::prepare(const plan::Round& round) {
    cells_.clear();
    dataset_ = nullptr;
    first_addresses_.assign(1, 0);
    std::size_t written = 0;
    for (const Update& update : round.updates) {
        if (!update.stores_whole_chunks()) {
            for (const Task& task : update.tasks()) {
                cells_.push_back({&update, &task});
                written += writes(task, file_.comm().rank()) ? 1U : 0U;
            }
        }
        first_addresses_.push_back(written);
    }
    addresses_.resize(written);
    exchange_.emplace(file_.comm(), cells_, buffers_, file_.forwarder());
}

const std::byte* PlainWriter::assemble(const Cell& cell, Arena& memory, Outcome& outcome) {
    Box frame;
    std::span<std::byte> bytes;
    attempt(outcome, [&] {
        frame = frame_of(*cell.update, *cell.task);
        bytes = memory.take(cell.update->bytes_of(frame.shape));
        if (frame != cell.task->bounds) {
            std::memset(bytes.data(), 0, bytes.size());
        }
    });
    exchange_->collect(cell, frame, bytes.data(), outcome);
    return bytes.data();
}

void PlainWriter::write(Outcome& outcome) {
    const Stopwatch stopwatch(file_.counters(), Phase::write);
    auto address = addresses_.begin();
    for (const Cell& cell : cells_) {
        if (!writes(*cell.task, file_.comm().rank())) {
            exchange_->pump(outcome);
            continue;
        }
        Ready ready{cell, *address++, nullptr};
        bool defers = false;
        attempt(outcome, [&] { defers = may_defer(ready); });
        if (cell.task->assembled) {
            ready.assembled = assemble(cell, defers ? kept_ : assembled_, outcome);
        } else {
            exchange_->pump(outcome);
        }
        attempt(outcome, [&] { defers ? deferred_.push_back(ready) : write_in_batches(ready); });
    }
    for (bool has_written = true; has_written;) {
        exchange_->pump(outcome);
        has_written = false;
        attempt(outcome, [&] { has_written = pieces_.write_waiting(); });
    }
    attempt(outcome, [&] { file_.output().flush(); });
    exchange_->finish(outcome);
    file_.finish_writes(outcome);
    assembled_.reset();
}

bool PlainWriter::may_defer(const Ready& ready) {
    if (!file_.defers_writes()) {
        return false;
    }
    const auto& [update, task] = ready.cell;
    const Box frame = frame_of(*update, *task);
    const ByteSpan span =
        array_at(ready.address, *update, *task).span_of(frame, update->type.size());
    return file_.output().is_local(span) &&
           file_.may_keep(task->assembled ? update->bytes_of(frame.shape) : 0);
}

void PlainWriter::write_in_batches(const Ready& ready) {
    write(ready);
    if (assembled_.used() >= batch_bytes) {
        file_.output().flush();
        assembled_.reset();
    }
}

void PlainWriter::write(const Ready& ready) {
    const auto& [update, task] = ready.cell;
    const StoredArray array = array_at(ready.address, *update, *task);
    if (ready.assembled == nullptr) {
        if (std::exchange(dataset_, update) != update) {
            pieces_.begin_dataset();
        }
        for (const layout::Piece& piece : task->pieces) {
            pieces_.write(array, update->source_of(piece), piece.box);
        }
        return;
    }
    const Box frame = frame_of(*update, *task);
    const ByteSpan span = array.span_of(frame, update->type.size());
    if (const std::uint64_t bytes = update->bytes_of(frame.shape); span.end - span.start == bytes) {
        file_.output().write(span.start, {ready.assembled, bytes});
        return;
    }
    file_.output().write(array, plan::SourceBlock::packed(update->type, ready.assembled, frame),
                         frame);
}

void PlainWriter::write_deferred() {
    for (const Ready& ready : deferred_) {
        write(ready);
    }
    while (pieces_.write_waiting()) {
    }
    file_.output().flush();
}

}  // namespace cistern::transport
