#include "vtkhdf/grids.hpp"

namespace cistern::program {
namespace {

/// The rows of all partitions, one after the other. `pick` gives the quantity of a grid.
void add_rows(ArrayWriter& arrays, const std::string& path,
              const std::vector<Partition>& partitions,
              const std::function<const Quantity&(const Grid&)>& pick, ArrayWriter::Use use) {
    std::vector<Segment> segments;
    std::uint64_t total = 0;
    const bool on_cells = pick(*partitions.front().points.front().grid).on_cells;
    for (const Partition& partition : partitions) {
        for (const auto& [grid, rows] : on_cells ? partition.cells : partition.points) {
            const Quantity& quantity = pick(*grid);
            const Shape& shape = grid->shape_of(quantity);
            Segment* const last = segments.empty() ? nullptr : &segments.back();
            if (last != nullptr && last->quantity == &quantity && last->rows &&
                last->rows->first + last->rows->count == rows.first) {
                last->target.shape[0] = last->rows->count += rows.count;
            } else {
                segments.push_back({&quantity,
                                    shape,
                                    {{total}, {rows.count}},
                                    shape.size() == 1 ? std::optional(rows) : std::nullopt});
            }
            total += rows.count;
        }
    }
    arrays.add(path, {total}, segments, use);
}

/// One of VTK's lists. An empty partition has `empty_length` zeros in it.
void add_lists(ArrayWriter& arrays, const std::string& path, const Type& type,
               const std::vector<Partition>& partitions, std::optional<Stored> Partition::*member,
               std::uint64_t empty_length) {
    std::vector<std::pair<Stored, Box>> parts;
    std::uint64_t total = 0;
    for (const Partition& partition : partitions) {
        const std::optional<Stored>& list = partition.*member;
        const std::uint64_t length = list ? list->part.shape[0] : empty_length;
        if (list) {
            parts.emplace_back(*list, Box{{total}, {length}});
        }
        total += length;
    }
    arrays.file().add_array(path, type, {total}, parts);
}

std::uint64_t count_rows(const std::vector<Stretch>& stretches) {
    std::uint64_t count = 0;
    for (const Stretch& stretch : stretches) {
        count += stretch.rows.count;
    }
    return count;
}

void add_counts(IndexFile& file, const std::string& name, const std::vector<Partition>& partitions,
                const std::function<std::uint64_t(const Partition&)>& count_of) {
    file.add_values<std::int64_t>(
        "VTKHDF/NumberOf" + name, {partitions.size()},
        [&](std::uint64_t index, std::span<std::int64_t> counts) {
            for (std::int64_t& count : counts) {
                count = static_cast<std::int64_t>(count_of(partitions[index++]));
            }
        });
}

}  // namespace

void add_unstructured(ArrayWriter& arrays, const std::vector<Partition>& partitions) {
    IndexFile& file = arrays.file();
    arrays.begin("UnstructuredGrid");
    add_counts(file, "Points", partitions,
               [](const Partition& partition) { return count_rows(partition.points); });
    add_counts(file, "Cells", partitions,
               [](const Partition& partition) { return count_rows(partition.cells); });
    add_counts(file, "ConnectivityIds", partitions, [](const Partition& partition) {
        return partition.connectivity ? partition.connectivity->part.shape[0] : 0;
    });
    add_lists(arrays, "VTKHDF/Types", type_of<std::uint8_t>(), partitions, &Partition::types, 0);
    add_lists(arrays, "VTKHDF/Offsets", type_of<std::int64_t>(), partitions, &Partition::offsets,
              1);
    add_lists(arrays, "VTKHDF/Connectivity", type_of<std::int64_t>(), partitions,
              &Partition::connectivity, 0);
    if (partitions.front().points.empty()) {
        file.add_uniform("VTKHDF/Points", type_of<double>(), {0, 3}, 0);
        return;
    }
    add_rows(arrays, "VTKHDF/Points", partitions, &Grid::position, ArrayWriter::Use::coordinates);
    arrays.for_each_quantity("VTKHDF", *partitions.front().points.front().grid,
                             [&](const std::string& path, std::size_t index) {
                                 const auto pick = [&](const Grid& grid) -> const Quantity& {
                                     return grid.quantities[index];
                                 };
                                 add_rows(arrays, path, partitions, pick, ArrayWriter::Use::values);
                             });
}

}  // namespace cistern::program
