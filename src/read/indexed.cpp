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
    read({}, nullptr);  // Checks the shape and the type, even without ids.
    const DatasetInfo info = reader.info(name);
    if (!info.filters.empty() && !info.chunks.empty()) {
        granule_ = info.chunks[0];
    }
}

void IndexedReading::read(const RowRun& rows, std::byte* to) const {
    reader_.read_bytes(name_, {buffer_.type, to, rows.count * block_.row_elements(), 0},
                       block_.rows(rows.first, rows.count));
}

template <class Run>
IndexedReading::Window IndexedReading::window_from(std::size_t begin, std::size_t count,
                                                   const Run& run) const {
    const std::uint64_t first = run(begin).first;
    const std::uint64_t reach = first + std::max<std::uint64_t>(window_bytes / row_bytes_, 1);
    const std::uint64_t limit = (reach + granule_ - 1) / granule_ * granule_;
    const std::uint64_t short_gap = short_row_gap_bytes / row_bytes_;
    std::uint64_t last = run(begin).end();
    std::size_t end = begin + 1;
    for (; end < count && run(end).end() <= limit; last = run(end++).end()) {
        const std::uint64_t next = run(end).first;
        if (next > last + short_gap && next / granule_ != (last - 1) / granule_) {
            break;
        }
    }
    return {begin, end, {first, last - first}};
}

template <class Run>
const std::byte* IndexedReading::load(const Window& window, const Run& run) {
    std::byte* const rows = window_.get(window.rows.count * row_bytes_).data();
    try {
        read(window.rows, rows);
    } catch (const MismatchError&) {
        // A value that the buffer's type cannot hold is no error in a row that nobody asked for.
        for (std::size_t index = window.begin; index < window.end; ++index) {
            read(run(index), rows + (run(index).first - window.rows.first) * row_bytes_);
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
    const layout::RowArray destination(block_.memory);
    const std::size_t batch = std::min(ids.size(), 1 + 32 * KiB / row_bytes_);
    std::vector<std::uint32_t> in_window(batch);
    std::vector<std::byte> packed(batch * row_bytes_);
    for (Window window; window.end < ids.size();) {
        window = window_from(window.end, ids.size(), run);
        const std::byte* const rows = load(window, run);
        for (std::size_t first = window.begin; first < window.end; first += batch) {
            const std::size_t count = std::min(batch, window.end - first);
            for (std::size_t index = 0; index < count; ++index) {
                in_window[index] =
                    static_cast<std::uint32_t>(ids[first + index] - window.rows.first);
            }
            stored.gather(rows, {in_window, 0, count}, packed.data());
            destination.scatter(packed.data(), {block_.ids->positions(), first, count},
                                buffer_.data);
        }
    }
}

void IndexedReading::read_runs(std::span<const RowRun> runs, std::byte* packed) {
    const auto run = [runs](std::size_t index) { return runs[index]; };
    for (Window window; window.end < runs.size() && row_bytes_ > 0;) {
        window = window_from(window.end, runs.size(), run);
        if (window.end == window.begin + 1) {
            read(window.rows, packed);
            packed += window.rows.count * row_bytes_;
            continue;
        }
        const std::byte* const rows = load(window, run);
        for (const RowRun& part : runs.subspan(window.begin, window.end - window.begin)) {
            std::memcpy(packed, rows + (part.first - window.rows.first) * row_bytes_,
                        part.count * row_bytes_);
            packed += part.count * row_bytes_;
        }
    }
}

}  // namespace cistern::reader
