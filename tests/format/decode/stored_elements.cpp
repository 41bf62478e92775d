#include "base/codec/pipeline.hpp"
#include "format/decode/chunk_index.hpp"
#include "format/decode/dump.hpp"

namespace test {
namespace {

using namespace cistern;

void place_chunk(const decode::Dataset& dataset, const Shape& offset, decode::ByteSpan chunk,
                 std::span<std::byte> all) {
    const Shape& extents = std::get<decode::Chunked>(dataset.layout).shape;
    const std::size_t size = dataset.type.size;
    for (std::size_t from = 0; from < chunk.size() / size; ++from) {
        std::uint64_t rest = from;
        std::uint64_t to = 0;
        std::uint64_t stride = 1;
        bool is_inside = true;
        for (std::size_t axis = extents.size(); axis-- > 0; rest /= extents[axis]) {
            const std::uint64_t at = offset[axis] + rest % extents[axis];
            is_inside = is_inside && at < dataset.space.shape[axis];
            to += at * stride;
            stride *= dataset.space.shape[axis];
        }
        if (is_inside) {
            std::memcpy(&all[to * size], &chunk[from * size], size);
        }
    }
}

}  // namespace

std::optional<std::vector<std::byte>> stored_elements(const decode::Source& source,
                                                      const decode::File& file,
                                                      const decode::Dataset& dataset,
                                                      std::uint64_t most_bytes) {
    const std::uint64_t bytes = dataset.space.elements * dataset.type.size;
    if (bytes > most_bytes) {
        return std::nullopt;
    }
    const auto repeated = [&](const decode::Piece& piece) {
        std::vector<std::byte> all(bytes);
        for (std::size_t at = 0; !piece.bytes.empty() && at < bytes; at += piece.bytes.size()) {
            std::ranges::copy(piece.bytes, &all[at]);
        }
        return all;
    };
    const decode::Piece fill =
        dataset.fill.is_never_written ? decode::Piece() : dataset.fill.element;
    if (const auto* const compact = std::get_if<decode::Compact>(&dataset.layout)) {
        return repeated(compact->elements);
    }
    if (const auto* const contiguous = std::get_if<decode::Contiguous>(&dataset.layout)) {
        return repeated(contiguous->position ? source.load(*contiguous->position, bytes) : fill);
    }
    const auto* const chunked = std::get_if<decode::Chunked>(&dataset.layout);
    Pipeline pipeline = dataset.filters.pipeline;
    // On elements of variable length, libhdf5 gives shuffle no size, and skips it in every chunk.
    for (Filter& filter : pipeline) {
        if (filter.id == codec::id::shuffle && filter.parameters.empty()) {
            filter.parameters = {1};
        }
    }
    if (chunked == nullptr || chunked->bytes > most_bytes || !codec::is_supported(pipeline)) {
        return std::nullopt;
    }
    std::vector<std::byte> all = repeated(fill);
    std::vector<std::byte> chunk(chunked->bytes);
    codec::Decoder decoder;
    decode::ChunkIndex(file, dataset)
        .for_each([&](const Shape& offset, const codec::ChunkLocation& at) {
            decoder.decode(pipeline, {source.load(at.address, at.size).bytes, at.skipped}, chunk);
            place_chunk(dataset, offset, chunk, all);
        });
    return all;
}

}  // namespace test
