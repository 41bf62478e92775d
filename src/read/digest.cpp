#include "read/digest.hpp"

#include "base/limits.hpp"
#include "base/type_node.hpp"
#include "read/request.hpp"

#include <libdeflate.h>

#include <algorithm>

namespace cistern::reader {
namespace {

constexpr std::uint64_t piece_bytes = 512 * KiB;
constexpr std::uint64_t piece_count = 16;

/// Pieces that are whole along the last axes, and lie on the diagonal of the others.
std::vector<Box> pieces_of(const Shape& shape, std::size_t element_bytes) {
    const Shape origin = Shape::filled(shape.size(), 0);
    if (shape.elements() * element_bytes <= piece_count * piece_bytes || shape.empty()) {
        return {{origin, shape}};
    }
    Shape piece = shape;
    std::uint64_t room = piece_bytes / element_bytes;
    for (std::size_t axis = shape.size(); axis-- > 0;) {
        piece[axis] = std::clamp<std::uint64_t>(room, 1, shape[axis]);
        room /= piece[axis];
    }
    std::vector<Box> pieces(piece_count, {origin, piece});
    constexpr std::uint64_t gaps = piece_count - 1;
    for (std::size_t index = 0; index < pieces.size(); ++index) {
        for (std::size_t axis = 0; axis < shape.size(); ++axis) {
            const std::uint64_t last = shape[axis] - piece[axis];
            pieces[index].offset[axis] = last / gaps * index + last % gaps * index / gaps;
        }
    }
    return pieces;
}

}  // namespace

std::uint64_t digest_of(const Dataset& dataset) {
    const Shape& shape = dataset.shape();
    const Type& type = dataset.type();
    std::uint32_t digest = libdeflate_crc32(0, shape.data(), shape.size() * sizeof(std::uint64_t));
    if (!is_writable(type) || shape.elements() == 0) {
        return digest;
    }
    std::vector<std::byte> bytes;
    for (const Box& piece : pieces_of(shape, type.size())) {
        const std::uint64_t count = piece.shape.elements();
        bytes.assign(count * type.size(), std::byte{});
        read_block(dataset, shape.empty() ? scalar() : placed(shape, piece.offset, piece.shape),
                   {type, bytes.data(), count});
        digest = libdeflate_crc32(digest, bytes.data(), bytes.size());
    }
    return digest;
}

}  // namespace cistern::reader
