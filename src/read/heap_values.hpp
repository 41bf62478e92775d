/// \file
/// Following the elements of one read to their values of variable length.
#pragma once

#include "base/limits.hpp"
#include "format/decode/elements.hpp"

#include <cistern/error.hpp>

#include <atomic>

namespace cistern::reader {

/// Each value belongs to one element, unless it is the fill value. So together they are not much
/// larger than the file. This ends a read in which crafted elements all point to one long value.
class HeapValues {
public:
    explicit HeapValues(const format::decode::File& file)
        : file_(file), bytes_left_(static_cast<std::int64_t>(file.end() + 64 * MiB)) {}

    /// Any thread may call it.
    [[nodiscard]] format::decode::Piece of(const format::decode::Datatype& type,
                                           const std::byte* element) {
        format::decode::Piece value =
            format::decode::variable_length_value(file_, type, {element, type.size});
        const auto excess = static_cast<std::int64_t>(value.bytes.size()) - free_bytes_each;
        if (excess > 0 && bytes_left_.fetch_sub(excess) < excess) {
            throw UnsupportedError("its values of variable length are far larger than its file");
        }
        return value;
    }

private:
    static constexpr std::int64_t free_bytes_each = 16;

    const format::decode::File& file_;
    std::atomic<std::int64_t> bytes_left_;
};

}  // namespace cistern::reader
