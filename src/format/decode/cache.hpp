/// \file
/// Keeps what was used lately, within a budget. Any thread may use it.
#pragma once

#include "base/short_lock.hpp"

#include <memory>
#include <unordered_map>
#include <utility>

namespace cistern::format::decode {

/// Values live in two generations. When the young one has spent its budget it becomes the old one,
/// and what nobody has asked for since the last such turn is dropped.
template <class Key, class Hash = std::hash<Key>>
class Cache {
public:
    explicit Cache(std::size_t generation_bytes) : budget_(generation_bytes) {}

    /// Null if there is none.
    [[nodiscard]] std::shared_ptr<const void> find(const Key& key) {
        Entries dropped;
        const ShortLock lock(this);
        if (const auto found = young_.find(key); found != young_.end()) {
            return found->second.value;
        }
        const auto old = old_.extract(key);
        if (!old) {
            return nullptr;
        }
        keep(key, old.mapped(), dropped);
        return old.mapped().value;
    }

    void add(const Key& key, const std::shared_ptr<const void>& value, std::size_t bytes) {
        Entries dropped;
        const ShortLock lock(this);
        keep(key, {value, bytes + sizeof(Key) + sizeof(Entry)}, dropped);
    }

private:
    struct Entry {
        std::shared_ptr<const void> value;
        std::size_t bytes;
    };

    using Entries = std::unordered_map<Key, Entry, Hash>;

    /// Freeing takes long, so the caller does that after its lock has ended.
    void keep(const Key& key, const Entry& entry, Entries& dropped) {
        if (spent_ > budget_) {
            dropped = std::exchange(old_, std::exchange(young_, {}));
            spent_ = 0;
        }
        spent_ += young_.try_emplace(key, entry).second ? entry.bytes : 0;
    }

    Entries young_;
    Entries old_;
    std::size_t budget_;
    std::size_t spent_ = 0;
};

}  // namespace cistern::format::decode
