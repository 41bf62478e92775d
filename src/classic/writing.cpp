#include "classic/writing.hpp"

#include "base/limits.hpp"
#include "base/message.hpp"
#include "classic/placement.hpp"
#include "classic/storing.hpp"
#include "hdf5/native.hpp"

#include <algorithm>

namespace cistern::classic {
namespace {

enum class Purpose : std::uint8_t { write, reserve };

struct Arrangement {
    layout::Decomposition decomposition;
    RankBlock mine;
    bool is_covered;  ///< Every element is written, so none needs a zero first.
};

/// With one axis the ranks stand in a row, whatever the topology.
Shape process_grid(const CollectorState& state, std::uint32_t ndims) {
    const Dimensions& topology = state.mpi_size();
    const auto ranks = static_cast<std::uint64_t>(state.comm().size());
    if (to_shape(topology).elements() != ranks) {
        throw UsageError(
            concat("expected a topology of ", ranks, " ranks, received ", topology.toString()));
    }
    if (ndims == 2 && topology[2] > 1) {
        throw UsageError("data with 2 dimensions does not fit the topology " + topology.toString());
    }
    return ndims == 1 ? Shape{ranks} : to_shape(topology, ndims);
}

layout::LocalBlock check_block(const CollectorState& state, const SelectedElements& elements,
                               const std::optional<Position>& position) {
    const std::uint32_t ndims = elements.ndims;
    const Shape shape = to_extents(elements.select.count, ndims);
    if (!position) {
        return resolve(tiled(process_grid(state, ndims), shape), elements);
    }
    const Shape global = to_extents(position->global_size, ndims);
    const Shape zeros = Shape::filled(ndims, 0);
    return resolve(is_empty(elements.select.count)
                       ? placed(global, zeros, zeros)
                       : placed(global, to_shape(position->offset, ndims), shape),
                   elements);
}

std::vector<RankBlock> gather_blocks(const comm::Communicator& comm, const RankBlock& mine) {
    const std::size_t axes = mine.box.shape.size();
    std::vector<std::uint64_t> record{mine.has_values ? 1U : 0U};
    record.insert(record.end(), mine.box.offset.begin(), mine.box.offset.end());
    record.insert(record.end(), mine.box.shape.begin(), mine.box.shape.end());

    const std::vector<std::uint64_t> records = comm.all_gather(record);
    std::vector<RankBlock> blocks;
    for (std::span rest(records); !rest.empty(); rest = rest.subspan(record.size())) {
        blocks.push_back({{rest.subspan(1, axes), rest.subspan(1 + axes, axes)}, rest[0] != 0});
    }
    return blocks;
}

std::uint64_t hash_values(const void* buffer, const layout::View& memory) {
    std::string packed(memory.shape.elements() * memory.element_bytes, '\0');
    layout::copy(static_cast<const std::byte*>(buffer), memory,
                 reinterpret_cast<std::byte*>(packed.data()),
                 layout::View::dense(memory.shape, memory.element_bytes));
    return std::hash<std::string>{}(packed);
}

/// Programs let every rank write the same small table. That is no conflict: one of them writes it.
void drop_copies(CollectorState& state, std::vector<RankBlock>& blocks, const void* buffer,
                 const layout::View& memory) {
    const std::vector<std::size_t> first = first_with_same_box(blocks);
    if (std::ranges::equal(first, std::views::iota(std::size_t{0}, first.size()))) {
        return;
    }
    const bool has_values = blocks[static_cast<std::size_t>(state.comm().rank())].has_values;
    const std::uint64_t hash =
        state.together([&] { return has_values ? hash_values(buffer, memory) : 0; });
    const std::vector<std::uint64_t> hashes = state.comm().all_gather({&hash, 1});
    for (std::size_t rank = 0; rank < blocks.size(); ++rank) {
        if (first[rank] != rank && hashes[rank] == hashes[first[rank]]) {
            blocks[rank].has_values = false;
        }
    }
}

Arrangement arrange_blocks(CollectorState& state, const layout::LocalBlock& block,
                           const void* buffer) {
    const bool is_derived = block.placement == layout::Placement::tiled;
    std::vector<RankBlock> blocks = gather_blocks(
        state.comm(), {block.box, buffer != nullptr && block.box.shape.elements() > 0});
    if (!is_derived) {
        drop_copies(state, blocks, buffer, block.memory);
    }
    return state.together([&] {
        layout::Decomposition decomposition = is_derived ? arrange_on_grid(block.frame, blocks)
                                                         : arrange_in_place(block.frame, blocks);
        const std::uint64_t elements = decomposition.shape.elements();
        if (elements > limits::dataset_bytes / block.memory.element_bytes) {
            throw UsageError(
                concat("expected at most 2^62 bytes, received the shape ", decomposition.shape));
        }
        std::uint64_t written = 0;
        for (const RankBlock& each : blocks) {
            written += each.has_values ? each.box.shape.elements() : 0;
        }
        return Arrangement{std::move(decomposition),
                           blocks[static_cast<std::size_t>(state.comm().rank())],
                           written == elements};
    });
}

std::string describe(Purpose purpose, const Name& name, const SelectedElements& elements,
                     const std::optional<Position>& position) {
    return (purpose == Purpose::write ? "write " : "reserve ") + show(name) + " as " +
           show(elements.type) + ' ' +
           (position ? show(elements.ndims, position->global_size)
                     : "in " + std::to_string(elements.ndims) + "-D");
}

Position make_dataset(CollectorState& state, Purpose purpose, const Name& name,
                      const SelectedElements& elements, const std::optional<Position>& position) {
    const hid_t type = elements.type.getDataType();
    std::string path;
    const auto block = state.begin({Need::write, describe(purpose, name, elements, position)}, [&] {
        path = object_path(name);
        layout::LocalBlock checked = check_block(state, elements, position);
        if (state.is_parallel() && h5::has_pointers(type)) {
            throw UsageError(
                "a parallel collector stores no elements of variable length in a dataset");
        }
        return checked;
    });
    const Arrangement arranged = arrange_blocks(state, block, elements.buffer);
    const Shape& shape = arranged.decomposition.shape;
    if (state.logs(Verbosity::sizes)) {
        state.log(Verbosity::sizes, concat("block ", arranged.mine.box, " of ", shape));
    }

    const hid_t file = state.file_to_change(name.id, Missing::create, path, Change::unlink);
    const std::size_t bytes = block.memory.element_bytes;
    const Storage storage{shape,
                          choose_chunk(arranged.decomposition, bytes, state.is_parallel()),
                          {},
                          purpose == Purpose::reserve};
    // What a serial collector compresses, or leaves out, takes no space that is known beforehand.
    const bool is_sized = state.is_parallel() || (arranged.is_covered && !state.compresses());
    state.reserve_space(is_sized ? stored_bytes(shape, storage.chunk, bytes) : 0);
    h5::Unnamed dataset;
    state.create_together([&] {
        dataset = create_dataset(state, file, type, storage,
                                 arranged.is_covered ? h5::Fill::never : h5::Fill::by_hdf5);
    });
    state.together([&] {
        if (arranged.mine.has_values) {
            store_block(dataset, storage, type, arranged.mine.box, elements.buffer, block.memory);
        }
    });
    state.together([&] { link_dataset(state, file, std::move(dataset), name); });
    return {to_dimensions(shape), to_dimensions(arranged.mine.box.offset, 0)};
}

}  // namespace

void write_dataset(CollectorState& state, const Name& name, const SelectedElements& elements,
                   const std::optional<Position>& position) {
    make_dataset(state, Purpose::write, name, elements, position);
}

void reserve_dataset(CollectorState& state, const Name& name, const CollectionType& type,
                     std::uint32_t ndims, const Dimensions& global_size) {
    make_dataset(state, Purpose::reserve, name, {type, ndims, origin, nullptr},
                 Position{global_size, origin});
}

Position reserve_derived(CollectorState& state, const Name& name, const CollectionType& type,
                         std::uint32_t ndims, const Dimensions& size) {
    return make_dataset(state, Purpose::reserve, name, {type, ndims, size, nullptr}, std::nullopt);
}

}  // namespace cistern::classic
