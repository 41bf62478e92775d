#include "write/engine/mpio/transfer.hpp"

#include "base/layout/chunk_grid.hpp"
#include "base/limits.hpp"
#include "hdf5/dataset.hpp"

namespace cistern::engine::mpio {

Transfer::Transfer(bool collective) : properties_(h5::transfer_properties(collective)) {
#ifdef OMPI_MAJOR_VERSION
    // Open MPI's collective writes return success when the system refuses them. So only HDF5's part
    // of the call is collective, and each rank writes its own bytes.
    if (collective) {
        h5::check(H5Pset_dxpl_mpio_collective_opt(properties_, H5FD_MPIO_INDIVIDUAL_IO),
                  "set up a transfer");
    }
#endif
}

std::vector<Box> Transfer::slabs(const SourceBlock& source, const Box& box) {
    const std::size_t most_bytes = source.run(box) ? limits::transfer_bytes : 4 * MiB;
    return layout::slabs_of(box, most_bytes / source.type().size());
}

void Transfer::write_slab(const Destination& to, const SourceBlock& source, const Box& slab) {
    if (const auto run = source.run(slab)) {
        write(to, slab, run->data());
        return;
    }
    std::byte* const bytes = packed_.get(slab.shape.elements() * source.type().size()).data();
    source.pack(slab, bytes);
    write(to, slab, bytes);
}

void Transfer::write(const Destination& to, const SourceBlock& source, const Box& box) {
    for (const Box& slab : slabs(source, box)) {
        write_slab(to, source, slab);
    }
}

void Transfer::write(const Destination& to, const Box& box, const std::byte* bytes) {
    h5::write_box(to.dataset, to.type, box, bytes, to.name, properties_);
}

void Transfer::stand_by(const Destination& to) {
    h5::write_nothing(to.dataset, to.type, to.name, properties_);
}

}  // namespace cistern::engine::mpio
