#include "write/engine/mpio/foreign.hpp"

#include "base/fill.hpp"
#include "base/layout/chunk_grid.hpp"
#include "base/message.hpp"
#include "hdf5/dataset.hpp"
#include "hdf5/storage.hpp"

#include <algorithm>
#include <set>

namespace cistern::engine::mpio {
namespace {

/// The numbers of the chunks that this rank is about to write and that have no storage.
std::string missing_chunks(hid_t dataset, const Update& update) {
    const h5::Allocation allocation = h5::allocation_of(dataset, update.name);
    if (!allocation.is_contiguous_or_chunked || allocation.is_external) {
        throw UsageError(concat("dataset ", quote(update.name),
                                ": the mpio engine cannot write into compact, virtual or external "
                                "storage; replace the dataset"));
    }
    if (!update.is_chunked() || update.is_filtered() || allocation.is_early) {
        return {};
    }
    Packer out;
    for (const layout::Task& task : update.tasks()) {
        if (!h5::has_chunk(dataset, task.origin)) {
            out.number(task.cell);
        }
    }
    return out.take();
}

/// A chunk that holds the dataset's fill value, as the file stores it.
std::vector<std::byte> blank_chunk(hid_t dataset, const Update& update) {
    const auto element =
        h5::fill_value(dataset, h5::stored_type(dataset, update.name), update.name);
    std::vector<std::byte> chunk(update.storage.chunk.elements() * element.size());
    repeat_fill(element, chunk);
    return chunk;
}

}  // namespace

void adopt(const comm::Communicator& comm, hid_t dataset, const Update& update) {
    std::string mine;
    comm.together([&] { mine = missing_chunks(dataset, update); });
    const RankBuffers all = comm.all_gather(mine);
    if (all.starts().back() == 0) {
        return;
    }
    std::set<std::uint64_t> missing;
    std::vector<std::byte> blank;
    comm.together([&] {
        for (Unpacker in({all.data(), all.starts().back()}); !in.at_end();) {
            missing.insert(in.number());
        }
        blank = blank_chunk(dataset, update);
    });
    // HDF5 has no call that only allocates. All ranks write each chunk, so all get one address.
    comm.together([&] {
        const layout::ChunkGrid grid(update.storage.shape, update.storage.chunk);
        for (const std::uint64_t number : missing) {
            h5::write_chunk(dataset, grid.box(number).offset, blank, update.name);
        }
    });
}

}  // namespace cistern::engine::mpio
