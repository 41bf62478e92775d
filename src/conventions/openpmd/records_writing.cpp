#include "conventions/openpmd/records_writing.hpp"

#include "base/ascii.hpp"

#include <cistern/version.hpp>

#include <cmath>
#include <ctime>
#include <iomanip>

namespace cistern::openpmd {
namespace {

using conventions::checked;

/// The standard has no other text.
void expect_ascii(Writer& writer, std::string_view what, const std::string& text) {
    if (!is_ascii(Type::string(std::max<std::size_t>(text.size(), 1)),
                  std::as_bytes(std::span(text)))) {
        writer.reject(
            concat("expected ASCII text for openPMD's ", what, ", received ", quote(text)));
    }
}

/// Collective. The latest of the ranks' clocks, so that all set the same text.
std::string agreed_date(Writer& writer) {
    const auto own = static_cast<std::uint64_t>(std::time(nullptr));
    const auto now = static_cast<std::time_t>(writer.tally("openPMD date", own).largest);
    std::tm utc{};
    gmtime_r(&now, &utc);
    return concat(std::put_time(&utc, "%Y-%m-%d %H:%M:%S +0000"));
}

void describe_file(Writer& writer) {
    constexpr std::string_view base_path = "/data/%T/";
    const std::string pattern = writer.file_pattern();
    const bool one_file = detail::is_one_file(writer);
    writer.set_file_attribute("openPMD", "1.1.0");
    writer.set_file_attribute("openPMDextension", std::uint32_t{0});
    writer.set_file_attribute("basePath", base_path);
    writer.set_file_attribute("iterationEncoding", one_file ? "groupBased" : "fileBased");
    const std::string format(one_file ? base_path : pattern);
    expect_ascii(writer, "iterationFormat, the name of the series' files", format);
    writer.set_file_attribute("iterationFormat", format);
}

/// The standard wants a group that the file names to exist in each of its iterations, even if only
/// a later one has such data. An attribute brings it into being.
void describe_group(Writer& writer, std::string_view attribute, std::string_view group) {
    writer.set_file_attribute(attribute, concat(group, "/"));
    writer.set_attribute(group, "comment", concat("The iteration's ", group));
}

void describe_provenance(Writer& writer, Provenance provenance) {
    if (provenance.software.empty()) {
        provenance.software = "Cistern";
        provenance.software_version = version;
    }
    const auto set_unless_empty = [&](std::string_view name, const std::string& text) {
        if (!text.empty()) {
            expect_ascii(writer, name, text);
            writer.set_file_attribute(name, text);
        }
    };
    set_unless_empty("author", provenance.author);
    set_unless_empty("software", provenance.software);
    set_unless_empty("softwareVersion", provenance.software_version);
}

void check_grid(const Grid& grid, std::size_t array_axes) {
    const bool has_modes = grid.geometry == Geometry::theta_mode;
    if (has_modes && grid.geometry_parameters.empty()) {
        throw UsageError("the geometry theta_mode needs its parameters, as in m=3;imag=+");
    }
    if (grid.axes.empty()) {
        throw UsageError("the grid has no axes");
    }
    const std::size_t expected = grid.axes.size() + (has_modes ? 1 : 0);
    if (array_axes != expected) {
        throw UsageError(
            concat("expected an array of ", expected, " axes for the grid, received ", array_axes));
    }
    for (const Axis& axis : grid.axes) {
        if (std::floor(axis.position) != 0) {
            throw UsageError(concat("expected a position in [0, 1) along ", quote(axis.label),
                                    ", received ", axis.position));
        }
    }
}

/// Returns the component's path.
std::string describe_mesh(Writer& writer, std::string_view name, std::size_t array_axes,
                          const Grid& grid, const Quantity& quantity) {
    constexpr std::array geometries{"cartesian", "thetaMode", "other"};
    const auto [record, component] = describe_component(writer, meshes_group, name, quantity);
    checked(writer, component, [&] { check_grid(grid, array_axes); });

    std::vector<std::string> labels;
    std::ranges::transform(grid.axes, std::back_inserter(labels), &Axis::label);
    for (const std::string& label : labels) {
        expect_ascii(writer, "axisLabels", label);
    }
    expect_ascii(writer, "geometryParameters", grid.geometry_parameters);
    writer.set_attribute(record, "axisLabels", labels);
    writer.set_attribute(record, "dataOrder", "C");
    writer.set_attribute(record, "geometry",
                         geometries.at(static_cast<std::size_t>(grid.geometry)));
    if (!grid.geometry_parameters.empty()) {
        writer.set_attribute(record, "geometryParameters", grid.geometry_parameters);
    }
    writer.set_attribute(record, "gridSpacing", member(grid.axes, &Axis::spacing));
    writer.set_attribute(record, "gridGlobalOffset", member(grid.axes, &Axis::origin));
    writer.set_attribute(record, "gridUnitSI", grid.unit_si);
    writer.set_attribute(component, "position", member(grid.axes, &Axis::position));
    return component;
}

/// Of the dataset that a block goes into.
std::size_t dataset_axes(const Block& block) {
    const detail::BlockSpec& spec = block.spec();
    return spec.has_shape && !spec.flat ? spec.shape.size() : 1;
}

}  // namespace

void check_word(std::string_view name) {
    constexpr std::string_view allowed =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
    if (name.empty() || name.find_first_not_of(allowed) != std::string_view::npos) {
        throw UsageError(
            concat("expected a name of letters, digits and _ for openPMD, received ", quote(name)));
    }
}

Paths describe_component(Writer& writer, std::string_view parent, std::string_view name,
                         const Quantity& quantity) {
    Paths paths(parent, name);
    checked(writer, paths.component, [&] {
        const std::size_t slash = name.find('/');
        check_word(name.substr(0, slash));
        if (slash != std::string_view::npos) {
            check_word(name.substr(slash + 1));
        }
    });
    std::vector<double> powers(base_quantities.size());
    std::ranges::transform(base_quantities, powers.begin(),
                           [&](auto base) { return quantity.dimension.*base; });
    writer.set_attribute(paths.record, "unitDimension", powers);
    writer.set_attribute(paths.record, "timeOffset", quantity.time_offset);
    writer.set_attribute(paths.component, "unitSI", quantity.unit_si);
    return paths;
}

void set_constant(Writer& writer, std::string_view path, const Value& value, const Shape& shape) {
    checked(writer, path, [&] {
        shape.validate("the shape");
        if (!value.shape.empty()) {
            throw UsageError(concat("expected a single value, received the shape ", value.shape));
        }
        if (!is_ascii(value)) {
            throw UsageError("expected ASCII text for openPMD");
        }
    });
    writer.set_attribute(path, "value", value);
    writer.set_attribute(path, "shape", std::span(shape.data(), shape.size()));
}

void describe_iteration(Writer& writer, const Time& time, const Provenance& provenance) {
    writer.set_file_attribute("date", agreed_date(writer));
    describe_file(writer);
    describe_provenance(writer, provenance);
    describe_group(writer, "meshesPath", meshes_group);
    describe_group(writer, "particlesPath", particles_group);
    writer.set_attribute("", "time", time.time);
    writer.set_attribute("", "dt", time.dt);
    writer.set_attribute("", "timeUnitSI", time.unit_si);
}

void put_mesh(Writer& writer, std::string_view name, Payload data, const Block& block,
              const Grid& grid, const Quantity& quantity, const DatasetOptions& options) {
    writer.put(describe_mesh(writer, name, dataset_axes(block), grid, quantity), std::move(data),
               block, options);
}

void put_constant_mesh(Writer& writer, std::string_view name, const Value& value,
                       const Shape& shape, const Grid& grid, const Quantity& quantity) {
    set_constant(writer, describe_mesh(writer, name, shape.size(), grid, quantity), value, shape);
}

}  // namespace cistern::openpmd
