#include "plot/amr.hpp"

#include "conventions/mesh/amr_grid.hpp"
#include "conventions/mesh/group.hpp"
#include "names.hpp"
#include "numbers.hpp"
#include "plot/extremes.hpp"
#include "plot/labels.hpp"
#include "plot/line.hpp"
#include "terminal.hpp"

#include <cistern/error.hpp>

namespace cistern::program {
namespace {

constexpr std::size_t samples_per_side = 1280;

/// The adaptive mesh that `name` is, or is a field of. The datasets within it count as plain ones.
std::optional<std::string> mesh_of_field(const Reader& reader, const std::string& name) {
    const bool exists = reader.contains(name);
    for (std::string group = name; !group.empty(); group = exists ? "" : parent_of(group)) {
        if (reader.contains(group) && mesh::text_attribute(reader, group, "mesh_type") == "amr") {
            return group;
        }
    }
    return std::nullopt;
}

mesh::AmrField choose_field(const mesh::AmrReader& amr, const std::string& group,
                            const std::string& name) {
    std::string choices;
    for (const mesh::AmrField& field : amr.fields()) {
        if (joined_path(group, field.name) == name || (name == group && amr.fields().size() == 1)) {
            return field;
        }
        choices.append(choices.empty() ? "" : ", ")
            .append(in_quotes(joined_path(group, field.name)));
    }
    throw NotFoundError("no field " + in_quotes(name) + "; the adaptive mesh has " +
                        (choices.empty() ? "none" : choices));
}

std::uint64_t choose_component(const mesh::AmrField& field, const std::string& member) {
    const auto component = member.empty() && field.components == 1 ? 0 : column_number(member);
    if (!component || *component >= field.components) {
        throw UsageError(in_quotes(field.name) + " needs a --member from 0 to " +
                         std::to_string(field.components - 1));
    }
    return *component;
}

/// Samples of a hierarchy on an even grid. Places are counted in cells of level 0.
class Sampler {
public:
    Sampler(const mesh::AmrReader& amr, const Plot& command) : amr_(amr) {
        const mesh::AmrGrid& grid = amr.grid();
        ratios_.push_back(Shape::filled(grid.axes(), 1));
        for (const Shape& ratio : grid.ratios) {
            ratios_.push_back(ratios_.back());
            for (std::size_t axis = 0; axis < grid.axes(); ++axis) {
                ratios_.back()[axis] *= ratio[axis];
            }
        }
        choose_slice(command);
    }

    [[nodiscard]] const Slice& slice() const noexcept { return slice_; }
    [[nodiscard]] const Shape& shape() const noexcept { return shape_; }

    /// The coordinates of the slice's two ends.
    [[nodiscard]] Scale extent(std::size_t axis) const {
        const auto at = [&](std::uint64_t cell) {
            return amr_.grid().origin[axis] + static_cast<double>(cell) * amr_.grid().spacing[axis];
        };
        return {at(slice_.box.offset[axis]), at(slice_.box.offset[axis] + slice_.box.shape[axis])};
    }

    /// Fills in the values, NaN where there is no patch or they are `missing` on their level, and
    /// the outlines of the refined patches.
    void sample(const mesh::AmrField& field, std::uint64_t component,
                const std::vector<MissingValues>& missing, Heatmap& picture,
                Extremes& extremes) const {
        picture.columns = samples_per_side;
        picture.values.assign(samples_per_side * (slice_.axes.size() == 2 ? samples_per_side : 1),
                              NAN);
        // Patches are sorted by level, so finer values replace coarser ones.
        for (std::size_t index = 0; index < amr_.patches().size(); ++index) {
            const mesh::Patch& patch = amr_.patches()[index];
            const std::optional<Cut> cut = cut_of(patch);
            if (!cut) {
                continue;
            }
            const std::vector<double> values = amr_.read<double>(field.name, index);
            for (const auto& [row, row_offset] : cut->rows) {
                for (const auto& [column, offset] : cut->columns) {
                    const double value =
                        values[(cut->first + row_offset + offset) * field.components + component];
                    picture.values[row * samples_per_side + column] =
                        missing[patch.level].contains(value) ? NAN : value;
                }
            }
            if (patch.level > 0 && slice_.axes.size() == 2) {
                picture.outlines.emplace_back(corner(patch, false), corner(patch, true));
            }
        }
        for (const double value : picture.values) {
            extremes.add(value, 0);
        }
    }

private:
    /// Along one axis, each sample within a patch, with the offset of its cell in the patch's
    /// array.
    using Hits = std::vector<std::pair<std::size_t, std::uint64_t>>;
    struct Cut {
        std::uint64_t first = 0;  ///< The offset that the fixed axes add.
        Hits rows = {{0, 0}};
        Hits columns = {};
    };

    /// By default the middle of the box around all patches.
    void choose_slice(const Plot& command) {
        const std::size_t axes = amr_.grid().axes();
        Shape low = Shape::filled(axes, INT64_MAX);
        shape_ = Shape::filled(axes, 0);
        for (const auto& [level, box] : amr_.patches()) {
            for (std::size_t axis = 0; axis < axes; ++axis) {
                const std::uint64_t ratio = ratios_[level][axis];
                low[axis] = std::min(low[axis], box.offset[axis] / ratio);
                shape_[axis] = std::max(shape_[axis],
                                        (box.offset[axis] + box.shape[axis] + ratio - 1) / ratio);
            }
        }
        if (!command.slice.empty()) {
            slice_ = parse_slice(command.slice, shape_);
            return;
        }
        slice_ = {{low, shape_}, {}};
        for (std::size_t axis = 0; axis < axes; ++axis) {
            slice_.box.shape[axis] -= low[axis];
            if (axis + (command.line ? 1 : 2) >= axes) {
                slice_.axes.push_back(axis);
            } else {
                slice_.box.offset[axis] += std::exchange(slice_.box.shape[axis], 1) / 2;
            }
        }
    }

    /// The share of the slice's length that lies before a cell of a level.
    [[nodiscard]] double fraction(std::size_t level, std::size_t axis, std::uint64_t cell) const {
        return (static_cast<double>(cell) / static_cast<double>(ratios_[level][axis]) -
                static_cast<double>(slice_.box.offset[axis])) /
               static_cast<double>(slice_.box.shape[axis]);
    }

    [[nodiscard]] Point corner(const mesh::Patch& patch, bool is_high) const {
        const auto along = [&](std::size_t axis) {
            return fraction(patch.level, axis,
                            patch.box.offset[axis] + (is_high ? patch.box.shape[axis] : 0));
        };
        return {along(slice_.axes[1]), along(slice_.axes[0])};
    }

    [[nodiscard]] Hits hits_of(const mesh::Patch& patch, std::size_t axis, std::size_t samples,
                               std::uint64_t stride) const {
        const auto count = static_cast<double>(samples);
        const auto first_sample = [&](std::uint64_t cell) {
            const double place = fraction(patch.level, axis, patch.box.offset[axis] + cell);
            return static_cast<std::size_t>(std::clamp(std::ceil(place * count - 0.5), 0.0, count));
        };
        Hits hits;
        for (std::uint64_t cell = 0; cell < patch.box.shape[axis]; ++cell) {
            for (std::size_t at = first_sample(cell); at < first_sample(cell + 1); ++at) {
                hits.emplace_back(at, cell * stride);
            }
        }
        return hits;
    }

    /// Nothing if no sample lies in the patch. A fixed axis has one, in the middle of its cell.
    [[nodiscard]] std::optional<Cut> cut_of(const mesh::Patch& patch) const {
        Cut cut;
        std::uint64_t stride = 1;
        for (std::size_t axis = shape_.size(); axis-- > 0; stride *= patch.box.shape[axis]) {
            const bool is_fixed = std::ranges::count(slice_.axes, axis) == 0;
            Hits hits = hits_of(patch, axis, is_fixed ? 1 : samples_per_side, stride);
            if (hits.empty()) {
                return std::nullopt;
            }
            if (is_fixed) {
                cut.first += hits.front().second;
            } else {
                (axis == slice_.axes.back() ? cut.columns : cut.rows) = std::move(hits);
            }
        }
        return cut;
    }

    const mesh::AmrReader& amr_;
    std::vector<Shape> ratios_;  ///< For each level, its cells in one of level 0.
    Shape shape_;                ///< Of level 0, up to the end of the last patch.
    Slice slice_;
};

void draw_field(const Sampler& sampler, Heatmap& picture, const Extremes& extremes, Labels labels,
                const Plot& command, const std::string& output) {
    picture.x = sampler.extent(sampler.slice().axes.back());
    if (sampler.slice().axes.size() == 2) {
        picture.y = sampler.extent(sampler.slice().axes.front());
        picture.colours = extremes.colour_scale(command);
        return draw(picture, labels, output);
    }
    labels.y = labels.colours;
    const auto points = [&](const std::function<void(double, double)>& visit) {
        for (std::size_t i = 0; i < samples_per_side; ++i) {
            const double fraction = (static_cast<double>(i) + 0.5) / samples_per_side;
            visit(std::lerp(picture.x.low, picture.x.high, fraction), picture.values[i]);
        }
    };
    draw_line(points, labels, command, output);
}

}  // namespace

std::optional<std::string> plot_amr(const Snapshot& snapshot, const Plot& command) {
    const Reader reader = snapshot.open();
    const std::string path = normal_name(command.name);
    const std::optional<std::string> group = mesh_of_field(reader, path);
    if (!group) {
        return std::nullopt;
    }
    const mesh::AmrReader amr(reader, *group);
    const mesh::AmrField field = choose_field(amr, *group, path);
    const std::uint64_t component = choose_component(field, command.member);
    const std::string name = joined_path(*group, field.name);
    std::string output = output_of(command, snapshot, name);
    check_limits(command, command.log);
    if (amr.patches().empty()) {
        throw UsageError(in_quotes(*group) + " has no patches");
    }
    const Sampler sampler(amr, command);
    const std::vector<std::size_t>& axes = sampler.slice().axes;
    if (axes.empty() || (command.line && axes.size() > 1) || !command.against.empty()) {
        throw UsageError(
            "an adaptive mesh needs a --slice with two ranges for a plane or one for "
            "a line, and takes no --against");
    }
    Heatmap picture;
    Extremes extremes{command.log};
    std::vector<MissingValues> missing;
    for (std::size_t level = 0; level < amr.grid().levels(); ++level) {
        const std::string dataset = joined_path(mesh::fields_path(*group, level), field.name);
        const description::Iteration described = description::describe(reader, dataset);
        const description::Variable* const values = described.find(dataset);
        missing.push_back(values == nullptr ? MissingValues()
                                            : MissingValues(*values, {"", 0, values->type}));
    }
    sampler.sample(field, component, missing, picture, extremes);

    const auto axis_name = [&](std::size_t axis) {
        return with_unit({"xyz"[amr.grid().axes() - 1 - axis]}, amr.grid().unit);
    };
    const std::string member = field.components > 1 ? '[' + std::to_string(component) + ']' : "";
    Labels labels{name + member, subtitle_of(snapshot), axis_name(axes.back()),
                  axis_name(axes.front()), with_unit(field.name + member, field.unit)};
    labels.subtitle += ", " + counted(amr.grid().levels(), "level");
    if (sampler.slice().box.shape != sampler.shape()) {
        labels.subtitle += ", slice [" + slice_text(sampler.slice(), sampler.shape()) + ']';
    }
    draw_field(sampler, picture, extremes, labels, command, output);
    return output;
}

}  // namespace cistern::program
