#include "write/transport/forwarder.hpp"

#include <cstring>

namespace cistern::transport {
namespace {

using comm::check;

constexpr int forward_tag = 2;
constexpr std::size_t header_bytes = sizeof(ByteSpan);

}  // namespace

Forwarder::Forwarder(const comm::Communicator& comm, const layout::NodeMap& nodes,
                     const layout::FileSpace& space, std::size_t writers_per_node, LocalFile& file)
    : comm_(comm), nodes_(nodes), space_(space), writers_per_node_(writers_per_node), file_(file) {
    for (Message& message : messages_) {
        static_cast<void>(message.buffer.get(message_bytes));
    }
    static_cast<void>(received_.get(message_bytes));
}

bool Forwarder::is_local(ByteSpan range) const {
    const auto [node, end] = space_.owner_of(range.start);
    return range.end <= end &&
           nodes_.writer_for(comm_.rank(), node, writers_per_node_) == comm_.rank();
}

void Forwarder::write(std::uint64_t address, std::span<const iovec> pieces) {
    for (const iovec& piece : pieces) {
        std::span rest(static_cast<const std::byte*>(piece.iov_base), piece.iov_len);
        while (!rest.empty()) {
            const auto [node, end] = space_.owner_of(address);
            const auto part = rest.first(std::min<std::uint64_t>(rest.size(), end - address));
            const int writer = nodes_.writer_for(comm_.rank(), node, writers_per_node_);
            if (writer == comm_.rank()) {
                const iovec own{const_cast<std::byte*>(part.data()), part.size()};
                file_.write({address, address + part.size()}, {&own, 1});
            } else {
                send(writer, address, part);
            }
            address += part.size();
            rest = rest.subspan(part.size());
        }
    }
}

void Forwarder::send(int writer, std::uint64_t address, std::span<const std::byte> bytes) {
    while (!bytes.empty()) {
        if (writer != destination_ || filled_bytes_ + header_bytes >= message_bytes) {
            post();
            destination_ = writer;
        }
        Message& message = messages_[current_];
        wait(message.request);
        std::byte* const room = message.buffer.get(message_bytes).data() + filled_bytes_;
        const std::size_t size =
            std::min(bytes.size(), message_bytes - filled_bytes_ - header_bytes);
        const ByteSpan range{address, address + size};
        std::memcpy(room, &range, header_bytes);
        std::memcpy(room + header_bytes, bytes.data(), size);
        filled_bytes_ += header_bytes + size;
        address += size;
        bytes = bytes.subspan(size);
    }
}

void Forwarder::post() {
    if (filled_bytes_ == 0) {
        return;
    }
    Message& message = messages_[current_];
    // A synchronous send completes only once it is being received, which `finish` relies on.
    check(MPI_Issend(message.buffer.get(message_bytes).data(), static_cast<int>(filled_bytes_),
                     MPI_BYTE, destination_, forward_tag, comm_.handle(), &message.request));
    filled_bytes_ = 0;
    current_ = (current_ + 1) % messages_.size();
}

void Forwarder::poll() {
    for (;;) {
        int has_arrived = 0;
        MPI_Status status;
        check(MPI_Iprobe(MPI_ANY_SOURCE, forward_tag, comm_.handle(), &has_arrived, &status));
        if (has_arrived == 0) {
            return;
        }
        int count = 0;
        check(MPI_Get_count(&status, MPI_BYTE, &count));
        const auto size = static_cast<std::size_t>(count);
        const bool keeps = allowance_ != nullptr && allowance_->take(size);
        std::span<std::byte> message = received_.get(size);
        if (keeps) {
            attempt(failure_, [&] { message = kept_.emplace_back(kept_memory_.take(size)); });
        }
        check(MPI_Recv(message.data(), count, MPI_BYTE, status.MPI_SOURCE, forward_tag,
                       comm_.handle(), MPI_STATUS_IGNORE));
        if (!keeps) {
            attempt(failure_, [&] { write_message(message); });
        }
    }
}

void Forwarder::write_message(std::span<std::byte> message) {
    std::vector<iovec> pieces;
    ByteSpan run;
    while (!message.empty()) {
        ByteSpan range;
        std::memcpy(&range, message.data(), header_bytes);
        if (range.start != run.end) {
            file_.write_forwarded(run, pieces);
            pieces.clear();
            run.start = range.start;
        }
        run.end = range.end;
        pieces.push_back({message.data() + header_bytes, range.end - range.start});
        message = message.subspan(header_bytes + pieces.back().iov_len);
    }
    file_.write_forwarded(run, pieces);
}

void Forwarder::write_kept() {
    for (const std::span<std::byte> message : std::exchange(kept_, {})) {
        write_message(message);
    }
}

void Forwarder::wait(MPI_Request& request) {
    while (request != MPI_REQUEST_NULL) {
        int is_complete = 0;
        check(MPI_Test(&request, &is_complete, MPI_STATUS_IGNORE));
        poll();
    }
}

void Forwarder::finish(Outcome& outcome) {
    post();
    for (Message& message : messages_) {
        wait(message.request);
    }
    // A rank enters the barrier once all of its messages are being received. So when the barrier
    // is complete, none is on its way.
    MPI_Request barrier = MPI_REQUEST_NULL;
    check(MPI_Ibarrier(comm_.handle(), &barrier));
    wait(barrier);
    if (!outcome) {
        outcome = failure_;
    }
}

}  // namespace cistern::transport
