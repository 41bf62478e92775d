#include "write/transport/output.hpp"

#include "base/layout/chunk_grid.hpp"
#include "base/limits.hpp"

#include <climits>

namespace cistern::transport {
namespace {

/// Small enough to stay in the processor's cache between packing and writing.
constexpr std::size_t staging_bytes = 512 * KiB;
/// A writer takes in others' bytes between its own writes, so those must not be too long.
constexpr std::size_t most_unpolled_bytes = 8 * MiB;

}  // namespace

ByteSpan StoredArray::span_of(const Box& part, std::size_t element_bytes) const {
    std::uint64_t first = 0;
    std::uint64_t last = 0;
    for (std::size_t axis = 0; axis < part.shape.size(); ++axis) {
        const std::uint64_t start = part.offset[axis] - box.offset[axis];
        first = first * box.shape[axis] + start;
        last = last * box.shape[axis] + start + part.shape[axis] - 1;
    }
    return {address + first * element_bytes, address + (last + 1) * element_bytes};
}

void Output::write(std::uint64_t address, std::span<const std::byte> bytes) {
    if (address != run_.end || is_full()) {
        flush();
        run_ = {address, address};
    }
    run_.end += bytes.size();
    auto* const start = const_cast<std::byte*>(bytes.data());  // `iovec` also serves for reading.
    if (!pieces_.empty() &&
        static_cast<std::byte*>(pieces_.back().iov_base) + pieces_.back().iov_len == start) {
        pieces_.back().iov_len += bytes.size();
    } else {
        pieces_.push_back({start, bytes.size()});
    }
}

std::byte* Output::stage(std::uint64_t address, std::size_t size) {
    if (address != run_.end || is_full() || staged_ + size > staging_bytes) {
        flush();
    }
    std::byte* const room = staging_.get(std::max(size, staging_bytes)).data() + staged_;
    write(address, {room, size});
    staged_ += size;
    return room;
}

void Output::write(const StoredArray& array, const plan::SourceBlock& source, const Box& part) {
    const std::size_t element_bytes = source.type().size();
    const auto address_of = [&](const Box& box) { return array.span_of(box, element_bytes).start; };
    const std::uint64_t run_bytes = layout::View::dense(array.box.shape, element_bytes)
                                        .part(part, array.box.offset)
                                        .run_bytes();
    for (const Box& run : layout::slabs_of(part, run_bytes / element_bytes)) {
        if (const auto bytes = source.run(run); bytes && bytes->size() >= 4 * KiB) {
            write(address_of(run), *bytes);
            continue;
        }
        for (const Box& slab : layout::slabs_of(run, staging_bytes / element_bytes)) {
            source.pack(slab, stage(address_of(slab), slab.shape.elements() * element_bytes));
        }
    }
}

void Output::flush() {
    staged_ = 0;
    if (pieces_.empty()) {
        return;
    }
    if (is_local(run_)) {
        file_.write(run_, pieces_);
    } else {
        forwarder_->write(run_.start, pieces_);
    }
    pieces_.clear();
    run_.start = run_.end;
}

bool Output::is_full() const noexcept {
    return pieces_.size() == IOV_MAX ||
           (forwarder_ != nullptr && run_.end - run_.start >= most_unpolled_bytes);
}

}  // namespace cistern::transport
