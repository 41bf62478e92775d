/// \file
/// The regular grids of openPMD and libSplash.
#include "base/cast.hpp"
#include "base/message.hpp"
#include "conventions/description/meaning.hpp"

#include <cistern/error.hpp>

#include <cmath>

namespace cistern::description {
namespace {

/// An attribute of the object `path`, with a value for each of `count` axes.
template <class T>
std::vector<T> per_axis(Objects& objects, const std::string& path, std::string_view name,
                        std::size_t count, std::vector<T> (*elements_in)(const Value&),
                        const T& otherwise) {
    const Attributes& attributes = objects.attributes(path);
    const auto found = attributes.find(name);
    std::vector<T> values =
        found == attributes.end() ? std::vector<T>(count, otherwise) : elements_in(found->second);
    if (values.size() == 1 && name == "gridUnitSI") {
        values.resize(count, T(values.front()));
    }
    if (values.size() < count) {
        throw FormatError(concat("attribute ", quote(name), " of ", quote(path), ": expected ",
                                 count, count == 1 ? " value" : " values", ", found ",
                                 values.size()));
    }
    return values;
}

std::vector<Axis> openpmd_axes(Objects& objects, const Variable& variable) {
    const std::string& record = variable.record;
    const bool has_modes = variable.geometry == "thetaMode" && variable.shape.size() == 3;
    const std::size_t count = variable.shape.size() - (has_modes ? 1 : 0);
    const auto labels = per_axis<std::string>(objects, record, "axisLabels", count, texts_in, "");
    const auto spacings = per_axis(objects, record, "gridSpacing", count, numbers_in, 1.0);
    const auto offsets = per_axis(objects, record, "gridGlobalOffset", count, numbers_in, 0.0);
    const auto metres = per_axis(objects, record, "gridUnitSI", count, numbers_in, 1.0);
    const auto positions = per_axis(objects, variable.path, "position", count, numbers_in, 0.0);
    std::vector<Axis> axes;
    for (std::size_t i = 0; i < count; ++i) {
        const Ruler ruler{(offsets[i] + positions[i] * spacings[i]) * metres[i],
                          spacings[i] * metres[i]};
        if (!std::isfinite(ruler.origin) || !std::isnormal(ruler.spacing)) {
            throw FormatError(concat("the grid of ", quote(record), " has the origin ",
                                     ruler.origin, " and the spacing ", ruler.spacing));
        }
        axes.push_back({.name = labels[i], .ruler = ruler, .units = "m"});
    }
    if (text_of(objects.attributes(record), "dataOrder") == "F") {
        std::ranges::reverse(axes);
    }
    if (has_modes) {
        axes.insert(axes.begin(), {.name = "mode", .kind = Axis::Kind::mode});
    }
    return axes;
}

/// A member of one of libSplash's `Dimensions`, or 0.
double member_of(const Attributes& attributes, std::string_view name, std::string_view member) {
    const auto found = attributes.find(name);
    if (found == attributes.end() || found->second.shape.elements() != 1) {
        return 0;
    }
    for (const Field& field : found->second.type.fields()) {
        if (field.name == member && is_number(field.type)) {
            return static_cast<double>(
                long_double_at(field.type, &found->second.bytes[field.offset_bytes]));
        }
    }
    return 0;
}

std::vector<Axis> splash_axes(const Variable& variable) {
    std::vector<Axis> axes;
    for (const char label : std::string_view("zyx").substr(3 - variable.shape.size())) {
        const std::string name{label};
        axes.push_back({.name = name,
                        .ruler = Ruler{member_of(variable.attributes, "_global_start", name) +
                                       member_of(variable.attributes, "_start", name)}});
    }
    return axes;
}

}  // namespace

void add_rulers(Objects& objects, Variable& variable) {
    constexpr int splash_grid_class = 20;
    std::vector<Axis> axes;
    if (const Attributes& record = objects.attributes(variable.record);
        !variable.record.empty() && record.contains("gridSpacing")) {
        variable.geometry = text_of(record, "geometry").value_or("cartesian");
        try {
            axes = openpmd_axes(objects, variable);
        } catch (const FormatError& error) {
            variable.grid_fault = error.what();
        }
    } else if (number_of(variable.attributes, "_class") == splash_grid_class &&
               variable.shape.size() <= 3) {
        variable.geometry = "cartesian";
        axes = splash_axes(variable);
    }
    for (std::size_t i = 0; i < axes.size(); ++i) {
        axes[i].length = variable.shape[i];
        variable.axes[i] = std::move(axes[i]);
    }
}

}  // namespace cistern::description
