#include "base/layout/box_list.hpp"
#include "conventions/mesh/amr_grid.hpp"
#include "conventions/mesh/group.hpp"

#include <cmath>
#include <mutex>

namespace cistern::mesh {
namespace {

using conventions::attribute_or;
using conventions::child;

AmrGrid read_grid(const Reader& reader, std::string_view name) {
    AmrGrid grid{reader.attribute<std::vector<double>>(name, "origin"),
                 reader.attribute<std::vector<double>>(name, "spacing"),
                 {},
                 attribute_or<std::string>(reader, name, "unit", "")};
    const auto levels = reader.attribute<std::uint64_t>(name, "levels");
    const auto ratios =
        attribute_or<std::vector<std::uint64_t>>(reader, name, "refinement_ratios", {});
    if (levels == 0 || levels > max_levels || ratios.size() != (levels - 1) * grid.axes()) {
        throw_malformed(name, "it has ", levels, " levels, and ", ratios.size(), " ratios");
    }
    for (std::size_t level = 0; level + 1 < levels; ++level) {
        grid.ratios.emplace_back(std::span(ratios).subspan(level * grid.axes(), grid.axes()));
    }
    try {
        return normal_grid(std::move(grid));
    } catch (const UsageError& error) {
        throw_malformed(name, error.what());
    }
}

/// The cells of a level that have a point from `low` to `high`.
Box cells_between(const AmrGrid& grid, std::size_t level, const std::vector<double>& low,
                  const std::vector<double>& high) {
    const std::vector<double> spacing = grid.spacing_of(level);
    Box cells{Shape::filled(grid.axes(), 0), Shape::filled(grid.axes(), 0)};
    for (std::size_t axis = 0; axis < grid.axes(); ++axis) {
        const auto index = [&](double coordinate, double plus) {
            const double cell = std::floor((coordinate - grid.origin[axis]) / spacing[axis]);
            return static_cast<std::uint64_t>(std::clamp(cell + plus, 0.0, 0x1p32));
        };
        cells.offset[axis] = index(low[axis], 0);
        cells.shape[axis] = index(high[axis], 1) - cells.offset[axis];
    }
    return cells;
}

}  // namespace

struct AmrReader::State {
    struct Level {
        explicit Level(std::size_t axes, std::size_t first) : first_patch(first), boxes(axes) {}

        std::size_t first_patch;
        std::uint64_t cells = 0;
        layout::BoxList boxes;
        mutable std::once_flag is_indexed;
        mutable std::optional<layout::BoxIndex> index;  ///< Made by the first search.
    };

    State(Reader file, std::string_view name)
        : reader(std::move(file)), path(group_path(name)), grid(read_grid(reader, path)) {
        for (std::size_t level = 0; level < grid.levels(); ++level) {
            read_patches(level);
        }
        const std::string prefix = fields_path(path, 0) + '/';
        for (const std::string& dataset : reader.datasets()) {
            if (dataset.starts_with(prefix)) {
                add_field(dataset.substr(prefix.size()));
            }
        }
    }

    void read_patches(std::size_t number) {
        constexpr std::size_t width = Corners().size();
        const std::string dataset = boxes_path(path, number);
        const Shape shape = reader.info(dataset).shape;
        if (shape.size() != 2 || shape[1] != width) {
            throw_malformed(path, "the boxes of level ", number, " have the shape ", shape);
        }
        const auto corners = reader.read<std::int32_t>(dataset);
        Level& level = *levels.emplace_back(std::make_unique<Level>(grid.axes(), patches.size()));
        for (std::size_t row = 0; row < shape[0]; ++row) {
            const auto box =
                to_box(std::span(corners).subspan(row * width).first<width>(), grid.axes());
            if (!box) {
                throw_malformed(path, "row ", row, " of ", quote(dataset), " is not a box");
            }
            first_rows.push_back(level.cells);
            level.cells += box->shape.elements();
            level.boxes.push_back(0, box->offset, box->shape);
            patches.push_back({number, *box});
        }
    }

    void add_field(const std::string& name) {
        const std::string coarsest = child(fields_path(path, 0), name);
        const DatasetInfo info = reader.info(coarsest);
        const std::uint64_t components =
            info.shape.size() == 2 ? std::max<std::uint64_t>(info.shape[1], 1) : 1;
        for (std::size_t level = 0; level < levels.size(); ++level) {
            const std::string dataset = child(fields_path(path, level), name);
            const Shape expected = field_shape(levels[level]->cells, components);
            if (!reader.contains(dataset) || reader.info(dataset).shape != expected) {
                throw_malformed(path, "its boxes need ", quote(dataset), " with the shape ",
                                expected);
            }
        }
        fields.push_back(
            {name, info.type, components, attribute_or<std::string>(reader, coarsest, "unit", "")});
    }

    [[nodiscard]] const AmrField& field(std::string_view name) const {
        const auto found = std::ranges::lower_bound(fields, name, std::less<>(), &AmrField::name);
        if (found == fields.end() || found->name != name) {
            throw NotFoundError(concat("the mesh ", quote(path), " has no field ", quote(name)));
        }
        return *found;
    }

    Reader reader;
    std::string path;
    AmrGrid grid;
    std::vector<std::unique_ptr<Level>> levels;
    std::vector<Patch> patches;
    std::vector<std::uint64_t> first_rows;  ///< Of each patch, in its level's datasets.
    std::vector<AmrField> fields;
};

AmrReader::AmrReader(const Reader& reader, std::string_view name) {
    expect_group(reader, name, Kind::amr);
    state_ = std::make_shared<const State>(reader, name);
}

const Reader& AmrReader::reader() const noexcept { return state_->reader; }

const AmrGrid& AmrReader::grid() const noexcept { return state_->grid; }

const std::vector<AmrField>& AmrReader::fields() const noexcept { return state_->fields; }

const std::vector<Patch>& AmrReader::patches() const noexcept { return state_->patches; }

std::vector<std::size_t> AmrReader::share() const {
    std::vector<std::size_t> mine;
    for (std::size_t level = 0; level < grid().levels(); ++level) {
        const Box rows = reader().share(boxes_path(state_->path, level));
        for (std::size_t row = 0; row < rows.shape[0]; ++row) {
            mine.push_back(state_->levels[level]->first_patch + rows.offset[0] + row);
        }
    }
    return mine;
}

std::vector<std::size_t> AmrReader::meeting(std::size_t level, const Box& cells) const {
    check_level(grid(), level);
    conventions::check_box(state_->path, cells, Shape::filled(grid().axes(), ~std::uint64_t{0}));
    const State::Level& searched = *state_->levels[level];
    std::vector<std::size_t> found;
    if (searched.boxes.empty() || std::ranges::min(cells.shape) == 0) {
        return found;
    }
    std::call_once(searched.is_indexed, [&] { searched.index.emplace(searched.boxes); });
    searched.index->find(cells.offset, cells.shape, found);
    for (std::size_t& patch : found) {
        patch += searched.first_patch;
    }
    return found;
}

std::vector<std::size_t> AmrReader::meeting(const std::vector<double>& low,
                                            const std::vector<double>& high) const {
    if (low.size() != grid().axes() || !std::ranges::equal(low, high, std::less_equal<>())) {
        throw UsageError(concat("search ", quote(state_->path), ": expected a low and a high ",
                                "corner of ", grid().axes(), " coordinates each, in that order"));
    }
    std::vector<std::size_t> found;
    for (std::size_t level = 0; level < grid().levels(); ++level) {
        const auto more = meeting(level, cells_between(grid(), level, low, high));
        found.insert(found.end(), more.begin(), more.end());
    }
    return found;
}

AmrReader::Location AmrReader::locate(std::string_view field, std::size_t patch) const {
    if (patch >= patches().size()) {
        throw UsageError(concat("read ", quote(state_->path), ": expected a patch below ",
                                patches().size(), ", received ", patch));
    }
    const auto& [level, box] = patches()[patch];
    const Shape shape = field_shape(box.shape.elements(), state_->field(field).components);
    Shape offset = Shape::filled(shape.size(), 0);
    offset[0] = state_->first_rows[patch];
    return {child(fields_path(state_->path, level), field), {offset, shape}};
}

void AmrReader::read_bytes(std::string_view field, std::size_t patch, const MutableBuffer& buffer,
                           const Shape& ghosts) const {
    const auto [dataset, rows] = locate(field, patch);
    const auto& [level, box] = patches()[patch];
    const std::uint64_t components = state_->field(field).components;
    const Shape whole = field_shape(state_->levels[level]->cells, components);
    std::optional<PatchArray> array;
    try {
        array.emplace(box.shape, ghosts, components, buffer.data != nullptr ? buffer.count : 0);
    } catch (const UsageError&) {
        Failure::current().in(concat("read ", quote(dataset), ": patch ", patch)).raise();
    }

    if (!array->has_ghosts() && layout::Elements(buffer).view_as(rows.shape)) {
        reader().read_bytes(dataset, buffer, placed(whole, rows.offset, rows.shape));
    } else if (components == 1) {
        reader().read_bytes(dataset, buffer, array->select(placed(whole, rows.offset, box.shape)));
    } else {
        const std::size_t element_bytes = buffer.type.size();
        std::vector<std::byte> packed(rows.shape.elements() * element_bytes);
        reader().read_bytes(dataset, {buffer.type, packed.data(), rows.shape.elements(), 0},
                            placed(whole, rows.offset, rows.shape));
        layout::copy(packed.data(), array->packed(element_bytes), buffer.data, array->view(buffer));
    }
}

}  // namespace cistern::mesh
