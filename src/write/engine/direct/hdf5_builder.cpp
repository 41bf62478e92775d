#include "write/engine/direct/hdf5_builder.hpp"

#include "base/layout/chunk_grid.hpp"
#include "base/limits.hpp"
#include "hdf5/file.hpp"
#include "hdf5/free_list.hpp"
#include "hdf5/header.hpp"
#include "hdf5/space.hpp"
#include "read/open.hpp"
#include "write/engine/additions.hpp"
#include "write/engine/direct/foreign.hpp"
#include "write/engine/survey.hpp"
#include "write/plan/merge.hpp"

namespace cistern::engine::direct {
namespace {

using h5::check;

h5::File open_in_memory(const Setup& setup) {
    const h5::Properties access = h5::driver_access();
    tune_metadata(access);
    const char* const path = setup.path.c_str();
    reader::check_format(setup.path);
    h5::File file(check(H5Fopen(path, H5F_ACC_RDWR, access), "open", path));
    if (setup.seals) {
        h5::prepare_first_seal(*h5::image_of(file));
    }
    h5::load_free_list(file, setup.draft->journal());
    return file;
}

Shape origin_of(const Update& update, std::uint64_t cell) {
    return layout::ChunkGrid(update.storage.shape, update.storage.chunk).box(cell).offset;
}

}  // namespace

Hdf5Builder::Hdf5Builder(const Setup& setup, seal::Recorder& recorder)
    : file_(*setup.file),
      journal_(setup.draft->journal()),
      recorder_(recorder),
      tree_(std::in_place, open_in_memory(setup), setup, h5::Fill::by_engine),
      image_(h5::image_of(tree_->file())),
      overwrites_(file_, journal_, image_->change(), recorder),
      used_(setup.size_bytes),
      end_(used_) {}

std::string Hdf5Builder::survey() const { return engine::survey(tree_->group()); }

std::vector<std::uint64_t> Hdf5Builder::begin_round(const Round& round) {
    round_ = &round;
    additions_ = round.additions;
    for (const std::string& path : round.removals) {
        tree_->remove(path);
    }
    if (std::ranges::any_of(round.updates,
                            [](auto& update) { return update.resized && !update.is_new; })) {
        // To clear what is cut off a chunk, HDF5 reads it, and the ranks wrote it past the image.
        image_->rebase(sys::File(file_.path(), sys::File::Mode::read));
    }
    std::vector<std::uint64_t> addresses(round.updates.size());
    datasets_.resize(round.updates.size());
    for (std::size_t index = 0; index < round.updates.size(); ++index) {
        const Update& update = round.updates[index];
        h5::Dataset dataset = tree_->prepare(update);
        if (update.has_blocks && !update.is_new) {
            check_writable_as_bytes(dataset, tree_->type(update.type), update);
        }
        if (update.is_chunked()) {
            datasets_[index] = std::move(dataset);
        } else {
            addresses[index] = address_of(dataset, update);
            dataset.close();
        }
    }
    return addresses;
}

std::uint64_t Hdf5Builder::address_of(hid_t dataset, const Update& update) {
    const std::uint64_t bytes = update.bytes_of(update.storage.shape);
    if (bytes == 0 || update.storage.is_compact || (!update.is_new && !update.has_blocks)) {
        return 0;
    }
    const bool is_new_space = update.is_new || allocate_if_missing(dataset, update);
    const haddr_t address = H5Dget_offset(dataset);
    if (address == HADDR_UNDEF) {
        h5::fail("find the storage of", update.name);
    }
    if (is_new_space) {
        image_->forget(address, bytes);
        hand_out(address, bytes, !update.is_covered);
    } else {
        overwrites_.add_blocks(update, address);
    }
    return address;
}

std::optional<codec::ChunkLocation> Hdf5Builder::locate(std::size_t update, std::uint64_t cell) {
    const std::optional<codec::ChunkLocation> chunk = find(update, cell);
    try {
        static_cast<void>(chunk ? image_->bytes_at(chunk->address, chunk->size)
                                : std::vector<std::byte>());
    } catch (const FormatError&) {
        plan::rethrow_about(round_->updates[update].name, Error::no_rank);
    }
    return chunk;
}

std::optional<codec::ChunkLocation> Hdf5Builder::find(std::size_t update, std::uint64_t cell) {
    const auto chunk =
        h5::locate_chunk(datasets_[update], origin_of(round_->updates[update], cell));
    if (chunk && image_->has_changes(chunk->address, chunk->size)) {
        // HDF5 has cleared it for a cut, or filled it as a dataset of parallel HDF5's making grew.
        // Left in the image, those bytes would be saved over what the ranks write.
        std::vector<std::byte> bytes(chunk->size);
        image_->read(chunk->address, bytes);
        sys::check_size_limit(file_.path(), chunk->address + chunk->size);
        hand_out(chunk->address, chunk->size, false);
        overwrites_.flush();
        file_.write(chunk->address, bytes);
        recorder_.add_unhashed({chunk->address, chunk->size});
        image_->forget(chunk->address, chunk->size);
        used_ = std::max(used_, chunk->address + chunk->size);
    }
    return chunk;
}

Grant Hdf5Builder::reserve(const Claim& claim, std::size_t /*node*/) {
    const Update& update = round_->updates[claim.dataset];
    const auto [known, is_first] = addresses_.try_emplace({claim.dataset, claim.cell});
    std::uint64_t& address = known->second;
    if (!is_first) {
        return {address};
    }
    const Shape origin = origin_of(update, claim.cell);
    const auto old = update.is_new ? std::nullopt : find(claim.dataset, claim.cell);
    if (old && !update.stores_whole_chunks()) {
        overwrites_.add_blocks(update, old->address, origin);
        return {address = old->address};
    }
    address = h5::reserve_chunk(datasets_[claim.dataset], origin, claim.bytes, claim.skipped);
    hand_out(address, claim.bytes, !update.stores_whole_chunks() && !update.is_covered);
    return {address, claim.bytes - std::min(claim.bytes, old ? old->size : 0)};
}

void Hdf5Builder::hand_out(std::uint64_t address, std::uint64_t bytes, bool must_be_zero) {
    end_ = std::max(end_, address + bytes);
    overwrites_.add({address, bytes});
    if (must_be_zero && address < used_) {
        overwrites_.clear({address, std::min(bytes, used_ - address)});
    }
}

Growth Hdf5Builder::ready_space() {
    overwrites_.flush();
    addresses_.clear();
    return Growth::allocate(file_, {std::exchange(used_, end_), end_});
}

void Hdf5Builder::end_round() {
    std::ranges::for_each(datasets_, &h5::Dataset::close);
    datasets_.clear();
}

void Hdf5Builder::finish_metadata(Attributes attributes) {
    h5::File file(check(H5Iget_file_id(tree_->file()), "keep the file open"));
    tree_->close(attributes);
    if (additions_) {
        apply_additions(file, tree_->id(), *additions_);
    }
    tree_.reset();
    free_ = h5::close_edit(std::move(file));
    sys::check_size_limit(file_.path(), image_->size());
}

void Hdf5Builder::end_file(h5::Ending ending, std::vector<FileRange> /*own_ranges*/) {
    ending.free = std::move(free_);
    h5::end_image(*image_, std::move(ending));
    if (journal_ != nullptr) {
        image_->save(file_, *journal_);
    } else {
        image_->save(file_);
    }
}

}  // namespace cistern::engine::direct
