#include "write/clock/vote.hpp"

#include <thread>

namespace cistern::clock {
namespace {

/// Each outweighs those before it. A rank that leaves votes `leaving` plus the number of ranks
/// above it, so that the lowest such rank is named.
enum Choice : std::uint8_t { go_on, write, stop, leaving };

/// Long enough for ranks that leave the same loop to meet.
constexpr std::chrono::milliseconds patience{200};

}  // namespace

void Vote::Channel::post(int vote) {
    highest = vote;
    if (comm.size() > 1) {
        comm::check(
            MPI_Iallreduce(MPI_IN_PLACE, &highest, 1, MPI_INT, MPI_MAX, comm.handle(), &request));
    }
}

Vote::Vote(MPI_Comm parent) : channel_(std::make_shared<Channel>(parent)) {}

Vote::~Vote() {
    if (channel_->highest < leaving && comm::mpi_is_running()) {
        Outcome ignored;
        attempt(ignored, [&] { leave(); });
    }
}

Due Vote::cast(Due mine) {
    Channel& channel = *channel_;
    if (channel.highest < leaving) {
        const Choice unless_stopping = mine.write ? write : go_on;
        channel.post(mine.stop ? stop : unless_stopping);
        comm::check(MPI_Wait(&channel.request, MPI_STATUS_IGNORE));
    }
    if (channel.highest >= leaving) {
        throw PeerError("destroyed its CheckpointClock while other ranks were still polling",
                        comm().size() - 1 - (channel.highest - leaving));
    }
    return {channel.highest >= write, channel.highest >= stop};
}

void Vote::leave() {
    channel_->post(leaving + comm().size() - 1 - comm().rank());
    const auto deadline = std::chrono::steady_clock::now() + patience;
    for (int is_done = 0; std::chrono::steady_clock::now() < deadline; std::this_thread::yield()) {
        comm::check(MPI_Test(&channel_->request, &is_done, MPI_STATUS_IGNORE));
        if (is_done != 0) {
            return;
        }
    }
    channel_->hook.set([channel = channel_] {
        MPI_Wait(&channel->request, MPI_STATUS_IGNORE);
        channel->comm.release();
    });
}

}  // namespace cistern::clock
