#include "plot/labels.hpp"

#include "terminal.hpp"

namespace cistern::program {

std::string with_unit(const std::string& name, const std::string& unit) {
    return unit.empty() ? name : name + " (" + unit + ')';
}

std::string value_label(const Source& source) {
    const description::Variable& variable = source.variable();
    // The values are drawn without their factor to SI, which so belongs to the unit.
    std::string unit = variable.units == "1" && !variable.record.empty() ? "" : variable.units;
    if (variable.unit_si != 1) {
        unit.insert(0, number_text(variable.unit_si, 4) + (unit.empty() ? "" : " "));
    }
    // A component's name, such as `x`, says little without its record's.
    const std::string leaf = leaf_of(variable.path);
    return with_unit(
        (leaf.size() == 1 ? joined_path(leaf_of(parent_of(variable.path)), leaf) : leaf) +
            source.number.name,
        unit);
}

std::string axis_label(const Source& source, std::size_t axis, bool has_coordinates) {
    const description::Axis& line = source.variable().axes[axis];
    if (line.name.empty()) {
        return with_unit("axis " + std::to_string(axis), has_coordinates ? line.units : "");
    }
    return with_unit(line.name, has_coordinates ? line.units : "index");
}

std::string subtitle_of(const Snapshot& snapshot) {
    return snapshot.file.filename().string() +
           (snapshot.iteration ? ", iteration " + std::to_string(*snapshot.iteration) : "");
}

Labels labels_of(const Source& source) {
    Labels labels{source.dataset.name + source.number.name, subtitle_of(source.dataset.snapshot)};
    if (source.slice.box.shape != source.info.shape) {
        labels.subtitle += ", slice [" + slice_text(source.slice, source.info.shape) + ']';
    }
    return labels;
}

std::string output_of(const Plot& command, const Snapshot& snapshot, const std::string& name) {
    if (!command.output.empty()) {
        require_extension(command.output, {".png"});
        return command.output;
    }
    std::string stem = printable(name);
    std::ranges::replace(stem, '/', '_');
    return stem + (snapshot.iteration ? '_' + std::to_string(*snapshot.iteration) : "") + ".png";
}

}  // namespace cistern::program
