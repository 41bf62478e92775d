#include "read/open_files.hpp"

#include "base/short_lock.hpp"

namespace cistern::reader {

// Closing may take long. So files first move to a list that outlives the lock.

Descriptor OpenFiles::find(Key key) {
    const ShortLock lock(this);
    const auto found = positions_.find(key);
    if (found == positions_.end()) {
        return nullptr;
    }
    files_.splice(files_.begin(), files_, found->second);
    return found->second->second;
}

void OpenFiles::add(Key key, Descriptor descriptor) {
    make_room();
    Files fresh;
    fresh.emplace_back(key, std::move(descriptor));
    const ShortLock lock(this);
    if (positions_.try_emplace(key, fresh.begin()).second) {  // Else another thread was faster.
        files_.splice(files_.begin(), fresh);
    }
}

void OpenFiles::make_room() {
    if (capacity_ > 0) {
        keep_at_most(capacity_ - 1);
    }
}

void OpenFiles::close(Key key) {
    Files closing;
    const ShortLock lock(this);
    if (const auto position = positions_.extract(key)) {
        closing.splice(closing.begin(), files_, position.mapped());
    }
}

void OpenFiles::keep_at_most(std::size_t count) {
    Files closing;
    const ShortLock lock(this);
    while (files_.size() > count) {
        positions_.erase(files_.back().first);
        closing.splice(closing.begin(), files_, std::prev(files_.end()));
    }
}

}  // namespace cistern::reader
