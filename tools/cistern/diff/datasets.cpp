#include "diff/datasets.hpp"

#include "base/layout/chunk_grid.hpp"
#include "base/threads.hpp"
#include "numbers.hpp"
#include "pieces.hpp"

#include <set>

namespace cistern::program::diff {
namespace {

/// The shape of the tiles that are compared at a time. A tile is at least as long as a filtered
/// chunk of either dataset, so that no chunk is decoded more than a few times.
Shape tile_shape(const DatasetInfo& left, const DatasetInfo& right) {
    constexpr std::uint64_t cached_bytes = 256 << 10;  // A tile of each stays in the core's cache.
    constexpr std::uint64_t most_bytes = 64 << 20;     // Unless a single chunk has more.
    DatasetInfo common = left.chunks.empty() ? right : left;
    common.type = left.type.size() < right.type.size() ? right.type : left.type;
    common.filters.clear();
    std::uint64_t most_elements = most_bytes / common.type.size();
    for (const DatasetInfo* const info : {&left, &right}) {
        if (info->filters.empty()) {
            continue;
        }
        if (common.filters.empty()) {
            common.chunks = info->chunks;
            common.filters = info->filters;
        }
        std::ranges::transform(common.chunks, info->chunks, common.chunks.begin(),
                               std::ranges::max);
        most_elements = std::max(most_elements, info->chunks.elements());
    }
    while (!common.filters.empty() && common.chunks.elements() > most_elements) {
        std::uint64_t& longest = *std::ranges::max_element(common.chunks);
        longest = (longest + 1) / 2;
    }
    return piece_shape(common, cached_bytes);
}

/// The tiles in which either dataset stores anything. Nothing if that may be all.
std::optional<std::vector<std::uint64_t>> stored_tiles(const ComparedDataset& left,
                                                       const ComparedDataset& right,
                                                       const layout::ChunkGrid& tiles) {
    std::vector<Box> blocks;
    for (const ComparedDataset* const dataset : {&left, &right}) {
        const Coverage coverage = coverage_of(dataset->reader, dataset->name, dataset->info);
        if (coverage.unwritten_elements == 0) {
            return std::nullopt;
        }
        blocks.insert(blocks.end(), coverage.stored.begin(), coverage.stored.end());
    }
    std::set<std::uint64_t> touched;
    for (const Box& block : blocks) {
        std::ranges::copy(tiles.touching(block), std::inserter(touched, touched.end()));
    }
    return std::vector(touched.begin(), touched.end());
}

/// Reads one dataset's tiles, for one thread.
class TileReader {
public:
    explicit TileReader(const ComparedDataset& dataset)
        : dataset_(dataset),
          is_read_as_stored_(memory_type(dataset.info.type) == dataset.info.type),
          boxes_(dataset.reader, dataset.name, dataset.info.shape, dataset.info.type) {}

    /// Valid until the next call.
    Elements read(const Box& box) {
        if (is_read_as_stored_) {
            return {dataset_.info.type, boxes_.read(box)};
        }
        value_ = dataset_.reader.read_value(dataset_.name, box);
        return {value_->type, value_->bytes};
    }

private:
    const ComparedDataset& dataset_;
    bool is_read_as_stored_;
    BoxReader boxes_;
    std::optional<Value> value_;
};

struct TileWorker {
    TileReader left;
    TileReader right;
    Differences found = {};
    std::uint64_t elements_seen = 0;

    Differences compare_in(const Box& box, const Tolerance& tolerance) {
        return compare(left.read(box), right.read(box), box, tolerance);
    }
};

}  // namespace

Differences compare(const ComparedDataset& left, const ComparedDataset& right,
                    const Tolerance& tolerance, Progress& progress) {
    // A thread takes neighbouring tiles, so that the kernel sees it read in sequence.
    constexpr std::uint64_t tiles_per_task = 16;
    const Shape& shape = left.info.shape;
    if (shape.elements() == 0) {
        return {};
    }
    const layout::ChunkGrid tiles(shape, tile_shape(left.info, right.info));
    const auto stored = stored_tiles(left, right, tiles);
    const std::uint64_t count = stored ? stored->size() : tiles.count();
    const std::uint64_t tasks = (count + tiles_per_task - 1) / tiles_per_task;
    std::vector<TileWorker> workers(tasks > 1 ? default_threads() : 1,
                                    {TileReader(left), TileReader(right)});
    parallel_for(tasks, workers.size(), [&](std::size_t task, std::size_t slot) {
        TileWorker& worker = workers[slot];
        const std::uint64_t end = std::min(count, (task + 1) * tiles_per_task);
        for (std::uint64_t i = task * tiles_per_task; i < end; ++i) {
            const Box box = tiles.box(stored ? (*stored)[i] : i);
            worker.found.add(worker.compare_in(box, tolerance));
            worker.elements_seen += box.shape.elements();
        }
        if (slot == 0) {
            progress.show(static_cast<double>(end) / static_cast<double>(count));
        }
    });

    Differences found;
    std::uint64_t unwritten = shape.elements();
    for (const TileWorker& worker : workers) {
        found.add(worker.found);
        unwritten -= worker.elements_seen;
    }
    if (unwritten > 0) {  // The first of these elements stands for them all.
        std::uint64_t tile = 0;
        while (tile < stored->size() && (*stored)[tile] == tile) {
            ++tile;
        }
        Differences rest = workers.front().compare_in(
            {tiles.box(tile).offset, Shape::filled(shape.size(), 1)}, tolerance);
        rest.elements *= unwritten;
        found.add(rest);
    }
    return found;
}

}  // namespace cistern::program::diff
