#include "write/engine/mpio/records.hpp"

#include "base/message.hpp"
#include "base/path.hpp"
#include "hdf5/driver.hpp"
#include "hdf5/file.hpp"
#include "hdf5/header.hpp"
#include "hdf5/listed_file.hpp"
#include "hdf5/storage.hpp"
#include "write/engine/chunk_records.hpp"

namespace cistern::engine::mpio {
namespace {

void check_chunks(hid_t dataset) {
    const h5::ChunkIndex index(dataset);
    if (const std::optional<codec::ZeroCheck> zeros = index.chunks().zero_check()) {
        index.chunks().check();
        index.for_each([&](const Shape& /*offset*/, const codec::ChunkLocation& chunk) {
            h5::check_zeros(*zeros, index.image(), chunk);
        });
    }
}

}  // namespace

void Records::inspect(hid_t group, const std::vector<ExistingObject>& objects) {
    for (const ExistingObject& object : objects) {
        Outcome outcome;
        if (h5::is_checksummed(object.storage)) {
            attempt(outcome, [&] { check_chunks(h5::open_object(group, object.path)); });
        }
        if (outcome) {
            damage_[object.path] = outcome->in("dataset " + quote(object.path));
        }
    }
}

void Records::note(const Round& round) {
    for (const std::string& path : round.removals) {
        std::erase_if(changed_, [&](const std::string& name) { return is_within(name, path); });
    }
    for (const Update& update : round.updates) {
        if (update.is_new) {
            damage_.erase(update.name);
        }
        if (const auto damage = damage_.find(update.name); damage != damage_.end()) {
            damage->second.raise();
        }
        if (h5::is_checksummed(update.storage)) {
            changed_.insert(update.name);
        }
    }
}

void Records::store(const Setup& setup) const {
    if (changed_.empty()) {
        return;
    }
    h5::File file = h5::open_for_editing(setup.path);
    const std::shared_ptr<const h5::Image> image = h5::image_of(file);
    const std::string iteration = h5::find_iteration(file, setup.id).value_or("") + '/';
    for (const std::string& name : changed_) {
        const h5::Object dataset = h5::open_object(file, iteration + name);
        const Storage storage = h5::storage_of(dataset);
        const bool has_zero_chunks = adopt_chunks(dataset, storage);
        h5::check(H5Dflush(dataset), "update the metadata of", name);
        h5::write_chunk_record(dataset, storage, has_zero_chunks);
    }
    file.close();
    image->save(*setup.file);
}

}  // namespace cistern::engine::mpio
