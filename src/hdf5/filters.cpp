#include "hdf5/filters.hpp"

#include "base/codec/codec.hpp"
#include "base/codec/pipeline.hpp"
#include "base/limits.hpp"
#include "hdf5/check.hpp"

#include <algorithm>

namespace cistern::h5 {
namespace {

/// HDF5 cannot hold a larger chunk in the file formats that it shares with version 1.8.
constexpr std::size_t max_chunk_bytes = 4 * GiB - 1;

/// A chunk, in memory that HDF5 can take over.
struct Chunk {
    explicit Chunk(std::size_t room) : memory(H5allocate_memory(room, false)), capacity(room) {
        if (!memory) {
            throw std::bad_alloc();
        }
    }

    [[nodiscard]] codec::Output room() const {
        return {static_cast<std::byte*>(memory.get()), capacity};
    }

    struct Free {
        void operator()(void* block) const noexcept { H5free_memory(block); }
    };
    std::unique_ptr<void, Free> memory;
    std::size_t capacity;
    std::size_t size = 0;
};

Chunk compress(codec::Codec& codec, codec::Input in, std::span<const unsigned> parameters) {
    Chunk chunk(codec.bound(in.size()));
    chunk.size = codec.compress(in, chunk.room(), parameters, 1);
    return chunk;
}

/// HDF5 does not tell a filter the chunk's size, so the buffer grows until the stream fits.
Chunk decompress(codec::Codec& codec, codec::Input in) {
    for (std::size_t room = std::max(2 * in.size(), 1 * MiB); room < 2 * max_chunk_bytes;
         room *= 2) {
        Chunk chunk(std::min(room, max_chunk_bytes));
        if (const auto size = codec.decompress(in, chunk.room())) {
            chunk.size = *size;
            return chunk;
        }
    }
    throw FormatError("a chunk is damaged: it inflates past 4 GiB");
}

/// An `H5Z_func_t`: replaces `*buffer` and returns its used size, or 0 for a failure.
template <int Id>
std::size_t run_filter(unsigned flags, std::size_t parameter_count, const unsigned* parameters,
                       std::size_t size, std::size_t* capacity, void** buffer) noexcept {
    try {
        const auto codec = codec::make_codec(Id);
        const codec::Input in(static_cast<const std::byte*>(*buffer), size);
        Chunk chunk = (flags & H5Z_FLAG_REVERSE) != 0
                          ? decompress(*codec, in)
                          : compress(*codec, in, {parameters, parameter_count});
        H5free_memory(*buffer);
        *buffer = chunk.memory.release();
        *capacity = chunk.capacity;
        return chunk.size;
    } catch (const std::exception& error) {
        push_error(error, H5E_PLINE, H5E_CANTFILTER);
        return 0;
    }
}

template <int Id>
void lend(const char* name) {
    if (H5Zfilter_avail(Id) > 0) {
        return;
    }
    const H5Z_class2_t filter{H5Z_CLASS_T_VERS, Id, 1, 1, name, nullptr, nullptr, run_filter<Id>};
    check(H5Zregister(&filter), "register the filter", name);
}

}  // namespace

void register_filters() {
    const Quiet quiet;
    lend<codec::id::zstd>("zstd");
    lend<codec::id::lz4>("lz4");
    lend<codec::id::lzf>("lzf");
}

}  // namespace cistern::h5
