#include "format/encode/output.hpp"

#include "base/limits.hpp"
#include "format/checksum.hpp"

namespace cistern::format {
namespace {

/// Large enough for a file system, and small enough to stay in the processor's cache.
constexpr std::size_t piece_bytes = 1 * MiB;
constexpr std::size_t least_capacity = 1 * KiB;

}  // namespace

void Bytes::checksum_from(std::size_t start) { u32(checksum(from(start))); }

void Bytes::reserve(std::size_t count) {
    const std::size_t capacity = std::max({size_ + count, 2 * capacity_, least_capacity});
    auto storage = std::make_unique_for_overwrite<std::byte[]>(capacity);  // NOLINT(*-c-arrays)
    std::copy_n(storage_.get(), size_, storage.get());
    storage_ = std::move(storage);
    capacity_ = capacity;
}

Output::Output(std::uint64_t address, const Sink* sink) : start_(address), sink_(sink) {
    if (!only_counts()) {
        reserve(2 * piece_bytes);  // A piece ends with a whole structure.
    }
}

std::size_t Output::begin(std::string_view signature) {
    if (size() >= piece_bytes || only_counts()) {
        flush();
    }
    const std::size_t position = size();
    text(signature);
    return position;
}

void Output::pass(std::span<const std::byte> bytes) {
    flush();
    while (!bytes.empty()) {
        const std::size_t count = std::min(bytes.size(), piece_bytes);
        if (sink_ != nullptr) {
            (*sink_)(start_, bytes.first(count));
        }
        start_ += count;
        bytes = bytes.subspan(count);
    }
}

void Output::flush() {
    if (sink_ != nullptr && size() > 0) {
        (*sink_)(start_, from(0));
    }
    start_ += size();
    clear();
}

}  // namespace cistern::format
