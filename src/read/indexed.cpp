#include "read/indexed.hpp"

#include "base/failure.hpp"
#include "base/limits.hpp"
#include "base/message.hpp"
#include "base/row_ids.hpp"

#include <cstring>

namespace cistern::reader {
namespace {

/// Stays in the processor's cache from being read until its rows are picked.
constexpr std::uint64_t window_bytes = 256 * KiB;
/// Reading across a gap of this size costs about as much as another read.
constexpr std::uint64_t short_row_gap_bytes = 16 * KiB;

layout::IndexedBlock resolve(std::string_view name, const MutableBuffer& buffer,
                             const Block& block) {
    try {
        return layout::resolve_indexed(block, buffer.data, buffer);
    } catch (const Error&) {
        Failure::current().in(concat("read ", quote(name))).raise();
    }
}

}  // namespace

IndexedReading::IndexedReading(const Reader& reader, std::string_view name,
                               const MutableBuffer& buffer, const Block& block)
    : reader_(reader),
      name_(name),
      buffer_(buffer),
      block_(resolve(name, buffer, block)),
      row_bytes_(block_.row_elements() * buffer.type.size()) {
    // Checks the shape and the type, even without ids.
    reader.read_bytes(name, {buffer.type}, block_.place(block_.rows(0, 0)));
    const DatasetInfo info = reader.info(name);
    if (!info.filters.empty() && !info.chunks.empty()) {
        granule_ = info.chunks[block_.axis];
        band_granule_ = info.chunks[0];
    }
}

void IndexedReading::read(const Band& band, const RowRun& rows, std::byte* to, std::uint64_t first,
                          std::uint64_t count) const {
    Box box = band.box;
    box.offset[block_.axis] = rows.first;
    box.shape[block_.axis] = rows.count;
    reader_.read_bytes(name_, {buffer_.type, to, band.layers * count * block_.row_elements(), 0},
                       block_.place(box, first, count));
}

template <class Visit>
void IndexedReading::for_each_band(const Visit& visit) const {
    const Shape& shape = block_.global;
    if (shape.elements() == 0) {
        return;
    }
    Band band{block_.rows(0, shape[block_.axis]), 0, 1};
    if (block_.axis == 0) {
        visit(band);
        return;
    }
    // As much of axis 0 as a window holds, in whole chunks.
    const std::uint64_t layers_each = block_.layers() / shape[0];
    const std::uint64_t bytes_each = layers_each * shape[block_.axis] * row_bytes_;
    const std::uint64_t thickness =
        std::max<std::uint64_t>(window_bytes / bytes_each / band_granule_, 1) * band_granule_;
    for (std::uint64_t& first = band.box.offset[0]; first < shape[0]; first += thickness) {
        band.box.shape[0] = std::min(thickness, shape[0] - first);
        band.first_layer = first * layers_each;
        band.layers = band.box.shape[0] * layers_each;
        visit(band);
    }
}

template <class Run>
IndexedReading::Window IndexedReading::window_from(const Band& band, std::size_t begin,
                                                   std::size_t count, const Run& run) const {
    const std::uint64_t first = run(begin).first;
    const std::uint64_t reach =
        first + std::max<std::uint64_t>(window_bytes / (band.layers * row_bytes_), 1);
    const std::uint64_t limit = (reach + granule_ - 1) / granule_ * granule_;
    const std::uint64_t short_gap = short_row_gap_bytes / row_bytes_;
    std::uint64_t last = run(begin).end();
    constexpr std::size_t leap = 63;
    std::size_t end = begin + 1;
    for (; end < count && run(end).end() <= limit; last = run(end++).end()) {
        if (const std::size_t far = end + leap;
            far < count && run(far).end() <= std::min(limit, last + short_gap)) {
            end = far;  // No gap up to there can be long.
            continue;
        }
        const std::uint64_t next = run(end).first;
        if (next > last + short_gap && next / granule_ != (last - 1) / granule_) {
            break;
        }
    }
    return {begin, end, {first, last - first}};
}

template <class Run>
const std::byte* IndexedReading::load(const Band& band, const Window& window, const Run& run) {
    const auto [first, count] = window.rows;
    std::byte* const rows = window_.get(band.layers * count * row_bytes_).data();
    try {
        read(band, window.rows, rows, 0, count);
    } catch (const MismatchError&) {
        // A value that the buffer's type cannot hold is no error in a row that nobody asked for.
        for (std::size_t index = window.begin; index < window.end; ++index) {
            read(band, run(index), rows, run(index).first - first, count);
        }
    }
    return rows;
}

void IndexedReading::read_block() {
    const std::span<const std::uint64_t> ids = block_.ids->sorted();
    if (ids.empty() || row_bytes_ == 0) {
        return;
    }
    const auto run = [ids](std::size_t index) { return RowRun{ids[index], 1}; };
    const layout::RowArray stored(row_bytes_);
    const layout::RowArray destination(block_.memory, block_.axis);
    const layout::IdOrder order(*block_.ids, row_bytes_, layout::IdOrder::Direction::scatter);
    const std::size_t batch = std::min(ids.size(), 1 + 32 * KiB / row_bytes_);
    std::vector<std::uint32_t> in_window(batch);
    std::vector<std::byte> packed(batch * row_bytes_);
    const auto pick = [&](const Band& band, const Window& window, const std::byte* rows) {
        for (std::size_t first = window.begin; first < window.end; first += batch) {
            const std::size_t count = std::min(batch, window.end - first);
            for (std::size_t index = 0; index < count; ++index) {
                in_window[index] =
                    static_cast<std::uint32_t>(ids[first + index] - window.rows.first);
            }
            for (std::uint64_t layer = 0; layer < band.layers; ++layer) {
                stored.gather(rows + layer * window.rows.count * row_bytes_, {in_window, 0, count},
                              packed.data());
                order.scatter(packed.data(), first, count, destination,
                              destination.layer(buffer_.data, band.first_layer + layer));
            }
        }
    };
    for_each_band([&](const Band& band) {
        for (Window window; window.end < ids.size();) {
            window = window_from(band, window.end, ids.size(), run);
            pick(band, window, load(band, window, run));
        }
        for (std::uint64_t layer = 0; layer < band.layers; ++layer) {
            order.finish(destination, destination.layer(buffer_.data, band.first_layer + layer));
        }
    });
}

void IndexedReading::read_runs(std::span<const RowRun> runs, std::uint64_t rows,
                               std::byte* packed) {
    const auto run = [runs](std::size_t index) { return runs[index]; };
    for_each_band([&](const Band& band) {
        std::byte* const to = packed + band.first_layer * rows * row_bytes_;
        std::uint64_t done = 0;
        for (Window window; window.end < runs.size();) {
            window = window_from(band, window.end, runs.size(), run);
            if (window.end == window.begin + 1) {
                read(band, window.rows, to, done, rows);
                done += window.rows.count;
                continue;
            }
            const std::byte* const from = load(band, window, run);
            for (const RowRun& part : runs.subspan(window.begin, window.end - window.begin)) {
                for (std::uint64_t layer = 0; layer < band.layers; ++layer) {
                    const std::uint64_t row =
                        layer * window.rows.count + part.first - window.rows.first;
                    std::memcpy(to + (layer * rows + done) * row_bytes_, from + row * row_bytes_,
                                part.count * row_bytes_);
                }
                done += part.count;
            }
        }
    });
}

}  // namespace cistern::reader
