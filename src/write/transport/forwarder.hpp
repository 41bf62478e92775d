/// \file
/// Sending bytes to the rank that may write them: a writer on the node that owns their stripe.
#pragma once

#include "base/limits.hpp"
#include "write/comm/communicator.hpp"
#include "write/layout/file_space.hpp"
#include "write/layout/node_map.hpp"
#include "write/transport/allowance.hpp"
#include "write/transport/arena.hpp"
#include "write/transport/local_file.hpp"

#include <array>

namespace cistern::transport {

/// A writer does not know what it will be sent. So whenever a rank waits, here or in an `Exchange`,
/// it takes in and writes what has arrived. That always makes progress, so nobody waits for ever.
/// Within a node, MPI moves the messages through shared memory.
class Forwarder {
public:
    /// Large enough that writing a message is an efficient request for a file server.
    static constexpr std::size_t message_bytes = 2 * MiB;

    /// Local. Allocates all the memory that sending and receiving need.
    Forwarder(const comm::Communicator& comm, const layout::NodeMap& nodes,
              const layout::FileSpace& space, std::size_t writers_per_node, LocalFile& file);

    /// Whether this rank is the one that writes all of a range.
    [[nodiscard]] bool is_local(ByteSpan range) const;

    /// Writes what this rank may of pieces that follow each other, and sends the rest.
    void write(std::uint64_t address, std::span<const iovec> pieces);

    /// Takes in what has arrived. A failure to write it is kept for `finish`.
    void poll();

    /// Polls until a request is complete.
    void wait(MPI_Request& request);

    /// Collective. Returns once all that any rank has sent has been taken in.
    void finish(Outcome& outcome);

    /// From now on, what arrives is kept for `write_kept`, as far as `allowance` lasts.
    void keep_within(Allowance& allowance) noexcept { allowance_ = &allowance; }
    void stop_keeping() noexcept { allowance_ = nullptr; }
    /// Local, and free of MPI.
    void write_kept();

private:
    /// A message is a row of ranges, each a `ByteSpan` followed by its bytes.
    struct Message {
        Scratch buffer;
        MPI_Request request = MPI_REQUEST_NULL;
    };

    void send(int writer, std::uint64_t address, std::span<const std::byte> bytes);
    void post();
    void write_message(std::span<std::byte> message);

    const comm::Communicator& comm_;
    const layout::NodeMap& nodes_;
    const layout::FileSpace& space_;
    std::size_t writers_per_node_;
    LocalFile& file_;

    std::array<Message, 4> messages_;  ///< Used in turn.
    std::size_t current_ = 0;
    std::size_t filled_bytes_ = 0;  ///< Of the current message.
    int destination_ = 0;           ///< Likewise.

    Scratch received_;
    Outcome failure_;
    Allowance* allowance_ = nullptr;
    Arena kept_memory_;
    std::vector<std::span<std::byte>> kept_;
};

}  // namespace cistern::transport
