/// \file
/// HDF5's LZ4 filter: the original size and the block size, then each block behind its stored
/// size, all big-endian. A block that is stored at its own size is not compressed.

#include "base/codec/codec.hpp"
#include "base/limits.hpp"

#include <lz4.h>

#include <algorithm>

namespace cistern::codec {
namespace {

constexpr std::size_t total_field_bytes = 8;
constexpr std::size_t size_field_bytes = 4;
constexpr std::size_t header_bytes = total_field_bytes + size_field_bytes;
constexpr std::size_t max_block_bytes = 1 * GiB;

/// Splits off the first `count` bytes.
Input take(Input& in, std::uint64_t count) {
    if (count > in.size()) {
        throw_damaged("lz4");
    }
    const Input first = in.first(count);
    in = in.subspan(count);
    return first;
}

std::size_t store_block(Input block, Output out) {
    std::ranges::copy(block, out.begin());
    return block.size();
}

std::size_t compress_block(Input block, Output out) {
    const auto size = static_cast<int>(block.size());
    const int stored = LZ4_compress_default(reinterpret_cast<const char*>(block.data()),
                                            reinterpret_cast<char*>(out.data()), size, size - 1);
    return stored > 0 ? static_cast<std::size_t>(stored) : store_block(block, out);
}

/// `put_block` writes one block, and returns its stored size.
std::size_t put_stream(Input in, Output out, std::size_t (*put_block)(Input, Output)) {
    put_big_endian(in.size(), out.first(total_field_bytes));
    put_big_endian(std::min(in.size(), max_block_bytes),
                   out.subspan(total_field_bytes, size_field_bytes));
    std::size_t size = header_bytes;
    while (!in.empty()) {
        const Input block = take(in, std::min(in.size(), max_block_bytes));
        const std::size_t stored = put_block(block, out.subspan(size + size_field_bytes));
        put_big_endian(stored, out.subspan(size, size_field_bytes));
        size += size_field_bytes + stored;
    }
    return size;
}

void decompress_block(Input stored, Output block) {
    if (stored.size() == block.size()) {
        std::ranges::copy(stored, block.begin());
        return;
    }
    const auto size = static_cast<int>(block.size());
    if (std::max(stored.size(), block.size()) > LZ4_MAX_INPUT_SIZE ||
        LZ4_decompress_safe(reinterpret_cast<const char*>(stored.data()),
                            reinterpret_cast<char*>(block.data()), static_cast<int>(stored.size()),
                            size) != size) {
        throw_damaged("lz4");
    }
}

class Lz4 final : public Codec {
public:
    [[nodiscard]] std::size_t bound(std::size_t size) const override {
        return header_bytes + size + size_field_bytes * (size / max_block_bytes + 1);
    }

    /// Readers take the block size from the stream, so the filter's parameter binds nobody.
    std::size_t compress(Input in, Output out, std::span<const unsigned> /*parameters*/,
                         std::size_t /*planes*/) override {
        return put_stream(in, out, compress_block);
    }

    [[nodiscard]] std::size_t store(Input in, Output out) const override {
        return put_stream(in, out, store_block);
    }

    std::optional<std::size_t> decompress(Input in, Output out) override {
        const std::uint64_t total = get_big_endian(take(in, total_field_bytes));
        const std::uint64_t block_bytes = get_big_endian(take(in, size_field_bytes));
        if (total > out.size()) {
            return std::nullopt;
        }
        // Each turn uses up input, so the loop ends even if the block size is 0.
        for (std::uint64_t done = 0; done < total; done += block_bytes) {
            const std::uint64_t stored = get_big_endian(take(in, size_field_bytes));
            decompress_block(take(in, stored),
                             out.subspan(done, std::min(block_bytes, total - done)));
        }
        return total;
    }
};

}  // namespace

std::unique_ptr<Codec> make_lz4() { return std::make_unique<Lz4>(); }

}  // namespace cistern::codec
