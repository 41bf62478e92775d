/// \file
/// What all ranks must know of a round's indexed datasets before any row is sent.
#pragma once

#include "write/comm/communicator.hpp"

#include <map>

namespace cistern::routing {

struct Description {
    Type type;  ///< Of strings, the widest.
    Shape shape;
    std::size_t axis = 0;   ///< That the ids index.
    bool is_shared = true;  ///< Whether every block that has ids is `shared()`.

    /// \throws MismatchError, where `whence` tells where this description came from.
    void merge(const Description& other, std::string_view whence);
};

using Descriptions = std::map<std::string, Description>;

/// Collective. The datasets that any rank names. \throws MismatchError on all ranks.
[[nodiscard]] Descriptions agree_on(const comm::Communicator& comm, Descriptions mine);

}  // namespace cistern::routing
