#include "base/path.hpp"
#include "conventions/mesh/amr_grid.hpp"
#include "conventions/mesh/group.hpp"

namespace cistern::mesh {
namespace {

using conventions::checked;
using conventions::child;

/// Runs `work`, and has what it throws name the patch.
template <class Work>
void about_patch(std::size_t index, const Work& work) {
    try {
        work();
    } catch (const Error&) {
        Failure::current().in(concat("patch ", index)).raise();
    }
}

void describe_grid(Writer& writer, std::string_view name, const AmrGrid& grid) {
    std::vector<std::uint64_t> ratios;
    for (const Shape& ratio : grid.ratios) {
        ratios.insert(ratios.end(), ratio.begin(), ratio.end());
    }
    mark_group(writer, name, Kind::amr);
    writer.set_attribute(name, "levels", static_cast<std::int64_t>(grid.levels()));
    writer.set_attribute(name, "origin", grid.origin);
    writer.set_attribute(name, "spacing", grid.spacing);
    if (!ratios.empty()) {
        // Flat, since netCDF refuses a file in which an attribute has several axes.
        writer.set_attribute(name, "refinement_ratios", ratios);
    }
    if (!grid.unit.empty()) {
        writer.set_attribute(name, "unit", grid.unit);
    }
}

/// A block cannot be flattened to two axes, so components between ghost cells need a copy.
Payload without_ghosts(const Buffer& buffer, const PatchArray& array) {
    const layout::View packed = array.packed(buffer.type.size());
    std::vector<std::byte> bytes(packed.shape.elements() * buffer.type.size());
    layout::copy(buffer.data, array.view(buffer), bytes.data(), packed);
    return detail::own(buffer.type, std::move(bytes));
}

void put_patch(Writer& writer, const std::string& dataset, Payload data, const Shape& cells,
               const PatchLayout& layout, const DatasetOptions& options) {
    const Block rows = joined(field_shape(cells.elements(), layout.components));
    const PatchArray array(cells, layout.ghosts, layout.components, data.buffer.count);
    if (data.buffer.data == nullptr) {
        throw UsageError("expected an array, received a null pointer");
    }
    if (!array.has_ghosts()) {
        writer.put(dataset, std::move(data), rows, options);
    } else if (layout.components == 1) {
        writer.put(dataset, std::move(data), array.select(joined(cells)), options);
    } else {
        writer.put(
            dataset,
            without_ghosts(layout::viewable_as(std::move(data), array.outer()).buffer, array), rows,
            options);
    }
}

}  // namespace

AmrWriter::AmrWriter(Writer& writer, std::string_view name, AmrGrid grid,
                     std::vector<Patch> patches)
    : writer_(&writer), patches_(std::move(patches)) {
    std::vector<std::vector<std::int32_t>> boxes;
    checked(writer, name, [&] {
        path_ = group_path(name);
        grid_ = normal_grid(std::move(grid));
        boxes.resize(grid_.levels());
        level_cells_.resize(grid_.levels());
        for (std::size_t index = 0; index < patches_.size(); ++index) {
            about_patch(index, [&] {
                const auto& [level, box] = patches_[index];
                check_level(grid_, level);
                const Corners corners = to_corners(box, grid_.axes());
                boxes[level].insert(boxes[level].end(), corners.begin(), corners.end());
                level_cells_[level] += box.shape.elements();
            });
        }
        writer.remove_if_present(path_);
    });

    // Ranks with different numbers of levels give different names, and so fail at the first tally.
    for (std::size_t level = 0; level < grid_.levels(); ++level) {
        const std::uint64_t mine = level < level_cells_.size() ? level_cells_[level] : 0;
        const Tally cells =
            writer.tally(concat(path_, ", level ", level, " of ", grid_.levels()), mine);
        level_cells_[level] = cells.total;
    }
    describe_grid(writer, path_, grid_);
    for (std::size_t level = 0; level < grid_.levels(); ++level) {
        const Shape shape{boxes[level].size() / Corners().size(), Corners().size()};
        writer.put(boxes_path(path_, level), std::move(boxes[level]), joined(shape));
    }
    writer.flush();
}

void AmrWriter::put(std::string_view field, const std::function<Payload(std::size_t)>& data,
                    const PatchLayout& layout, const DatasetOptions& options) {
    checked(*writer_, child(path_, field), [&] {
        if (field.empty() || field.find('/') != std::string_view::npos ||
            normal_path(field) != field) {
            throw UsageError("expected the name of a field, without a slash");
        }
        std::vector<std::string> datasets;
        datasets.reserve(grid_.levels());
        for (std::size_t level = 0; level < grid_.levels(); ++level) {
            datasets.push_back(child(fields_path(path_, level), field));
        }
        DatasetOptions fixed = options;
        fixed.resizable = false;

        std::optional<Type> type;
        for (std::size_t index = 0; index < patches_.size(); ++index) {
            about_patch(index, [&] {
                Payload array = data(index);
                type = buffer_of(array).type;
                put_patch(*writer_, datasets[patches_[index].level], std::move(array),
                          patches_[index].box.shape, layout, fixed);
            });
        }
        // With the shape declared, it is an error if some rank leaves its patches out. It also
        // gives the field to levels without patches, where VTK expects it too.
        for (std::size_t level = 0; type && level < grid_.levels(); ++level) {
            writer_->declare(datasets[level], *type,
                             field_shape(level_cells_[level], layout.components), fixed);
            if (!layout.unit.empty()) {
                writer_->set_attribute(datasets[level], "unit", layout.unit);
            }
        }
    });
}

}  // namespace cistern::mesh
