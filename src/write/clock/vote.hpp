/// \file
/// The one reduction of a poll, by which all ranks come to the same answer.
#pragma once

#include "write/comm/communicator.hpp"
#include "write/comm/finalize_hook.hpp"

#include <cistern/clock.hpp>

namespace cistern::clock {

/// A rank that leaves casts one last vote that says so, which turns a hang of the others into an
/// error. If they have not come by then, the vote stays behind and ends within `MPI_Finalize`.
class Vote {
public:
    /// Collective.
    explicit Vote(MPI_Comm parent);
    Vote(const Vote&) = delete;
    Vote& operator=(const Vote&) = delete;
    ~Vote();

    [[nodiscard]] const comm::Communicator& comm() const noexcept { return channel_->comm; }

    /// Collective. The most that any rank asks for. \throws PeerError if one has left.
    [[nodiscard]] Due cast(Due mine);

private:
    /// All that MPI may still use after the `Vote` is gone.
    struct Channel {
        explicit Channel(MPI_Comm parent) : comm(parent) {}

        void post(int vote);

        comm::Communicator comm;
        int highest = 0;  ///< This rank's vote, and then the highest of all.
        MPI_Request request = MPI_REQUEST_NULL;
        comm::FinalizeHook hook;
    };

    void leave();

    std::shared_ptr<Channel> channel_;
};

}  // namespace cistern::clock
