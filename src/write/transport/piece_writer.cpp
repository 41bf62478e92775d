#include "write/transport/piece_writer.hpp"

#include "base/layout/chunk_grid.hpp"
#include "base/limits.hpp"

#include <algorithm>

namespace cistern::transport {
namespace {

/// The structs that hold a slab stay in the cache, and a slab is still worth a system call.
constexpr std::uint64_t slab_bytes = 512 * KiB;
constexpr std::uint64_t most_band_bytes = 64 * MiB;

/// Whether the last element of a box comes after that of the `other`, in C order.
bool ends_after(const Box& box, const Box& other) {
    for (std::size_t axis = 0; axis < box.shape.size(); ++axis) {
        const std::uint64_t end = box.offset[axis] + box.shape[axis];
        if (const std::uint64_t other_end = other.offset[axis] + other.shape[axis];
            end != other_end) {
            return end > other_end;
        }
    }
    return false;
}

/// The planes of a transposed block from a slab on, unless there would be too few to gain anything.
std::optional<Box> band_from(const Box& slab, const plan::SourceBlock& source) {
    const Box& block = source.box();
    const std::size_t across = source.memory().closest_axis();
    Box band = slab;
    for (std::size_t axis = across + 1; axis < band.shape.size(); ++axis) {
        band.offset[axis] = block.offset[axis];
        band.shape[axis] = block.shape[axis];
    }
    const std::uint64_t depth = slab.shape[across];
    const std::uint64_t slabs =
        std::min((source.memory().depth_of_two_lines() + depth - 1) / depth,
                 most_band_bytes / (band.shape.elements() * source.type().size()));
    band.shape[across] =
        std::min(slabs * depth, block.offset[across] + block.shape[across] - slab.offset[across]);
    return band.shape[across] > depth ? std::optional(band) : std::nullopt;
}

}  // namespace

void PieceWriter::write(const StoredArray& array, const plan::SourceBlock& source,
                        const Box& piece) {
    const layout::View& memory = source.memory();
    const std::uint64_t slab_elements =
        std::max<std::uint64_t>(slab_bytes / source.type().size(), 1);
    if (source.is_folded() || source.box().shape.elements() <= slab_elements ||
        memory.run_bytes() >= layout::cache_line_bytes) {
        output_.write(array, source, piece);
        return;
    }
    const bool is_transposed = memory.is_transposed();
    const bool is_small = piece.shape.elements() < slab_elements;  // In order, it joins others.
    for (Box& slab : layout::slabs_of(piece, slab_elements)) {
        if (is_transposed) {
            output_.write(array, advance_band(source, slab) ? *band_ : source, slab);
        } else if (is_small) {
            output_.write(array, source, slab);
        } else {
            const std::byte* const place = source.address_of(slab);
            waiting_.emplace(place, Slab{array, &source, std::move(slab)});
        }
    }
}

bool PieceWriter::write_waiting() {
    if (waiting_.empty()) {
        return false;
    }
    const auto first = waiting_.extract(waiting_.begin());
    const auto& [array, source, box] = first.mapped();
    output_.write(array, *source, box);
    return true;
}

bool PieceWriter::advance_band(const plan::SourceBlock& source, const Box& slab) {
    // Bands only move forward. Blocks that lie side by side would else replace each other's.
    if (band_ && !ends_after(slab, band_->box())) {
        return band_source_ == &source && layout::intersect(slab, band_->box()) == slab;
    }
    const std::optional<Box> box = band_from(slab, source);
    if (!box) {
        return false;
    }
    output_.flush();  // It may still refer to the last band.
    band_.reset();
    std::byte* const bytes = band_memory_.get(box->shape.elements() * source.type().size()).data();
    source.pack(*box, bytes);
    band_source_ = &source;
    band_.emplace(plan::SourceBlock::packed(source.type(), bytes, *box));
    return true;
}

}  // namespace cistern::transport
