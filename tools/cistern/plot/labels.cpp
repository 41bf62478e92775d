#include "plot/labels.hpp"

#include "conventions/mesh/group.hpp"
#include "terminal.hpp"

namespace cistern::program {
namespace {

/// In the order of openPMD's `unitDimension`.
constexpr std::array base_units = {"m", "kg", "s", "A", "K", "mol", "cd"};

/// As in `1e-06 m s^-1`.
std::string openpmd_unit(const Reader& reader, const std::string& record,
                         const std::string& component) {
    const AttributeInfo info = reader.attribute_info(record, "unitDimension");
    if (info.shape.elements() != base_units.size() || !visit_number(info.type, [](auto) {})) {
        return {};
    }
    const auto powers = reader.attribute<std::vector<double>>(record, "unitDimension");
    const double factor = number_or(reader, component, "unitSI", 1);
    std::string unit = factor == 1 ? "" : number_text(factor, 4);
    for (std::size_t i = 0; i < powers.size(); ++i) {
        if (powers[i] != 0) {
            unit.append(unit.empty() ? "" : " ").append(base_units[i]);
            unit.append(powers[i] == 1 ? "" : '^' + number_text(powers[i]));
        }
    }
    return unit;
}

}  // namespace

std::string with_unit(const std::string& name, const std::string& unit) {
    return unit.empty() ? name : name + " (" + unit + ')';
}

std::string unit_of(const Reader& reader, const std::string& dataset) {
    for (const char* const name : {"unit", "units"}) {
        if (const auto unit = mesh::text_attribute(reader, dataset, name)) {
            return *unit;
        }
    }
    for (const std::string& record : {dataset, parent_of(dataset)}) {
        if (has_attribute(reader, record, "unitDimension")) {
            return openpmd_unit(reader, record, dataset);
        }
    }
    return {};
}

std::string value_label(const Source& source) {
    const std::string& name = source.dataset.name;
    // A component's name, such as `x`, says little without its record's.
    const std::string leaf = leaf_of(name);
    return with_unit(
        (leaf.size() == 1 ? join(leaf_of(parent_of(name)), leaf) : leaf) + source.number.name,
        unit_of(source.dataset.reader, name));
}

std::string axis_label(const Source& source, std::size_t axis) {
    const std::string& label = source.mesh.axes[axis].label;
    const std::string& coordinates = source.coordinates[axis];
    const std::string name = label.empty() ? "axis " + std::to_string(axis) : label;
    if (!coordinates.empty()) {
        const Reader& reader = source.dataset.reader;
        return with_unit(name,
                         even_axis(reader, coordinates) ? unit_of(reader, coordinates) : "index");
    }
    return with_unit(name, source.mesh.in_metres && label != "mode" ? "m" : "");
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
