#include "hdf5/index_damage.hpp"

#include "base/codec/fletcher32.hpp"
#include "base/failure.hpp"
#include "base/message.hpp"
#include "hdf5/fields.hpp"

namespace cistern::h5 {
namespace {

using codec::ChunkLocation;
using codec::ChunkOffset;
using codec::digest_of;

/// Whether `holds` is true of some number that differs from `value` in one of the bits that numbers
/// below `bound` use.
template <class Predicate>
bool is_one_bit_from(std::uint64_t value, std::uint64_t bound, const Predicate& holds) {
    for (std::uint64_t bit = 1; bit != 0 && bit < bound; bit <<= 1U) {
        if (holds(value ^ bit)) {
            return true;
        }
    }
    return false;
}

/// Whether the bytes at `address` are a sound chunk too, and another one. In a copy of the dataset,
/// an address may differ by one bit by chance; then they are not.
bool is_rival(const Image& image, std::uint64_t address, const ChunkLocation& chunk) {
    const std::vector<std::byte> bytes = bytes_at(image, address, chunk.size);
    Outcome failure;
    attempt(failure, [&] { static_cast<void>(codec::verify(bytes)); });
    return !failure && !codec::are_zeros(bytes) &&
           bytes != bytes_at(image, chunk.address, chunk.size);
}

/// Whether flipping one bit of an entry gives it the digest `wanted`. A wrong size is not looked
/// for: rewriting a chunk may cause it, and if it is damage the chunk does not decode.
bool has_flipped_bit(const ChunkTree& tree, const Shape& shape, std::size_t filters,
                     ChunkOffset offset, const ChunkLocation& chunk, std::uint64_t wanted) {
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        Shape moved = offset;
        if (is_one_bit_from(offset[axis], shape[axis], [&](std::uint64_t position) {
                moved[axis] = position;
                return digest_of(moved, chunk) == wanted;
            })) {
            return true;
        }
    }
    const auto fits_mask = [&](std::uint64_t mask) {
        return digest_of(offset, {chunk.address, chunk.size, static_cast<std::uint32_t>(mask)}) ==
               wanted;
    };
    const auto fits_address = [&](std::uint64_t relative) {
        const std::uint64_t address = tree.base() + relative;
        return digest_of(offset, {address, chunk.size, chunk.skipped}) == wanted &&
               is_rival(tree.image(), address, chunk);
    };
    return is_one_bit_from(chunk.skipped, std::uint64_t{1} << filters, fits_mask) ||
           is_one_bit_from(chunk.address - tree.base(), tree.image().size(), fits_address);
}

}  // namespace

void check_for_damage(const ChunkTree& tree, const codec::ChunkRecord& record, const Shape& shape,
                      std::size_t filters) {
    codec::ChunkRecord found;
    tree.for_each(ChunkTree::all_rows, [&](ChunkOffset offset, const ChunkLocation& chunk) {
        if (!std::ranges::equal(offset, shape, std::less())) {
            throw_damaged_index(concat("a chunk at ", Shape(offset), " lies outside the dataset"));
        }
        found.add(offset, chunk);
    });
    const std::uint64_t difference = record.total_digest() - found.total_digest();
    if (difference == 0) {
        return;
    }
    if (found.count < record.count && tree.has_lost_entries()) {
        throw_damaged_index(concat("expected ", record.count, " chunks, found ", found.count));
    }
    if (found.count != record.count || found.stored_bytes != record.stored_bytes) {
        return;
    }
    tree.for_each(ChunkTree::all_rows, [&](ChunkOffset offset, const ChunkLocation& chunk) {
        const std::uint64_t wanted = digest_of(offset, chunk) + difference;
        if (has_flipped_bit(tree, shape, filters, offset, chunk, wanted)) {
            throw_damaged_index(concat("the entry at ", Shape(offset), " is not as recorded"));
        }
    });
}

}  // namespace cistern::h5
