/// \file
/// Sending rows from every rank to every other, through buffers of bounded size.
#pragma once

#include "write/comm/communicator.hpp"

#include <functional>

namespace cistern::routing {

/// A list of rows, cut into one part for each rank: that of rank `r` starts at entry `r` and ends
/// at entry `r + 1`.
using Bounds = std::vector<std::size_t>;

/// Collective. How the list that each rank receives is cut, if each cuts its own by `sent`.
[[nodiscard]] Bounds transpose(const comm::Communicator& comm, const Bounds& sent);

/// One side of an exchange. `copy(layer, first, count, buffer)` moves some rows of a layer's list
/// to or from a buffer, and must not throw.
struct Side {
    const Bounds& bounds;
    std::function<void(std::uint64_t, std::size_t, std::size_t, std::byte*)> copy;
};

/// Collective. Sends `layers` lists that are all cut alike; small ones travel together.
/// \throws IoError on all ranks if one has no memory for its buffers.
void exchange(const comm::Communicator& comm, std::size_t row_bytes, std::uint64_t layers,
              const Side& sending, const Side& receiving);

}  // namespace cistern::routing
