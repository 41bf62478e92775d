/// \file
/// Writing boxes through HDF5, in pieces of bounded size.
#pragma once

#include "base/scratch.hpp"
#include "hdf5/handle.hpp"
#include "write/engine/round.hpp"

namespace cistern::engine::mpio {

/// An open dataset, and the HDF5 type of the elements that are given for it.
struct Destination {
    hid_t dataset;
    hid_t type;
    std::string_view name;
};

class Transfer {
public:
    /// If `collective`, every write is a collective call.
    explicit Transfer(bool collective = false);

    /// The parts of a box that take one call each: large ones if they need no packing.
    [[nodiscard]] static std::vector<Box> slabs(const SourceBlock& source, const Box& box);

    /// Writes one of the `slabs`.
    void write_slab(const Destination& to, const SourceBlock& source, const Box& slab);

    /// Writes any part of a block. \pre The transfer is independent.
    void write(const Destination& to, const SourceBlock& source, const Box& box);

    /// Writes elements that are packed in C order, in one call.
    void write(const Destination& to, const Box& box, const std::byte* bytes);

    /// Takes part in a collective write, with nothing to give.
    void stand_by(const Destination& to);

private:
    h5::Properties properties_;
    Scratch packed_;
};

}  // namespace cistern::engine::mpio
