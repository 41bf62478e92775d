/// \file
/// Keeps the number of open files bounded.
#pragma once

#include "base/sys/file.hpp"

#include <list>
#include <memory>
#include <unordered_map>

namespace cistern::reader {

/// How many files stay open where no collector's `max_open_files` applies.
inline constexpr std::size_t default_open_files = 64;

/// Stays open for as long as somebody holds it.
using Descriptor = std::shared_ptr<const sys::File>;

/// Holds descriptors under keys of the caller's choice, and lets the least recently used one go to
/// make room. Any thread may use it.
class OpenFiles {
public:
    using Key = std::uint64_t;

    /// A `capacity` of 0 sets no bound.
    explicit OpenFiles(std::size_t capacity = default_open_files) : capacity_(capacity) {}

    /// Null if there is none. Otherwise this counts as a use of it.
    [[nodiscard]] Descriptor find(Key key);
    void add(Key key, Descriptor descriptor);

    /// Closes files until one more may be opened, here or elsewhere.
    void make_room();
    void close(Key key);
    void close_all() { keep_at_most(0); }

private:
    using Files = std::list<std::pair<Key, Descriptor>>;

    void keep_at_most(std::size_t count);

    std::size_t capacity_;
    Files files_;  ///< The most recently used first.
    std::unordered_map<Key, Files::iterator> positions_;
};

}  // namespace cistern::reader
