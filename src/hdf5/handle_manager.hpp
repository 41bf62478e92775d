/// \file
/// Keeps the number of open files bounded.
#pragma once

#include "hdf5/handle.hpp"

#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <unordered_map>

namespace cistern::h5 {

/// Holds files under keys of the caller's choice, and closes the least recently used one to make
/// room. With the same calls on all ranks, the same files close, so they may be MPI-IO files.
class HandleManager {
public:
    using Key = std::uint64_t;

    /// A `capacity` of 0 sets no bound.
    explicit HandleManager(std::size_t capacity) noexcept : capacity_(capacity) {}

    /// The file under `key`, from `open` if it is not open. Valid until the next call.
    [[nodiscard]] hid_t get(Key key, const std::function<File()>& open);

    /// The same for a file that is open, which does not count as a use of it.
    [[nodiscard]] hid_t peek(Key key) const { return positions_.at(key)->file; }

    /// Keeps `objects`, which are handles within the open file under `key`, until that closes.
    void attach(Key key, std::shared_ptr<void> objects);

    /// Closes files until one more may be opened, here or elsewhere.
    void make_room();
    /// The file that `make_room` would close first, if any.
    [[nodiscard]] std::optional<Key> next_to_close() const;

    [[nodiscard]] bool is_open(Key key) const;
    [[nodiscard]] std::size_t capacity() const noexcept { return capacity_; }
    [[nodiscard]] std::size_t open_files() const noexcept { return files_.size(); }

    /// Closes the file, if it is open.
    void close(Key key);
    /// Closes every file, then throws the first failure.
    void close_all();

private:
    struct Entry {
        Key key;
        File file;
        std::shared_ptr<void> objects = {};
    };

    std::size_t capacity_;
    std::list<Entry> files_;  ///< The most recently used first.
    std::unordered_map<Key, std::list<Entry>::iterator> positions_;
};

}  // namespace cistern::h5
