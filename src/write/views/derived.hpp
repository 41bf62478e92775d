/// \file
/// A field of which every rank holds one block, for code that writes something derived from it.
#pragma once

#include "base/layout/view.hpp"
#include "write/comm/communicator.hpp"

#include <cistern/writer.hpp>

namespace cistern::views {

struct SpreadField {
    const comm::Communicator& comm;
    Shape shape;
    std::vector<Box> boxes;  ///< Each rank's place in the field. Some may have no elements.
    bool is_covered;
    layout::View memory;  ///< Of this rank's block, in its buffer.

    [[nodiscard]] const Box& own_box() const {
        return boxes[static_cast<std::size_t>(comm.rank())];
    }
};

/// This rank's block of a dataset.
struct Derived {
    Payload data;
    Block block;
};

/// Collective. Finds the place of every rank's block, and writes what `derive` makes of them.
///
/// `call` describes the call with its arguments, and must be the same on all ranks. `derive` may
/// communicate; if it throws, it does so on all ranks. Any error fails the iteration.
void write_derived(Writer& step, std::string_view name, const std::string& call,
                   const Payload& data, const Block& block, const DatasetOptions& options,
                   const std::function<Derived(const SpreadField&)>& derive);

}  // namespace cistern::views
