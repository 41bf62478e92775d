#include "write/transport/exchange.hpp"

#include "base/limits.hpp"
#include "write/transport/forwarder.hpp"

#include <limits>
#include <queue>

namespace cistern::transport {
namespace {

using comm::check;
using layout::View;

constexpr int exchange_tag = 1;
constexpr std::size_t window_bytes = 12 * MiB;
constexpr std::size_t window_messages = 8;

/// Whether a message can take one more cell. It is limited by the size of its cells, not of its
/// pieces: that also bounds what an owner holds from all of its senders together. That
/// little stays in the cache until it is copied, and needs few fresh pages.
bool has_room_for(std::size_t cell_bytes, std::size_t cell_bytes_so_far) {
    return cell_bytes_so_far + cell_bytes <= 512 * KiB;
}

}  // namespace

Exchange::Exchange(const comm::Communicator& comm, std::span<const Cell> cells,
                   ExchangeBuffers& buffers, Forwarder* forwarder)
    : comm_(comm), buffers_(buffers), forwarder_(forwarder) {
    plan_outgoing(cells);
    plan_incoming(cells);
    assign_receiving_buffers();
}

void Exchange::plan_outgoing(std::span<const Cell> cells) {
    std::unordered_map<int, std::size_t> last_for;
    std::size_t owned = 0;
    std::size_t largest = 1;
    for (const auto& [update, task] : cells) {
        owned += owns(*task) ? 1U : 0U;
        if (!task->assembled || owns(*task)) {
            continue;
        }
        const std::size_t cell_bytes = update->bytes_of(task->bounds.shape);
        const auto [last, is_first] = last_for.try_emplace(task->owner);
        if (is_first || !has_room_for(cell_bytes, outgoing_[last->second].cell_bytes)) {
            last->second = outgoing_.size();
            outgoing_.push_back({task->owner, owned});
        }
        Outgoing& message = outgoing_[last->second];
        message.cells.push_back({update, task});
        message.cell_bytes += cell_bytes;
        for (const layout::Piece& piece : task->pieces) {
            message.bytes += update->bytes_of(piece.box.shape);
        }
        largest = std::max(largest, message.bytes);
    }
    window_ = std::clamp<std::size_t>(window_bytes / largest, 1, window_messages);
    buffers_.sending.resize(window_messages);
    for (std::size_t index = 0; index < outgoing_.size(); ++index) {
        static_cast<void>(buffers_.sending[index % window_].get(outgoing_[index].bytes));
    }
}

/// An owner has all pieces of its cells, so it can tell how each sender packs them.
void Exchange::plan_incoming(std::span<const Cell> cells) {
    std::unordered_map<int, std::size_t> last_from;
    std::size_t pieces = 0;
    for (const auto& [update, task] : cells) {
        if (!owns(*task)) {
            continue;
        }
        const std::size_t cell_bytes = update->bytes_of(task->bounds.shape);
        int sender = comm_.rank();
        for (const layout::Piece& piece : task->pieces) {
            if (piece.rank == comm_.rank()) {
                continue;
            }
            const auto [last, is_first] = last_from.try_emplace(piece.rank);
            if (std::exchange(sender, piece.rank) != piece.rank) {
                if (is_first || !has_room_for(cell_bytes, incoming_[last->second].cell_bytes)) {
                    last->second = incoming_.size();
                    incoming_.push_back({pieces});
                    unread_.try_emplace(sender);
                }
                incoming_[last->second].cell_bytes += cell_bytes;
            }
            incoming_[last->second].bytes += update->bytes_of(piece.box.shape);
            incoming_[last->second].last_piece = pieces++;
        }
    }
}

/// A message takes the buffer of one whose last piece has been copied by then.
void Exchange::assign_receiving_buffers() {
    using Use = std::pair<std::size_t, std::size_t>;  // The last piece, and the buffer.
    std::priority_queue<Use, std::vector<Use>, std::greater<>> in_use;
    for (Incoming& message : incoming_) {
        message.buffer = in_use.size();
        if (!in_use.empty() && in_use.top().first < message.first_piece) {
            message.buffer = in_use.top().second;
            in_use.pop();
        }
        in_use.emplace(message.last_piece, message.buffer);
        buffers_.receiving.resize(std::max(buffers_.receiving.size(), in_use.size()));
        static_cast<void>(buffers_.receiving[message.buffer].get(message.bytes));
    }
    buffers_.receiving.resize(in_use.size());
}

void Exchange::wait(MPI_Request& request) {
    if (forwarder_ != nullptr) {
        forwarder_->wait(request);
    } else {
        check(MPI_Wait(&request, MPI_STATUS_IGNORE));
    }
}

void Exchange::send_next(Outcome& outcome) {
    Outgoing& message = outgoing_[sent_];
    std::byte* const start = buffers_.sending[sent_++ % window_].get(message.bytes).data();
    attempt(outcome, [&] {
        std::byte* next = start;
        for (const auto& [update, task] : message.cells) {
            for (const layout::Piece& piece : task->pieces) {
                update->source_of(piece).pack(piece.box, next);
                next += update->bytes_of(piece.box.shape);
            }
        }
    });
    // A synchronous send cannot pile up in the memory of an owner that is busy.
    check(MPI_Issend(start, static_cast<int>(message.bytes), MPI_BYTE, message.owner, exchange_tag,
                     comm_.handle(), &message.request));
}

void Exchange::pump(Outcome& outcome) {
    if (forwarder_ != nullptr) {
        forwarder_->poll();
    }
    for (int is_taken = 1; is_taken != 0 && taken_ < outgoing_.size();) {
        while (sent_ < outgoing_.size() && has_room()) {
            send_next(outcome);
        }
        check(MPI_Test(&outgoing_[taken_].request, &is_taken, MPI_STATUS_IGNORE));
        taken_ += is_taken != 0 ? 1U : 0U;
    }
}

void Exchange::send_through(std::size_t owned, Outcome& outcome) {
    while (sent_ < outgoing_.size() && outgoing_[sent_].owned_before <= owned) {
        if (!has_room()) {
            wait(outgoing_[taken_++].request);
        }
        send_next(outcome);
    }
}

const std::byte* Exchange::receive(int rank, std::size_t bytes) {
    std::span<const std::byte>& unread = unread_.at(rank);
    if (unread.empty()) {
        const Incoming& message = incoming_[received_++];
        const std::span<std::byte> buffer = buffers_.receiving[message.buffer].get(message.bytes);
        MPI_Request request = MPI_REQUEST_NULL;
        check(MPI_Irecv(buffer.data(), static_cast<int>(buffer.size()), MPI_BYTE, rank,
                        exchange_tag, comm_.handle(), &request));
        wait(request);
        unread = buffer;
    }
    return std::exchange(unread, unread.subspan(bytes)).data();
}

void Exchange::collect(const Cell& cell, const Box& frame, std::byte* bytes, Outcome& outcome) {
    send_through(collected_++, outcome);
    pump(outcome);
    const plan::Update& update = *cell.update;
    for (const layout::Piece& piece : cell.task->pieces) {
        const bool is_own = piece.rank == comm_.rank();
        const std::byte* const received =
            is_own ? nullptr : receive(piece.rank, update.bytes_of(piece.box.shape));
        attempt(outcome, [&] {
            const View place =
                View::dense(frame.shape, update.type.size()).part(piece.box, frame.offset);
            if (is_own) {
                update.source_of(piece).copy(piece.box, bytes, place);
            } else {
                layout::copy(received, View::dense(piece.box.shape, update.type.size()), bytes,
                             place);
            }
        });
    }
}

void Exchange::pass(Outcome& outcome) {
    ++collected_;
    pump(outcome);
}

void Exchange::finish(Outcome& outcome) {
    send_through(std::numeric_limits<std::size_t>::max(), outcome);
    while (taken_ < sent_) {
        wait(outgoing_[taken_++].request);
    }
}

}  // namespace cistern::transport
