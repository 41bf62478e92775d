/// \file
/// Bringing the pieces of assembled cells to their owners, in bounded memory.
#pragma once

#include "base/scratch.hpp"
#include "write/comm/communicator.hpp"
#include "write/plan/round.hpp"

#include <unordered_map>

namespace cistern::transport {

class Forwarder;

/// One of this rank's tasks, and the dataset that it belongs to.
struct Cell {
    const plan::Update* update;
    const layout::Task* task;
};

/// Kept from one exchange to the next, since fresh memory costs more to touch than to fill.
struct ExchangeBuffers {
    std::vector<Scratch> sending;
    std::vector<Scratch> receiving;
};

/// All ranks go through their tasks in one order: by update, then by cell. A rank only ever waits
/// for a peer to reach an earlier task or the same one, so none waits in a circle.
///
/// A rank whose own work has failed must still go through all of it, as its peers are waiting. So
/// the constructor allocates all that the messages need, and the ranks must agree that it has
/// succeeded everywhere. After that, members keep a failure in `outcome` and carry on.
class Exchange {
public:
    /// Local. `cells` are in that order, and may leave out those that are not assembled. While
    /// this rank waits, it serves the `forwarder`, if there is one.
    Exchange(const comm::Communicator& comm, std::span<const Cell> cells, ExchangeBuffers& buffers,
             Forwarder* forwarder = nullptr);

    /// Whether this rank is the one that assembles the task's cell.
    [[nodiscard]] bool owns(const layout::Task& task) const noexcept {
        return task.assembled && task.owner == comm_.rank();
    }

    /// Sends as much as fits without waiting. Call it between pieces of other work.
    void pump(Outcome& outcome);

    /// Copies all pieces of the next cell that this rank `owns` into `frame`, an array in C order.
    /// After a failure it only takes them in, and `bytes` may be null.
    void collect(const Cell& cell, const Box& frame, std::byte* bytes, Outcome& outcome);

    /// Instead of `collect`, for a cell whose pieces are all this rank's own.
    void pass(Outcome& outcome);

    /// Sends the rest, and waits until it has been taken.
    void finish(Outcome& outcome);

private:
    /// A message has one rank's pieces of some cells that have one owner.
    struct Outgoing {
        int owner = 0;
        std::size_t owned_before = 0;  ///< The cells that this rank owns before the first one.
        std::size_t bytes = 0;
        std::size_t cell_bytes = 0;
        std::vector<Cell> cells = {};
        MPI_Request request = MPI_REQUEST_NULL;
    };
    struct Incoming {
        std::size_t first_piece = 0;  ///< Counting all pieces that this rank receives.
        std::size_t last_piece = 0;
        std::size_t bytes = 0;
        std::size_t cell_bytes = 0;
        std::size_t buffer = 0;
    };

    void plan_outgoing(std::span<const Cell> cells);
    void plan_incoming(std::span<const Cell> cells);
    void assign_receiving_buffers();

    [[nodiscard]] bool has_room() const noexcept { return sent_ - taken_ < window_; }
    void send_next(Outcome& outcome);
    void send_through(std::size_t owned, Outcome& outcome);
    void wait(MPI_Request& request);
    const std::byte* receive(int rank, std::size_t bytes);

    const comm::Communicator& comm_;
    ExchangeBuffers& buffers_;
    Forwarder* forwarder_;

    std::vector<Outgoing> outgoing_;
    std::size_t window_ = 1;  ///< How many messages may be on their way.
    std::size_t sent_ = 0;
    std::size_t taken_ = 0;

    std::vector<Incoming> incoming_;  ///< In the order in which they are needed.
    std::size_t received_ = 0;
    std::size_t collected_ = 0;
    std::unordered_map<int, std::span<const std::byte>> unread_;  ///< Of each sender's message.
};

}  // namespace cistern::transport
