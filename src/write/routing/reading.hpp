/// \file
/// Reading an indexed block together: each rank reads its own range of rows, and sends them to the
/// ranks that ask for them.
#pragma once

#include "write/comm/communicator.hpp"

#include <cistern/reader.hpp>

namespace cistern::routing {

/// Collective. \throws the same error on all ranks.
void read_together(const comm::Communicator& comm, const Reader& reader, std::string_view name,
                   const MutableBuffer& buffer, const Block& block);

}  // namespace cistern::routing
