#include "hdf5/handle_manager.hpp"

#include "base/failure.hpp"

namespace cistern::h5 {

hid_t HandleManager::get(Key key, const std::function<File()>& open) {
    if (is_open(key)) {
        files_.splice(files_.begin(), files_, positions_.at(key));
    } else {
        close(key);  // HDF5 may have shut down under it.
        make_room();
        std::list<Entry> fresh;
        fresh.push_back({key, open()});
        positions_.emplace(key, fresh.begin());
        files_.splice(files_.begin(), fresh);
    }
    return files_.front().file;
}

void HandleManager::attach(Key key, std::shared_ptr<void> objects) {
    positions_.at(key)->objects = std::move(objects);
}

bool HandleManager::is_open(Key key) const {
    const auto found = positions_.find(key);
    return found != positions_.end() && found->second->file.is_open();
}

void HandleManager::make_room() {
    while (const std::optional<Key> key = next_to_close()) {
        close(*key);
    }
}

std::optional<HandleManager::Key> HandleManager::next_to_close() const {
    const bool is_full = capacity_ != 0 && files_.size() >= capacity_;
    return is_full ? std::optional(files_.back().key) : std::nullopt;
}

void HandleManager::close(Key key) {
    const auto position = positions_.extract(key);
    if (position) {
        File file = std::move(position.mapped()->file);
        files_.erase(position.mapped());
        if (file.is_open()) {
            const Quiet quiet;
            file.close();
        }
    }
}

void HandleManager::close_all() {
    Outcome first;
    while (!files_.empty()) {
        Outcome outcome;
        attempt(outcome, [&] { close(files_.back().key); });
        first = first ? first : outcome;
    }
    if (first) {
        first->raise();
    }
}

}  // namespace cistern::h5
