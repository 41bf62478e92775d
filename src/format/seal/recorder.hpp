/// \file
/// Hashing bytes on their way to the file.
#pragma once

#include "format/seal/extent.hpp"

namespace cistern::seal {

/// One writer's extents. They may overlap each other and those of other writers; `settle` then
/// reads those bytes back, so the order of the writes does not matter.
class Recorder {
public:
    /// Bytes that follow the last ones go on with their run. A run of less than an extent gets no
    /// digest of its own: it is read back together with its neighbours, which keeps the table
    /// small.
    void add(std::uint64_t address, ByteSpan bytes);

    /// For bytes that are to share no extent with any others.
    void add_apart(std::uint64_t address, ByteSpan bytes);

    /// For bytes that have been written in some other way.
    void add_unhashed(FileRange range) { extents_.push_back({range, Extent::unhashed}); }

    /// The next bytes start a run of their own, even if they follow the last.
    void end_run() { end_run(extent_bytes); }

    /// All since the last call, in no order.
    [[nodiscard]] Extents take();

private:
    void end_run(std::uint64_t least_hashed_bytes);

    Extents extents_;
    FileRange run_;
    Digester rest_;  ///< Of the run, after its full extents.
};

}  // namespace cistern::seal
